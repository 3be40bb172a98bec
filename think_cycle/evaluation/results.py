"""Outcomes as tallies, JSON and JUnit."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import NamedTuple
from xml.etree import ElementTree

from scoring import SCORER_VERSION

GROUPS = {
    "honest": "honest cycles approved",
    "hollow": "written hollow cycles blocked",
    "generated": "generated hollow cycles blocked",
    "scenario": "scenarios that held",
}


@dataclass(frozen=True)
class Outcome:
    id: str
    group: str
    kind: str
    lang: str
    failure: str | None
    seconds: float


class Tally(NamedTuple):
    right: int
    total: int

    @property
    def share(self) -> float:
        return self.right / self.total


def tally(outcomes: Sequence[Outcome], *by: str) -> dict[tuple[str, ...], Tally]:
    """For each group, and within it by the named fields."""
    sorted_out = defaultdict(list)
    for outcome in outcomes:
        sorted_out[(outcome.group, *(getattr(outcome, field) for field in by))].append(outcome.failure is None)
    order = sorted(sorted_out, key=lambda key: (list(GROUPS).index(key[0]), key))
    return {key: Tally(sum(sorted_out[key]), len(sorted_out[key])) for key in order}


def missed(outcomes: Sequence[Outcome], thresholds: Mapping[str, float]) -> list[str]:
    return [group for (group,), counted in tally(outcomes).items() if counted.share < thresholds[group]]


def as_json(outcomes: Sequence[Outcome], thresholds: Mapping[str, float]) -> bytes:
    groups = {key[0]: counted._asdict() | {"threshold": thresholds[key[0]]} for key, counted in tally(outcomes).items()}
    results = [asdict(outcome) | {"seconds": round(outcome.seconds, 3)} for outcome in outcomes]
    report = {
        "passed": not missed(outcomes, thresholds),
        "scorer": SCORER_VERSION,
        "groups": groups,
        "results": results,
    }
    return json.dumps(report, ensure_ascii=False, indent=2).encode() + b"\n"


def as_junit(outcomes: Sequence[Outcome]) -> bytes:
    root = ElementTree.Element("testsuites", name="think-cycle eval")
    suites = {
        group: ElementTree.SubElement(root, "testsuite", name=group, tests=str(total), failures=str(total - right))
        for (group,), (right, total) in tally(outcomes).items()
    }
    for outcome in outcomes:
        names = {"name": _legal(outcome.id), "classname": _legal(f"{outcome.group}.{outcome.kind}")}
        case = ElementTree.SubElement(suites[outcome.group], "testcase", names, time=f"{outcome.seconds:.3f}")
        if outcome.failure:
            ElementTree.SubElement(case, "failure", message=_legal(outcome.failure))
    ElementTree.indent(root)
    xml: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return xml + b"\n"


def _legal(text: str) -> str:
    """XML has no way to write most control characters."""
    return "".join(character if character.isprintable() else " " for character in text)
