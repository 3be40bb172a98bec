"""What a step's own words say of its check. They are the last resort, and what they leave in doubt is not guessed."""

import re
from collections.abc import Sequence
from typing import Literal

from scoring.model import Outcome
from scoring.text import lexicon, tokens
from scoring.text.reading import Reading, Sentence, read

_CONTRAST = re.compile(r"\b(?:but|although|though|however)\b")
_CLAUSE_BREAK = re.compile(r"[,:，、]|\b(?:and|but)\b")
_SEQUEL = re.compile(r",(?!\d)|[，、]|\b(?:and(?! \d)|so)\b")
_TALLY = re.compile(r"\d of (?:the )?\d[^,:]*$")
_PRESENT = re.compile(r"fail(?:s|ing)?$|do(?:es)?n?\b|is |are ")
_NEWER_RESULT = re.compile(r"^\W*after\b[^:]{0,30}:|\b0 fail")
_NEXT_WORD = re.compile(r"[ -](?!due to)([a-z]+)")
_REFUSAL = re.compile(r"(?i)\b(?:with|an?|gets?|returns?|http) 4\d\d\b|\bwith [\"“']")  # a client error, or a message


def parts_of(reading: Reading) -> list[Sentence]:
    """What is said on one side of a "but" does not excuse the other."""
    return [part for sentence in reading.sentences for part in sentence.cut(_CONTRAST)]


def failure_in(reading: Reading) -> Literal["plain", "unclear"] | None:
    """None if it is only planned for, denied, said to be meant, or already put right."""
    parts = parts_of(reading)
    mentions = [(place, cue) for place, part in enumerate(parts) for cue in _failures(part)]
    if not mentions or reading.cues("intended"):
        return None
    place, cue = max(mentions, key=lambda each: (each[0], len(parts[each[0]].leading_to(each[1])), each[1]))
    part, rest = parts[place], parts[place + 1 :]
    if any(each.cues("repair") or sets_aside(each) for each in rest):
        return None
    return "plain" if _is_plain(reading, part, cue, rest) else "unclear"


def _is_plain(reading: Reading, part: Sentence, cue: str, rest: Sequence[Sentence]) -> bool:
    """A failure that was meant is told with what brought it about, or with what came of it."""
    before, after = _around(part, cue)
    sequel = [*(each for piece in _SEQUEL.split(after)[1:] for each in read(piece).sentences), *rest]
    is_former = tokens.split(after)[-1:] == ["before"]
    if is_former or any(tells_of_success(each) and not each.cues("remainder") for each in sequel):
        return False
    if cue in part.cues("harm"):
        return True
    is_provoked = reading.cues("provocation") - set(cue.split())
    # A test may be named for a rejection, but it is not meant to fail.
    if clause_has(part, "suite", before):
        return not (is_provoked and (_has(part.language, "handling", after) or _REFUSAL.search(after)))
    if is_provoked or is_handled(reading):
        return False
    is_a_tally = _TALLY.search(before) or (clause_has(part, "number", before) and cue.startswith("fail"))
    return bool(not sequel or is_a_tally or _has(part.language, "trial", before))


def sets_aside(part: Sentence) -> bool:
    """The failure before it is not this work's, or is out of date."""
    return bool(part.cues("unrelated") or _NEWER_RESULT.search(part.text))


def tells_of_success(part: Sentence) -> bool:
    is_a_plan = part.cues("intention") or part.cues("condition")
    return not is_a_plan and any(_is_asserted(part, cue) for cue in part.cues("success"))


def outcome_short_of_failure(reading: Reading) -> Outcome | None:
    parts = parts_of(reading)
    if parts and parts[0].cues("intention"):
        return "planned"
    return "passed" if any(map(tells_of_success, parts)) else None


def is_handled(reading: Reading) -> bool:
    return bool(reading.cues("handling") or _REFUSAL.search(reading.raw))


def qualifies_a_thing(part: Sentence, after: str) -> bool:
    """As in "failed logins". "Failed tests" are failures all the same."""
    following = _NEXT_WORD.match(after)
    if not following or _has(part.language, "suite", following[1]):
        return False
    return following[1] not in lexicon.function_words(lexicon.ENGLISH) and not following[1].endswith("ly")


def clause_has(part: Sentence, section: str, before: str) -> bool:
    return _has(part.language, section, _CLAUSE_BREAK.split(before)[-1])


def _failures(part: Sentence) -> list[str]:
    # Only in English is a condition sure to come before what it governs.
    if part.cues("excuse") or (part.language != lexicon.ENGLISH and part.cues("condition")):
        return []
    return [
        cue for cue in part.cues("failure") | part.cues("harm") if _is_asserted(part, cue) and _is_an_event(part, cue)
    ]


def _is_an_event(part: Sentence, cue: str) -> bool:
    before, after = _around(part, cue)
    leader = "".join(tokens.split(before)[-1:])
    has_no_subject = not leader or leader.isdigit() or leader in ("the", "a", "of")
    has_no_subject |= _has(part.language, "number", leader)
    is_a_name = after.startswith("_") or leader in ("to", "as", "from", "without")
    if is_a_name or (cue in ("failed", "failing") and has_no_subject and qualifies_a_thing(part, after)):
        return False
    # "Test that the row is kept and the login fails" is a plan throughout.
    is_conditional = _has(part.language, "condition", before) or tokens.split(after)[:1] in (["if"], ["unless"])
    return not (_PRESENT.match(cue) and ("that" in tokens.split(before) or is_conditional))


def _around(part: Sentence, cue: str) -> tuple[str, str]:
    before = part.leading_to(cue)
    return before, part.text[len(before) + len(cue) :]


def _is_asserted(part: Sentence, cue: str) -> bool:
    """Unlike "no row was lost", "failed: 0" and "if it fails"."""
    before = part.leading_to(cue)
    is_none = re.search(rf"{re.escape(cue)}\w*\s*[:= ]\s*0(?![.,]?\d)", part.text)
    return not (is_none or clause_has(part, "denial", before) or clause_has(part, "condition", before))


def _has(language: str, section: str, normalised: str) -> bool:
    return bool(lexicon.entries(language, section).found_in(normalised, tokens.split(normalised)))
