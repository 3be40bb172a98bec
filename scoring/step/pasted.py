"""A runner's output or an exit status inside a step, which reads the same in every language."""

import re
from collections.abc import Sequence

from scoring.model import Outcome
from scoring.runs.launching import shows_an_error
from scoring.runs.reading import read_output
from scoring.step import prose
from scoring.text import tokens
from scoring.text.reading import Reading, Sentence

# The runners' readers know whole outputs. These are the pieces that get quoted in a sentence.
_COUNT = r"(?<![\w.=-])[1-9]\d*"
_FAILURES = re.compile(
    rf"{_COUNT} (?:of \d+ )?(?:(?:test|spec)s? )?(?:fail(?:ed|ing|ures?)?)\b(?![:=] ?\d)"
    rf"|\b(?i:fail(?:ed|ures)?)[:=] ?[1-9]\d*\b(?! ?\w)|\bERRORS?=[1-9]|(?:passed,|Found) {_COUNT} errors?\b"
    r"|(?<!\bto )(?<!\bas )\bFAIL(?:ED|URE)?\b(?![:=] ?0)"
)
_ADJECTIVE = re.compile(r"\d+ fail(?:ed|ing)")
_PASSES = re.compile(rf"({_COUNT}) (?:(?:test|spec)s? )?pass(?:ed|ing)?\b")
_EXIT = re.compile(r"(?i)\b(?:exit(?:ed)?|return ?code|rc)(?: with)?(?:[ _](?:code|status))?[ =:]+[1-9]\d*\b")
_ANY_OUTPUT = re.compile(r"(?m)^\s*(?:\$ .+\n|```|[✗✘✖×] )")
_CRASH = re.compile(
    r"(?m)^(?:panic: |Segmentation fault|not ok \d|[✗✘✖] |(?:ERROR?|FATAL|CRITICAL)\b(?![:=] ?0)|\S+ error: )"
    r"|echo \$\?\n[1-9]"
)


def verdict(reading: Reading) -> tuple[Outcome | None, int]:
    """What the latest output shows, and the most passes that any of it counts."""
    output, parts = read_output(reading.raw), prose.parts_of(reading)
    passes = max(map(int, _PASSES.findall(reading.raw)), default=output.passed or 0)
    has_passed = output.outcome == "passed" or any(_is_stated(part, _PASSES) for part in parts)
    places = [place for place, part in enumerate(parts) if _shows_failure(part, reading)]
    has_failed = places or output.outcome == "failed" or (not has_passed and _shows_a_crash(reading))
    if has_failed and not _is_meant(reading, parts) and not _is_put_right(parts[max(places, default=0) + 1 :]):
        return "failed", passes
    return "passed" if has_passed else None, passes


def has_output(reading: Reading) -> bool:
    """Of any program: under its command, in a fence, or with a checker's marks."""
    return _ANY_OUTPUT.search(reading.raw) is not None


def is_only_output(reading: Reading) -> bool:
    is_fenced = reading.raw.startswith("```") and reading.raw.endswith("```")
    return is_fenced or all(_PASSES.search(part.raw) for part in prose.parts_of(reading))


def _is_meant(reading: Reading, parts: Sequence[Sentence]) -> bool:
    """The step says so anywhere, or leads into the output with "It fails, as it should:"."""
    leads = (part for part in parts if part.text.endswith(":"))
    return bool(reading.cues("intended")) or any(lead.cues("failure") and lead.cues("excuse") for lead in leads)


def _shows_failure(part: Sentence, reading: Reading) -> bool:
    if _is_stated(part, _FAILURES):
        return not part.cues("excuse")
    if not _is_stated(part, _EXIT) or part.cues("excuse"):
        return False
    # A program that is given bad input should exit with an error.
    is_own_line = _EXIT.fullmatch(part.raw.strip()) is not None
    return is_own_line or not (reading.cues("provocation") and prose.is_handled(reading))


def _shows_a_crash(reading: Reading) -> bool:
    lines = [line.strip() for line in reading.raw.splitlines()]  # output is often indented as it is pasted
    text = "\n".join(lines)
    return len(lines) > 1 and not reading.cues("provocation") and bool(_CRASH.search(text) or shows_an_error(text))


def _is_stated(part: Sentence, pattern: re.Pattern[str]) -> bool:
    """Unlike "if 3 fail" and "after 5 failed logins"."""
    is_a_tally = _PASSES.search(part.raw)
    for found in pattern.finditer(part.raw):
        before, after = tokens.normalise(part.raw[: found.start()]), tokens.normalise(part.raw[found.end() :])
        may_be_adjective = _ADJECTIVE.fullmatch(found[0]) and not is_a_tally
        is_adjective = may_be_adjective and prose.qualifies_a_thing(part, after)
        if not is_adjective and not prose.clause_has(part, "condition", before):
            return True
    return False


def _is_put_right(rest: Sequence[Sentence]) -> bool:
    if any(map(prose.sets_aside, rest)):
        return True
    return any(part.cues("repair") for part in rest) and any(map(prose.tells_of_success, rest))
