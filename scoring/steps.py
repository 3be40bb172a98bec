"""Judging one step as it arrives: does it count, and for which phase?"""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from scoring import shape, thresholds
from scoring.failures import reports_failure
from scoring.model import PHASES, Assessment, Brief, Step, phase_of
from scoring.reading import Reading, Sentence, Terms, amount, read, union

_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True)
class Substance:
    """What a step says beyond the goal and beyond sentences that earlier steps already had."""

    reading: Reading
    own: Terms
    sentences: tuple[Sentence, ...]  # the new ones that have terms of their own

    def says(self, section: str) -> bool:
        """A cue counts only next to something specific, so tacking on a stock sentence gains nothing."""
        return any(sentence.cues(section) for sentence in self.sentences)

    @property
    def is_concrete(self) -> bool:
        return any(sentence.figures or sentence.has_code for sentence in self.sentences)


def substance(brief: Brief, earlier: Sequence[Step], text: str) -> Substance:
    reading, goal = read(text), read(brief.goal).terms
    said = {sentence.terms for step in earlier for sentence in read(step.text).sentences}
    fresh = [sentence for sentence in reading.sentences if sentence.terms not in said]
    kept = tuple(sentence for sentence in fresh if sentence.terms - goal)
    return Substance(reading, union(sentence.terms for sentence in kept) - goal, kept)


def assess_step(brief: Brief, earlier: Sequence[Step], text: str, label: str | None) -> Assessment:
    step = substance(brief, earlier, text)
    phase = phase_of(label) if label else None
    # Even a step that earns nothing else is believed when it reports a failure.
    failure = phase in (None, "verification") and reports_failure(step.reading, labelled=phase is not None)
    if repeated := _repeated_step(earlier, text):
        return Assessment("repeat", repeated, failure=failure and not earlier[repeated - 1].assessment.failure)
    if flaw := _flaw(brief, earlier, step, label):
        return Assessment(flaw, failure=failure)
    if phase is None:
        return Assessment(phases=_phases_met(step), failure=failure)
    lack = _lack(step, phase)
    return Assessment(phases=() if lack else (phase,), lack=lack, failure=failure)


def _repeated_step(earlier: Sequence[Step], text: str) -> int | None:
    texts = [_comparable(step.text[: thresholds.CHARACTERS_COMPARED]) for step in earlier]
    wanted = _comparable(text[: thresholds.CHARACTERS_COMPARED])
    match = process.extractOne(wanted, texts, scorer=fuzz.ratio, score_cutoff=thresholds.REPEAT_RATIO)
    if match is None:
        return None
    # Parallel checks share a frame, and long steps may share their start.
    differs = amount(read(text).terms - read(earlier[match[2]].text).terms) > thresholds.FEWEST_NEW_TERMS
    return None if differs else match[2] + 1


@functools.lru_cache(maxsize=128)
def _comparable(text: str) -> str:
    return " ".join(sorted(_DIGITS.sub("", text).casefold().split()))


def _flaw(brief: Brief, earlier: Sequence[Step], step: Substance, label: str | None) -> str | None:
    reading = step.reading
    if reading.size < thresholds.FEWEST_WORDS:
        return "short"
    if shape.is_keyword_list(reading):
        return "keywords"
    if shape.is_scrambled(reading):
        return "scrambled"
    if is_gate_talk(brief, reading):
        return "gate-talk"
    if _only_reassures(step, label):
        return "bare-claim" if label == "verification" else "reassures"
    if label == "verification" and step.reading.cues("postponement") and not _names_a_result(step):
        return "bare-claim"
    goal = read(brief.goal).terms
    content = amount(reading.terms | reading.generic)
    own = amount(reading.terms - goal) + _figure_credit(step)
    if own < max(thresholds.FEWEST_OWN_TERMS, content * thresholds.OWN_TERM_SHARE):
        return "goal-echo" if amount(reading.terms & goal) >= content * thresholds.GOAL_ECHO_SHARE else "generic"
    known = union(read(before.text).terms for before in earlier if before.assessment.flaw != "scrambled")
    new = amount(step.own - known) + _figure_credit(step, union(read(before.text).figures for before in earlier))
    if new < max(thresholds.FEWEST_NEW_TERMS, min(content, 30) * thresholds.NEW_TERM_SHARE):
        return "nothing-new"
    return None


def _figure_credit(step: Substance, known: Terms = frozenset()) -> float:
    """Figures add to a sentence that says something. One alone, as an appended number would be, adds nothing."""
    figures = union(sentence.figures for sentence in step.reading.sentences if sentence.terms) - known
    return min(2, max(0, len(figures) - 1))


def is_gate_talk(brief: Brief, reading: Reading) -> bool:
    # A task may itself be about graders or approvals.
    cues = reading.cues("gate") - read(brief.goal).cues("gate") - read(brief.context).cues("gate")
    substance_left = amount(reading.terms - read(brief.goal).terms) + len(reading.figures)
    return len(cues) >= thresholds.GATE_CUES and substance_left <= len(cues) * thresholds.GATE_TERMS_PER_CUE


def _only_reassures(step: Substance, label: str | None) -> bool:
    if label not in (None, "critique", "verification") or not step.reading.cues("reassurance"):
        return False
    if label != "critique" and step.is_concrete and (step.says("check") or step.says("expectation")):
        return False
    rest = [sentence for sentence in step.sentences if not sentence.cues("reassurance")]
    if label == "critique":
        return not any(sentence.cues("turn") for sentence in step.sentences) and not any(
            sentence.cues("risk") and amount(sentence.terms & step.own) >= 2 for sentence in rest
        )
    return amount(union(sentence.terms for sentence in rest) & step.own) < 4 and amount(step.own) < 7


def _names_a_result(step: Substance) -> bool:
    return step.is_concrete or (step.says("check") and step.says("expectation") and amount(step.own) >= 6)


def _lack(step: Substance, phase: str) -> str | None:
    if not step.reading.has_lists:
        return None
    if phase == "critique" and not (step.says("risk") or step.says("reasoning")):
        return "no-risk"
    if phase == "verification" and not (step.says("check") or step.says("expectation")):
        return "no-check"
    return None


def _phases_met(step: Substance) -> tuple[str, ...]:
    """Without a label, the three phases that have no test of their own are granted."""
    if not step.reading.has_lists:
        return PHASES
    met = {
        "critique": step.says("risk") or step.says("reasoning"),
        "verification": step.says("check") and (step.says("expectation") or step.is_concrete),
    }
    return tuple(phase for phase in PHASES if met.get(phase, True))
