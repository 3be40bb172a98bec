"""What shows only across steps. Each rule asks for a bounded amount, so that later good steps always make up for it."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scoring import thresholds
from scoring.lexicon import ENGLISH
from scoring.model import Brief, Finding, Step, phase_of
from scoring.reading import amount, read, union
from scoring.substance import Substance, substance

_TESTED_PHASES = ("critique", "verification")


def reconsidered(brief: Brief, steps: Sequence[Step], lenient: bool) -> list[Step]:
    """The steps, each with the phases that it stands for in the light of the others."""
    result = list(steps)
    # Where unlabelled steps keep saying that all is well, a stray cue in another is no critique or check.
    complacent = sum(not s.label and s.assessment.flaw in ("reassures", "bare-claim") for s in steps)
    if complacent >= thresholds.COMPLACENT_STEPS:
        result = [step if step.label else _without(step, _TESTED_PHASES) for step in result]
    for phase in _TESTED_PHASES:
        attempts = [place for place, step in enumerate(steps) if step.label == phase]
        holders = [place for place, step in enumerate(steps) if step.label and phase in step.assessment.phases]
        if lenient and len(attempts) == 1 and (only := steps[attempts[0]]).assessment.lack:
            # Honest steps often have no cue word. One such step is too little to block a small task on.
            result[attempts[0]] = replace(only, assessment=replace(only.assessment, phases=(phase,)))
        elif len(attempts) >= thresholds.UNLINKED_STEPS and not any(
            _is_linked(brief, steps, place) for place in holders
        ):
            for place in holders:
                result[place] = _without(result[place], [phase], lack="unlinked")
    return result


def findings(brief: Brief, steps: Sequence[Step]) -> Iterator[Finding]:
    judged = [(step, substance(brief, steps[:place], step.text)) for place, step in enumerate(steps) if step.counted]
    counted = [each for _, each in judged]
    if not _touches_goal(brief, counted):
        yield Finding("LOW_OVERALL_QUALITY", "off-goal", needs=1)
    if needs := _reasoning_needed(counted):
        yield Finding("LOW_OVERALL_QUALITY", "description", needs=needs)
    if not _has_thread(counted):
        yield Finding("LOW_OVERALL_QUALITY", "no-thread", needs=1)
    checks = [each for step, each in judged if "verification" in step.assessment.phases]
    if _circles(counted, checks, sum(step.assessment.flaw == "restates" for step in steps)):
        yield Finding("LOW_DIVERSITY", "circling", needs=1)


def _without(step: Step, phases: Sequence[str], lack: str | None = None) -> Step:
    kept = tuple(phase for phase in step.assessment.phases if phase not in phases)
    return replace(step, assessment=replace(step.assessment, phases=kept, lack=lack))


def _is_linked(brief: Brief, steps: Sequence[Step], place: int) -> bool:
    """Has a figure, or shares a term with the goal or another phase. This needs no word list."""
    step = steps[place]
    if substance(brief, (), step.text).is_concrete:
        return True
    phase = phase_of(step.label or "")
    others = [brief.goal, brief.context, *(other.text for other in steps if phase_of(other.label or "") != phase)]
    return any(read(step.text).terms & read(text).terms for text in others)


def _touches_goal(brief: Brief, counted: Sequence[Substance]) -> bool:
    goal = read(" ".join([brief.goal, brief.context, *brief.constraints]))
    language = Counter(step.reading.language for step in counted).most_common(1)[0][0]
    if goal.language != language or amount(goal.terms) < thresholds.GOAL_TERMS_TO_MISS:
        return True
    said = union(step.reading.terms | step.reading.figures for step in counted)
    if (goal.terms | {figure for figure in goal.figures if len(figure) > 1}) & said:
        return True
    # Many languages write a compound as one word.
    parts = (term for term in said if len(term) >= thresholds.COMPOUND_PART_LETTERS)
    return language != ENGLISH and any(part in word for part in parts for word in goal.words)


def _reasoning_needed(counted: Sequence[Substance]) -> int:
    judged = [step for step in counted if step.reading.has_list("reasoning")]
    if len(judged) * 2 < len(counted):
        return 0
    reasoned = sum(step.says("reasoning") for step in judged)

    def wanted(total: int) -> int:
        return min(math.ceil(total * thresholds.REASONING_SHARE), thresholds.MOST_REASONING_NEEDED)

    return next(more for more in itertools.count() if reasoned + more >= wanted(len(judged) + more))


def _has_thread(counted: Sequence[Substance]) -> bool:
    uses = Counter(term for step in counted for term in step.own)
    recurring = amount(term for term, times in uses.items() if times > 1)
    wanted = min(amount(uses) * thresholds.THREAD_SHARE, thresholds.MOST_THREAD_NEEDED)
    return len(counted) < thresholds.STEPS_FOR_A_THREAD or recurring >= wanted


def _circles(counted: Sequence[Substance], checks: Sequence[Substance], restated: int) -> bool:
    """One idea reworded has hardly a quantity or a name, and is "verified" by saying it once more."""
    if not checks or not all(check.reading.has_list("trial") and not check.has_quantity for check in checks):
        return False
    names = union(sentence.names & step.own for step in counted for sentence in step.sentences)
    quantities = sum(step.has_quantity for step in counted)
    if quantities >= thresholds.STEPS_WITH_QUANTITIES or len(names) >= thresholds.NAMES_OF_A_REAL_CASE:
        return False
    only_argues = all(check.says("reasoning") and not check.says("trial") for check in checks)
    return only_argues or restated >= thresholds.RESTATING_STEPS
