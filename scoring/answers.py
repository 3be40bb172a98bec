"""Judging the final answer and the constraint check against the steps."""

from collections.abc import Sequence

from scoring import shape, thresholds
from scoring.constraints import waved_through
from scoring.depth import is_small
from scoring.hollow import is_gate_talk
from scoring.lexicon import UNKNOWN
from scoring.model import Brief, Finding, Step
from scoring.reading import Reading, Terms, amount, main_language, read, union
from scoring.substance import goal_terms


def judge_answer(
    brief: Brief, steps: Sequence[Step], required: int, answer: str, constraint_check: str
) -> tuple[Finding, ...]:
    readings = [read(step.text) for step in steps if step.assessment.flaw not in ("keywords", "scrambled", "gate-talk")]
    findings, small = [], is_small(required, steps)
    if cause := _answer_fault(brief, readings, read(answer), small):
        findings.append(Finding("ANSWER_UNSUPPORTED", cause, steps=(_deciding_step(steps),)))
    elif not small and not _touches_goal(brief, [*readings, read(answer)], required):
        findings.append(Finding("LOW_OVERALL_QUALITY", "off-goal"))
    if brief.constraints and not constraint_check.strip():
        findings.append(Finding("CONSTRAINT_CHECK_REQUIRED", "constraint-check"))
    elif waved := waved_through(brief, [*readings, read(answer)], read(constraint_check)):
        findings.append(Finding("CONSTRAINT_NOT_ADDRESSED", "constraint", waved))
    return tuple(findings)


def _deciding_step(steps: Sequence[Step]) -> int:
    numbers = [number for number, step in enumerate(steps, 1) if "synthesis" in step.assessment.phases]
    return numbers[-1] if numbers else len(steps)


def _answer_fault(brief: Brief, steps: Sequence[Reading], answer: Reading, small: bool) -> str | None:
    said, goal = union(step.marks for step in steps), goal_terms(brief)
    own, figures = answer.marks - goal, union(step.figures for step in steps)
    supported = amount(own & said)
    if is_gate_talk(brief, answer) and supported < thresholds.FEWEST_SUPPORTED_TERMS:
        return "answer-vacuous"
    if goal and answer.terms == goal and not answer.cues("verdict"):
        return "answer-vacuous"
    if answer.size <= thresholds.SHORT_ANSWER_WORDS and _is_apt(answer, own, said | figures, small):
        return None
    language = main_language(steps)
    # A short answer's language is hard to tell, but it is likely to be the goal's.
    if (read(brief.goal).language if answer.language == UNKNOWN else answer.language) not in (UNKNOWN, language):
        # Figures, names and borrowed words are all that survives translation.
        return None if answer.marks & said or answer.figures & figures else "answer-unrelated"
    if amount(own) < thresholds.FEWEST_SUPPORTED_TERMS or (shape.is_keyword_list(answer) and not supported):
        return "answer-vacuous"
    if supported < max(thresholds.FEWEST_SUPPORTED_TERMS, amount(own) * thresholds.ANSWER_SUPPORT):
        return "answer-unrelated"
    return None


def _is_apt(answer: Reading, own: Terms, said: Terms, small: bool) -> bool:
    """A short answer has too few words for shares, so the goal's words help it where the steps used them."""
    shared = amount((answer.marks | answer.figures) & said)
    if answer.cues("verdict") and amount(own & said) * 2 >= amount(own):
        return True
    has_code = any(sentence.has_code for sentence in answer.sentences)
    if amount(answer.generic) > amount(answer.marks | answer.figures) + bool(own & said) + has_code:
        return False
    return shared >= thresholds.FEWEST_SUPPORTED_TERMS or (
        shared > 0 and (small or amount(own & said) * 2 >= amount(own))
    )


def _touches_goal(brief: Brief, work: Sequence[Reading], required: int) -> bool:
    """Sound work may share very little with its goal, so only none at all is held against it."""
    goal = read(" ".join([brief.goal, brief.context, *brief.constraints]))
    enough = thresholds.GOAL_TERMS_TO_MISS - (required >= thresholds.STEPS_BY_RISK["high"])
    if goal.language != main_language(work) or amount(goal_terms(brief)) < enough:
        return True
    # Words are matched badly in a language without full lists, so there the work must be featureless too.
    sentences = (sentence for reading in work for sentence in reading.sentences)
    if not goal.has_list("expectation") and any(s.figures or s.names or s.cues("number") for s in sentences):
        return True
    said = union(reading.marks for reading in work)
    parts = tuple(term for term in said if len(term) >= thresholds.COMPOUND_PART_LETTERS)
    return bool(goal.marks & said) or any(_is_compound_of(word, parts) for word in goal.words)


def _is_compound_of(word: str, parts: Sequence[str]) -> bool:
    """As "gravestone" is of "stone"."""
    return any(len(word) >= len(part) + thresholds.COMPOUND_PART_LETTERS and part in word for part in parts)
