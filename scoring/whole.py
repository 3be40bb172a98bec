"""What shows only across steps. Each rule asks for a bounded amount, so that later good steps make up for it."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scoring import thresholds
from scoring.lexicon import ENGLISH
from scoring.model import Brief, Finding, Step, phase_of
from scoring.reading import Reading, amount, main_language, read, union
from scoring.substance import Substance, substance

_TESTED_PHASES = ("critique", "verification")
_COMPLACENT = ("reassures", "bare-claim")
_EMPTY = (*_COMPLACENT, "generic", "goal-echo", "gate-talk")


def reconsidered(brief: Brief, steps: Sequence[Step], is_high_risk: bool) -> list[Step]:
    """The steps, each with the phases that it stands for in the light of the others."""
    result = list(steps)
    # Where unlabelled steps keep saying that all is well, a stray cue in another is no critique or check.
    if sum(not s.label and s.assessment.flaw in _COMPLACENT for s in steps) >= thresholds.COMPLACENT_STEPS:
        result = [step if step.label else _without(step, _TESTED_PHASES) for step in result]
    for phase in _TESTED_PHASES:
        attempts = [place for place, step in enumerate(steps) if step.label == phase]
        is_suspect = any(steps[place].assessment.flaw in _EMPTY for place in attempts)
        for place in attempts:
            step = steps[place]
            reading = read(step.text)
            if step.assessment.lack:
                # Honest steps often have no cue word, and only the English list is full enough to insist on one.
                if not is_suspect and (reading.language != ENGLISH or (len(attempts) == 1 and not is_high_risk)):
                    result[place] = replace(step, assessment=replace(step.assessment, phases=(phase,)))
            elif step.counted and (is_suspect or (len(attempts) > 1 and not _has_cue_of(reading, phase))):
                result[place] = step if _is_linked(brief, steps, place) else _without(step, [phase], "unlinked")
    return result


def findings(brief: Brief, steps: Sequence[Step], is_small: bool) -> Iterator[Finding]:
    counted = [substance(brief, steps[:place], step.text) for place, step in enumerate(steps) if step.counted]
    if needs := _reasoning_needed(counted, _lacks_a_phase(steps) and not is_small):
        yield Finding("LOW_OVERALL_QUALITY", "description", needs=needs)
    if not _has_thread(counted):
        yield Finding("LOW_OVERALL_QUALITY", "no-thread", needs=1)
    checks = [
        substance(brief, steps[:place], step.text)
        for place, step in enumerate(steps)
        if "verification" in step.assessment.phases
        or (step.label, step.assessment.flaw) == ("verification", "nothing-new")
    ]
    if _circles(brief, counted, checks, Counter(step.assessment.flaw for step in steps), is_small):
        yield Finding("LOW_DIVERSITY", "circling", needs=1)


def _without(step: Step, phases: Sequence[str], lack: str | None = None) -> Step:
    kept = tuple(phase for phase in step.assessment.phases if phase not in phases)
    return replace(step, assessment=replace(step.assessment, phases=kept, lack=lack))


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


def _lacks_a_phase(steps: Sequence[Step]) -> bool:
    met = {phase for step in steps if not step.assessment.lack for phase in step.assessment.phases}
    return not met.issuperset(_TESTED_PHASES)


def _reasoning_needed(counted: Sequence[Substance], is_suspect: bool) -> int:
    judged = [step for step in counted if step.reading.has_list("reasoning")]
    if len(judged) * 2 < len(counted):
        return 0
    reasoned = sum(step.says("reasoning") for step in judged)
    share, most = thresholds.REASONING_WHEN_SUSPECT if is_suspect else thresholds.REASONING

    def wanted(total: int) -> int:
        return min(math.ceil(total * share), most)

    return next(more for more in itertools.count() if reasoned + more >= wanted(len(judged) + more))


def _has_thread(counted: Sequence[Substance]) -> bool:
    uses = Counter(term for step in counted for term in step.own)
    recurring = amount(term for term, times in uses.items() if times > 1)
    # Other languages' words are matched less well, so they seem to recur less.
    share = thresholds.THREAD_SHARE[main_language(step.reading for step in counted) != ENGLISH]
    wanted = min(amount(uses) * share, thresholds.MOST_THREAD_NEEDED)
    return len(counted) < thresholds.STEPS_FOR_A_THREAD or recurring >= wanted


def _circles(
    brief: Brief, counted: Sequence[Substance], checks: Sequence[Substance], flaws: Counter[str | None], is_small: bool
) -> bool:
    """One idea reworded has hardly a quantity or a name, and is "verified" by saying it once more."""
    if not checks or not all(check.reading.has_list("trial") and not check.has_quantity for check in checks):
        return False
    names = union(sentence.names for step in counted for sentence in step.sentences) - set(read(brief.goal).words)
    quantities = sum(step.has_quantity for step in counted)
    if quantities >= thresholds.STEPS_WITH_QUANTITIES or len(names) >= thresholds.NAMES_OF_A_REAL_CASE:
        return False
    only_argues = all(check.says("reasoning") and not check.says("trial") for check in checks)
    rewords = 2 * flaws["restates"] + flaws["nothing-new"] >= thresholds.REWORDING_POINTS
    commonest = max(Counter(term for step in counted for term in step.own).values(), default=0)
    harps = commonest >= len(counted) * thresholds.HARPING_SHARE and not any(check.says("trial") for check in checks)
    return rewords or (only_argues and harps if is_small else only_argues or harps)
