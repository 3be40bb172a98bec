"""What shows only across steps. Each rule asks for a bounded amount, so that later good steps make up for it."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scoring import thresholds
from scoring.cycle.depth import is_demanding, is_small
from scoring.cycle.grounding import Judged, thread, ungrounded, without_repeats
from scoring.model import Brief, Finding, Step, phase_of
from scoring.step.results import result_of
from scoring.step.substance import Substance, substance
from scoring.text.lexicon import ENGLISH
from scoring.text.reading import Reading, amount, read

_CUES = {"critique": ("risk", "reasoning"), "verification": ("trial", "check", "expectation")}
_EMPTY = ("reassures", "bare-claim", "generic", "goal-echo", "gate-talk")


def reconsidered(brief: Brief, steps: Sequence[Step], required: int) -> list[Step]:
    """The steps, each with the phases that it stands for in the light of the others."""
    result, small = list(steps), is_small(required, steps)
    if not is_demanding(required):
        result = [_with(step, "verification") if _may_be_a_check(brief, step) else step for step in result]
    if has_empty_talk(steps):
        result = [step if step.label else _unproven(step) for step in result]
    for phase in _CUES:
        attempts = [place for place, step in enumerate(steps) if step.label == phase]
        is_suspect = any(steps[place].assessment.flaw in _EMPTY for place in attempts)
        for place in attempts:
            step, reading = steps[place], read(steps[place].text)
            needs_link = is_suspect or (len(attempts) > 1 and not small and not _has_cue_of(reading, phase))
            if step.counted and needs_link and not _is_linked(brief, steps, place):
                result[place] = replace(step, assessment=replace(step.assessment, phases=(), lack="unlinked"))
    return result


def findings(brief: Brief, steps: Sequence[Step], required: int) -> Iterator[Finding]:
    judged = [(step, substance(brief, steps[:place], step.text)) for place, step in enumerate(steps)]
    counted, small = [said for step, said in judged if step.counted], is_small(required, steps)
    is_uncued = any(_lacks_a_cue(judged, phase) for phase in _CUES)
    needs = _reasoning_needed(counted, thresholds.REASONING[small, is_uncued])
    # Terse notes also do without "because" and "if", but unlike a description they keep returning to the same things.
    recurring, own = thread(counted)
    if needs and recurring < own * thresholds.CLOSE_THREAD_SHARE:
        yield Finding("LOW_OVERALL_QUALITY", "description", needs=needs)
    if cause := ungrounded(brief, without_repeats(judged)):
        yield Finding("LOW_DIVERSITY" if cause == "circling" else "LOW_OVERALL_QUALITY", cause, needs=1)


def has_empty_talk(steps: Sequence[Step]) -> bool:
    """Unlabelled filler may be what was sent as critique or verification, so no other step is taken for those."""
    wordy = (step for step in steps if not step.label and read(step.text).size > thresholds.WORDS_OF_A_REMARK)
    flaws = [step.assessment.flaw for step in wordy if step.assessment.flaw in _EMPTY]
    return len(flaws) >= thresholds.STEPS_OF_A_HABIT and not {"reassures", "bare-claim"}.isdisjoint(flaws)


def _unproven(step: Step) -> Step:
    result = result_of(step.text, step.outcome)
    doubted = ("critique",) if step.outcome or result.is_pasted else _CUES
    kept = tuple(phase for phase in step.assessment.phases if phase not in doubted)
    return replace(step, assessment=replace(step.assessment, phases=kept))


def _may_be_a_check(brief: Brief, step: Step) -> bool:
    """Everyday checks have no vocabulary of their own, but they do have a result."""
    return not step.label and step.counted and substance(brief, (), step.text).has_quantity


def _with(step: Step, phase: str) -> Step:
    return replace(step, assessment=replace(step.assessment, phases=(*step.assessment.phases, phase)))


def _has_cue_of(reading: Reading, phase: str) -> bool:
    """Whether the word lists could vouch for the step."""
    if phase == "verification" and reading.language != ENGLISH:
        return bool(reading.cues("trial"))
    return reading.has_list("reassurance")


def _is_linked(brief: Brief, steps: Sequence[Step], place: int) -> bool:
    """Has a figure or plenty of its own to say, or shares a term with the goal or another phase."""
    step, said = steps[place], substance(brief, (), steps[place].text)
    if said.is_concrete or (said.reading.language == ENGLISH and amount(said.own) >= thresholds.TERMS_NEEDING_NO_LINK):
        return True
    others = [brief.goal, brief.context, *(s.text for s in steps if phase_of(s.label or "") != step.label)]
    return any(read(step.text).terms & read(text).terms for text in others)


def _lacks_a_cue(judged: Judged, phase: str) -> bool:
    """No step of that phase has a word that shows it to be one, where the lists could tell."""
    own = (said for step, said in judged if phase in step.assessment.phases)
    return not any(not said.reading.has_list("check") or any(map(said.says, _CUES[phase])) for said in own)


def _reasoning_needed(counted: Sequence[Substance], owed: tuple[float, int]) -> int:
    judged = [step for step in counted if step.reading.has_list("reasoning")]
    if len(judged) < len(counted) * thresholds.MOST:
        return 0
    reasoned = sum(step.says("reasoning") for step in judged)
    share, most = owed

    def wanted(total: int) -> int:
        return min(math.ceil(total * share), most)

    return next(more for more in itertools.count() if reasoned + more >= wanted(len(judged) + more))
