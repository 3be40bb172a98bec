"""Blockers and reported failures, and whether anything later answers them."""

from collections.abc import Sequence

from scoring import thresholds
from scoring.model import Brief, Step
from scoring.step.results import Result, result_of
from scoring.text.reading import Reading, Terms, amount, read


def open_problems(brief: Brief, steps: Sequence[Step]) -> tuple[list[int], list[int]]:
    """The numbers of the blockers, and of the reported failures, that nothing has settled."""
    settled = {number for step in steps if step.counted for number in step.resolves}
    unsettled = [(number, step) for number, step in enumerate(steps, 1) if number not in settled]
    failures = [number for number, step in unsettled if step.assessment.failure and not step.blocker]
    return (
        [number for number, step in unsettled if step.blocker],
        [number for number in failures if not _is_answered(brief, steps, number - 1)],
    )


def _is_answered(brief: Brief, steps: Sequence[Step], place: int) -> bool:
    failed = steps[place]
    subject = read(failed.text).terms - read(brief.goal).terms
    if _is_the_symptom(steps, place, subject) or _was_shown_to_be_old(failed, subject, steps[:place]):
        return True
    later = [step for step in steps[place + 1 :] if not step.assessment.failure]
    return any(_is_rerun(failed, subject, step) for step in later) or any(
        _deals_with(failed, subject, step, step is steps[place + 1], later[since:])
        for since, step in enumerate(later, 1)
        if step.counted
    )


def _is_the_symptom(steps: Sequence[Step], place: int, subject: Terms) -> bool:
    """A failure from before any decision is what the rest of the cycle is about, if it opens it or is taken up."""
    later = steps[place + 1 :]
    if any(step.label == "synthesis" for step in steps[:place]):
        return False
    if not any(_is_a_check(step) and not step.assessment.failure for step in later):
        return False
    if place < thresholds.OPENING_STEPS:
        return True
    shared = [amount(read(step.text).terms & subject) for step in later]
    # Output has many words, so some later step will have one by chance.
    if "\n" in steps[place].text:
        return shared[0] >= thresholds.SHARED_TERMS
    has_begun = any(step.label in ("alternative", "revision", None) for step in steps[:place])
    return any(shared[:1] if has_begun else shared)


def _was_shown_to_be_old(failed: Step, subject: Terms, earlier: Sequence[Step]) -> bool:
    """A failure that is older than the work is still there in the last run."""
    readings = (read(step.text) for step in earlier)
    explanations = (
        each for each in readings if each.cues("unrelated") and (_speaks_of_failure(each) or each.cues("sameness"))
    )
    return any(each.terms & subject or read(failed.text).cues("sameness") for each in explanations)


def _is_rerun(failed: Step, subject: Terms, step: Step) -> bool:
    """A pass of some other check answers nothing."""
    before, after, reading = _result(failed), _result(step), read(step.text)
    # Many programs pass without saying so.
    is_quiet_output = before.is_pasted and "\n" in step.text and _is_a_check(step) and after.outcome != "planned"
    if not (_has_passed(step) or is_quiet_output) or (before.is_pasted and step.label == "synthesis"):
        return False
    if reading.cues("repair") or (reading.cues("sighting") and not before.is_pasted):
        return True
    if before.passes and after.passes:
        return after.passes > before.passes
    is_plain = after.is_pasted or is_quiet_output or step.outcome or reading.cues("sighting")
    return amount(reading.terms & subject) >= (1 if is_plain else thresholds.SHARED_TERMS)


def _deals_with(failed: Step, subject: Terms, step: Step, is_next: bool, following: Sequence[Step]) -> bool:
    reading = read(step.text)
    shared = amount(reading.terms & subject)
    names_it, is_revision = shared or _speaks_of_failure(reading), step.label == "revision"
    if (is_revision and names_it) or (reading.cues("unrelated") and (names_it or is_next)):
        return True
    is_repair = names_it and reading.cues("repair")
    is_discussion = step.label != "verification" and (_speaks_of_failure(reading) or shared >= thresholds.SHARED_TERMS)
    # Prose may have been misread, so it is enough to take it up. A runner's verdict needs a further check.
    if not _result(failed).is_pasted:
        is_a_reply = is_next and (is_revision or (shared and step.label in ("critique", "synthesis")))
        return bool(is_repair or is_discussion or is_a_reply)
    if is_revision and is_next:
        return any(_is_a_check(each) and _result(each).outcome != "planned" for each in following)
    return bool(is_repair or is_discussion) and any(map(_has_passed, following))


def _speaks_of_failure(reading: Reading) -> bool:
    return bool(reading.cues("failure") or reading.cues("harm"))


def _is_a_check(step: Step) -> bool:
    return "verification" in step.assessment.phases


def _has_passed(step: Step) -> bool:
    return _result(step).outcome == "passed"


def _result(step: Step) -> Result:
    return result_of(step.text, step.outcome)
