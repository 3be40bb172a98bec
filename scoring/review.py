"""Judging a cycle's steps together. Every finding is one that further good steps can clear."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence

from scoring import confidence, thresholds
from scoring.failures import open_problems
from scoring.model import PHASES, Brief, Finding, Quality, Review, Step, phase_of
from scoring.reading import amount, read, union
from scoring.substance import Substance, substance

_DEPTH_CODES = {"critique": "LOW_CRITIQUE_DEPTH", "verification": "LOW_VERIFICATION_DEPTH"}
_REPETITION = ("repeat", "nothing-new", "restates")


def review_steps(brief: Brief, steps: Sequence[Step], required: int) -> Review:
    phases = _phases(steps)
    findings = [_phase_finding(steps, phase) for phase in PHASES if phase not in phases]
    blockers, failures = open_problems(brief, steps)
    findings += [
        Finding("UNRESOLVED_BLOCKER", cause, steps=tuple(numbers), needs=1)
        for cause, numbers in (("blocker", blockers), ("failure", failures))
        if numbers
    ]
    shortfall = list(_shortfall(steps, required))
    findings += shortfall
    if not shortfall:
        findings += _whole(brief, steps)
    stability, doubts = confidence.stability([step.confidence for step in steps if step.confidence is not None])
    return Review(_quality(brief, steps, phases, stability), phases, tuple(findings), doubts)


def _phases(steps: Sequence[Step]) -> tuple[str, ...]:
    """The most phases that can each be given a step of their own."""
    holder: dict[int, str] = {}

    def place(phase: str, tried: set[int]) -> bool:
        for number, step in enumerate(steps):
            if phase in step.assessment.phases and number not in tried:
                tried.add(number)
                if number not in holder or place(holder[number], tried):
                    holder[number] = phase
                    return True
        return False

    return tuple(phase for phase in PHASES if place(phase, set()))


def _phase_finding(steps: Sequence[Step], phase: str) -> Finding:
    tried = [number for number, step in enumerate(steps, 1) if step.label and phase_of(step.label) == phase]
    missing = f"MISSING_PHASE_{phase.upper()}"
    if not tried:
        return Finding(missing, "phase-missing", phase, needs=1)
    last = steps[tried[-1] - 1].assessment
    return Finding(
        _DEPTH_CODES.get(phase, missing), "phase-hollow", phase, (tried[-1],), 1, last.flaw or last.lack or ""
    )


def _shortfall(steps: Sequence[Step], required: int) -> Iterator[Finding]:
    flaws = {number: step.assessment.flaw for number, step in enumerate(steps, 1) if not step.counted}
    needs = required - (len(steps) - len(flaws))
    if needs <= 0:
        return
    codes = ["BELOW_REQUIRED_THOUGHTS"]
    if sum(flaw in _REPETITION for flaw in flaws.values()) > 1:
        codes.append("LOW_DIVERSITY")
    if sum(flaw == "short" for flaw in flaws.values()) > 1:
        codes.append("TOO_MANY_SHORT_THOUGHTS")
    for code in codes:
        yield Finding(code, "too-few", steps=tuple(flaws), needs=needs)


def _whole(brief: Brief, steps: Sequence[Step]) -> Iterator[Finding]:
    counted = [substance(brief, steps[:place], step.text) for place, step in enumerate(steps) if step.counted]
    if not _touches_goal(brief, counted):
        yield Finding("LOW_OVERALL_QUALITY", "off-goal", needs=1)
    if needs := _reasoning_needed(counted):
        yield Finding("LOW_OVERALL_QUALITY", "description", needs=needs)


def _touches_goal(brief: Brief, counted: Sequence[Substance]) -> bool:
    goal = read(" ".join([brief.goal, brief.context, *brief.constraints]))
    language = Counter(step.reading.language for step in counted).most_common(1)[0][0]
    if goal.language != language or amount(goal.terms) < 3:
        return True
    said = union(step.reading.terms | step.reading.figures for step in counted)
    return bool((goal.terms | {figure for figure in goal.figures if len(figure) > 1}) & said)


def _reasoning_needed(counted: Sequence[Substance]) -> int:
    judged = [step for step in counted if step.reading.has_lists]
    reasoned = sum(step.says("reasoning") for step in judged)
    if len(judged) * 2 < len(counted):
        return 0

    def wanted(total: int) -> int:
        return min(math.ceil(total * thresholds.REASONING_SHARE), thresholds.MOST_REASONING_NEEDED)

    return next(more for more in itertools.count() if reasoned + more >= wanted(len(judged) + more))


def _quality(brief: Brief, steps: Sequence[Step], phases: Sequence[str], stability: float | None) -> Quality:
    goal = read(brief.goal).terms

    def depth(phase: str) -> float:
        readings = [read(step.text) for step in steps if phase in step.assessment.phases and phase in phases]
        said = amount(union(reading.terms | reading.figures for reading in readings) - goal)
        return min(1.0, said / thresholds.TERMS_FOR_FULL_MARKS)

    figures = {
        "coverage": len(phases) / len(PHASES),
        "critique": depth("critique"),
        "verification": depth("verification"),
        "diversity": sum(step.counted for step in steps) / len(steps) if steps else 0.0,
    }
    overall = sum(figure * thresholds.WEIGHTS[name] for name, figure in figures.items())
    if stability is not None:
        overall *= 1 - thresholds.STABILITY_WEIGHT * (1 - stability)
    return Quality(
        round(overall, 2), **{name: round(figure, 2) for name, figure in figures.items()}, stability=stability
    )
