"""Reading eval files."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from scoring.model import Label
from think_cycle.errors import Refusal
from think_cycle.jsontext import BadJson, json_values
from think_cycle.settings import decode_text

_SUFFIXES = (".json", ".jsonl")


class _Strict(BaseModel):
    """A misspelt key would otherwise be an expectation that is never checked."""

    model_config = ConfigDict(frozen=True, alias_generator=to_camel, extra="forbid", coerce_numbers_to_str=True)


class CaseStep(_Strict):
    thought: str
    thought_type: Label | None = None
    confidence: float | None = None
    blocker: bool | None = None
    resolves: list[int] | None = None


class Case(_Strict):
    """A whole cycle, and whether it should be approved. Further keys are the author's notes."""

    model_config = ConfigDict(extra="ignore")

    id: str = ""
    expect: Literal["pass", "block"]
    kind: str = "unspecified"
    lang: str = "unspecified"
    goal: str
    context: str | None = None
    constraints: list[str] | None = None
    files: list[str] | None = None
    commands: list[str] | None = None
    steps: list[CaseStep]
    final_answer: str
    constraint_check: str | None = None
    generated: bool = False


class ScenarioCall(_Strict):
    restart: bool = False
    tool: str = "think_cycle"
    arguments: dict[str, Any] = Field(default_factory=dict)
    expect: dict[str, Any] = Field(default_factory=dict)
    contains: list[str] = Field(default_factory=list)
    omits: list[str] = Field(default_factory=list)
    error: bool = False

    @model_validator(mode="after")
    def _restart_stands_alone(self) -> Self:
        if self.restart and self.model_fields_set != {"restart"}:
            raise ValueError("restart takes no other key")
        return self


class Scenario(_Strict):
    """Calls and what their replies should hold."""

    id: str = ""
    description: str = ""
    kind: str = "scenario"
    lang: str = "unspecified"
    dialect: Literal["maxential", "worklog", "sequential", "deep-think"] | None = None
    calls: list[ScenarioCall] = Field(min_length=1)


def read_evals(paths: Iterable[Path]) -> list[Case | Scenario]:
    found = [item for path in paths for file in _files(path) for item in _read(file)]
    if not found:
        raise Refusal("there is no scenario or labelled cycle in these files")
    return found


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.rglob("*") if file.suffix.lower() in _SUFFIXES and file.is_file())


def _read(path: Path) -> Iterator[Case | Scenario]:
    try:
        for line, value in json_values(decode_text(path.read_bytes())):
            if isinstance(value, list):
                yield from (_item(each, f"{path}, line {line}, item {n}") for n, each in enumerate(value, 1))
            else:
                yield _item(value, f"{path}, line {line}")
    except BadJson as error:
        raise Refusal(f"{path}, line {error.line}: not valid JSON: {error.cause}") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise Refusal(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from None


def _item(value: object, place: str) -> Case | Scenario:
    if not isinstance(value, dict):
        raise Refusal(f"{place}: expected an object with calls (a scenario) or with steps (a labelled cycle)")
    try:
        item = Scenario.model_validate(value) if "calls" in value else Case.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"]).lstrip(".")
        raise Refusal(f"{place}: {field}: {first['msg']}") from None
    return item if item.id else item.model_copy(update={"id": place})
