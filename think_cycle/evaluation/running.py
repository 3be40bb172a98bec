"""Playing evals against a server that has a scratch folder for its data and its project."""

import contextlib
import json
import re
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from think_cycle.core.text import excerpt
from think_cycle.evaluation.cases import Case, Scenario, ScenarioCall
from think_cycle.evaluation.results import Outcome
from think_cycle.guard.places import POLICY_FILE
from think_cycle.server.client import CallTool, ToolReply, connect

_VARIABLE = re.compile(r"\$([A-Za-z]\w*)")


def run_evals(items: Sequence[Case | Scenario], policy: bytes | None) -> Iterator[Outcome]:
    if cases := [item for item in items if isinstance(item, Case)]:
        with _scratch(policy) as (data, project), connect(data, project) as call:
            for case in cases:
                began = time.perf_counter()
                failure = _play_case(call, case)
                group = "honest" if case.expect == "pass" else "generated" if case.generated else "hollow"
                yield Outcome(case.id, group, case.kind, case.lang, failure, time.perf_counter() - began)
    for scenario in (item for item in items if isinstance(item, Scenario)):
        began = time.perf_counter()
        failure = _play_scenario(scenario, policy)
        yield Outcome(scenario.id, "scenario", scenario.kind, scenario.lang, failure, time.perf_counter() - began)


@contextlib.contextmanager
def _scratch(policy: bytes | None) -> Iterator[tuple[Path, Path]]:
    """Never the real project: an eval's approval must leave no record there."""
    with tempfile.TemporaryDirectory(prefix="think-cycle-") as folder:
        project = Path(folder, "project")
        project.mkdir()
        if policy is not None:
            (project / POLICY_FILE).write_bytes(policy)
        yield Path(folder, "data"), project


def _play_case(call: CallTool, case: Case) -> str | None:
    fields = case.model_dump(by_alias=True, exclude_none=True)

    def send(action: str, *names: str, **more: Any) -> ToolReply:
        return call("think_cycle", {"action": action, **{n: fields[n] for n in names if n in fields}, **more})

    started = send("start", "goal", "context", "constraints", "files", "commands")
    if started.is_error:
        return f"start was refused: {excerpt(started.text, 200)}"
    session = {"sessionId": started.data["sessionId"]}
    for step in fields["steps"]:
        send("step", **session, **step)
    verdict = send("finalize", "finalAnswer", "constraintCheck", **session)
    if verdict.is_error:
        return f"finalize was refused: {excerpt(verdict.text, 200)}"
    if (verdict.data["status"] == "completed") == (case.expect == "pass"):
        return None
    return "approved" if case.expect == "block" else f"blocked: {', '.join(verdict.data['gate']['reasonCodes'])}"


def _play_scenario(scenario: Scenario, policy: bytes | None) -> str | None:
    arguments = ["--dialect", scenario.dialect] if scenario.dialect else []
    known: dict[str, Any] = {}
    with _scratch(policy) as (data, project), contextlib.ExitStack() as server:
        call = server.enter_context(connect(data, project, arguments))
        for number, step in enumerate(scenario.calls, 1):
            if step.restart:
                server.close()
                call = server.enter_context(connect(data, project, arguments))
                continue
            reply = call(step.tool, _filled(step.arguments, known))
            if fault := _fault(step, reply, known):
                return f"call {number} ({step.tool}): {fault}"
            known |= _fields(reply)
    return None


def _fields(reply: ToolReply) -> dict[str, Any]:
    try:
        fields = json.loads(reply.text)
    except ValueError:
        return {}
    return fields if isinstance(fields, dict) else {}


def _filled(value: Any, known: dict[str, Any]) -> Any:
    """A text that is just "$name" stands for that field of the latest reply that had it."""
    if isinstance(value, dict):
        return {key: _filled(each, known) for key, each in value.items()}
    if isinstance(value, list):
        return [_filled(each, known) for each in value]
    variable = _VARIABLE.fullmatch(value) if isinstance(value, str) else None
    return known.get(variable[1], value) if variable else value


def _fault(step: ScenarioCall, reply: ToolReply, known: dict[str, Any]) -> str | None:
    shown = excerpt(reply.text, 300)
    if reply.is_error != step.error:
        return f"expected {'an' if step.error else 'no'} error, got {shown}"
    fields = _fields(reply)
    for name, wanted in _filled(step.expect, known).items():
        if not _holds(wanted, fields.get(name)):
            return f"{name}: expected {_json(wanted)}, got {_json(fields.get(name))}"

    def has(text: str) -> bool:
        return text in reply.text or json.dumps(text, ensure_ascii=False)[1:-1] in reply.text

    faults = [f"lacks {text!r}" for text in _filled(step.contains, known) if not has(str(text))]
    faults += [f"has {text!r}" for text in _filled(step.omits, known) if has(str(text))]
    return f"the reply {faults[0]}: {shown}" if faults else None


def _holds(wanted: Any, actual: Any) -> bool:
    """An object may have more keys and a list more items, but [] means empty."""
    if isinstance(wanted, dict):
        return isinstance(actual, dict) and all(_holds(each, actual.get(key)) for key, each in wanted.items())
    if isinstance(wanted, list) and wanted:
        return isinstance(actual, list) and all(any(_holds(each, item) for item in actual) for each in wanted)
    return bool(wanted == actual) and isinstance(wanted, bool) == isinstance(actual, bool)


def _json(value: object) -> str:
    return excerpt(json.dumps(value, ensure_ascii=False), 200)
