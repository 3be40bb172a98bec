"""Judging one step as it arrives: does it count, and for which phase?"""

import functools
import re
from collections.abc import Sequence

from rapidfuzz import fuzz, process

from scoring import thresholds
from scoring.model import PHASES, Assessment, Brief, Outcome, Step, phase_of
from scoring.step import hollow, shape
from scoring.step.results import result_of
from scoring.step.substance import Substance, substance
from scoring.text.lexicon import ENGLISH
from scoring.text.reading import Terms, amount, main_language, read, union

_UNTESTED_PHASES = ("decompose", "alternative", "synthesis")
_THIN = ("short", "generic", "restates", "goal-echo")
_DIGITS = re.compile(r"\d+")


def assess_step(
    brief: Brief, earlier: Sequence[Step], text: str, label: str | None, outcome: Outcome | None = None
) -> Assessment:
    step = substance(brief, earlier, text)
    phase = phase_of(label) if label else None
    result = result_of(text, outcome)
    # Even a step that earns nothing else is believed when it reports a failure.
    is_of_a_check = phase == "verification" or (not phase and (result.is_pasted or step.names_a_check))
    # Output in an opening step is the symptom, and in a revision what it puts right.
    is_pasted_in = result.is_pasted and "\n" in text and label in ("critique", "synthesis")
    failure = result.outcome == "failed" and (is_of_a_check or is_pasted_in or outcome == "failed")
    # The same check with another result is news.
    if (repeated := _repeated_step(earlier, text)) and earlier[repeated - 1].assessment.failure == failure:
        return Assessment("repeat", repeated, failure=failure)
    is_output = result.is_pasted and is_of_a_check
    if not is_output and (flaw := _flaw(brief, earlier, step, label)):
        # Thinness is too weak a reason to call a phase missing that has no test of its own.
        is_thin = flaw in _THIN and (flaw != "short" or step.reading.terms) and phase in _UNTESTED_PHASES
        return Assessment(flaw, phases=(phase,) if phase and is_thin else (), failure=failure)
    is_a_check = bool(outcome or result.is_pasted) or (result.outcome == "passed" and step.is_concrete)
    return Assessment(phases=(phase,) if phase else _phases_met(step, is_a_check), failure=failure)


def _repeated_step(earlier: Sequence[Step], text: str) -> int | None:
    """The latest one that it says again."""
    texts = [_comparable(step.text[: thresholds.CHARACTERS_COMPARED]) for step in earlier]
    wanted = _comparable(text[: thresholds.CHARACTERS_COMPARED])
    alike = process.extract(wanted, texts, scorer=fuzz.ratio, score_cutoff=thresholds.REPEAT_RATIO, limit=None)
    # Parallel checks share a frame, and long steps may share their start.
    novelty = {place + 1: amount(read(text).terms - read(earlier[place].text).terms) for _, _, place in alike}
    return max((number for number, new in novelty.items() if new <= thresholds.FEWEST_OWN_TERMS), default=None)


@functools.lru_cache(maxsize=128)
def _comparable(text: str) -> str:
    """Neither a new number nor a new word order makes a new step."""
    return " ".join(sorted(_DIGITS.sub("", text).casefold().split()))


def _flaw(brief: Brief, earlier: Sequence[Step], step: Substance, label: str | None) -> str | None:
    reading = step.reading
    is_a_note = _is_a_note(brief, earlier, step, label)
    if reading.size < thresholds.FEWEST_WORDS and not is_a_note:
        return "short"
    if shape.is_keyword_list(reading):
        return "keywords"
    if shape.is_scrambled(reading):
        return "scrambled"
    if hollow.is_gate_talk(brief, reading) or hollow.keeps_addressing_the_gate(brief, earlier, reading):
        return "gate-talk"
    if label in (None, "critique") and hollow.only_reassures(step, labelled=label is not None):
        return "reassures"
    if label in (None, "verification") and hollow.is_bare_claim(step, labelled=label is not None):
        return "bare-claim"
    if earlier and hollow.only_restates(step):
        return "restates"
    return None if is_a_note else hollow.vagueness(step)


def _is_a_note(brief: Brief, earlier: Sequence[Step], step: Substance, label: str | None) -> bool:
    """Filler is wordy and comes in runs. A short step among sound ones needs to name only one thing."""
    reading = step.reading
    uncounted = [not before.counted for before in earlier]
    if hollow.is_a_habit(uncounted) or (earlier and all(uncounted)):
        return False
    if reading.size > thresholds.TERSE_WORDS or not earlier:
        is_apt = not any(uncounted) and (step.says("risk") or step.tells_of_an_act)
        is_short = reading.size <= thresholds.WORDS_OF_A_SENTENCE and reading.language == ENGLISH
        return bool(step.own) and is_short and (is_apt or label not in ("critique", "verification"))
    if step.particulars:
        return True
    has_result = step.tells_of_an_act or step.is_concrete or step.says("expectation") or step.says("sighting")
    if label == "verification" and not has_result:
        return False
    # A choice between the goal's own options is made of its words.
    named = reading.terms if label == "synthesis" else step.own
    # A word that no list knows may pass as a term in a fragment, or outside English.
    is_whole = label in _UNTESTED_PHASES or reading.size >= thresholds.FEWEST_WORDS or len(named) > 1
    is_sure = is_whole and main_language([reading, read(brief.goal)]) == ENGLISH
    return bool(named if is_sure or has_result else named & _terms_so_far(brief, earlier))


def _terms_so_far(brief: Brief, earlier: Sequence[Step]) -> Terms:
    return union(read(text).terms for text in (brief.goal, brief.context, *(before.text for before in earlier)))


def _phases_met(step: Substance, is_a_check: bool) -> tuple[str, ...]:
    """Without a label, the three phases that have no test of their own are granted."""
    if not step.reading.has_list("check"):
        return PHASES
    if step.reading.language == ENGLISH:
        verifies = step.names_a_check and (step.says("expectation") or step.is_concrete)
        verifies |= (step.says("trial") or step.tells_of_an_act) and amount(step.new) >= thresholds.FEWEST_OWN_TERMS
    else:
        verifies = step.names_a_check or step.has_quantity
    met = {"critique": step.says("risk") or step.says("reasoning"), "verification": verifies or is_a_check}
    return tuple(phase for phase in PHASES if met.get(phase, True))
