"""Judging the final answer and the constraint check against the steps."""

from collections import Counter
from collections.abc import Sequence

from scoring import shape, thresholds
from scoring.hollow import is_gate_talk
from scoring.model import Brief, Finding, Step
from scoring.reading import Reading, Terms, amount, read, union
from scoring.substance import goal_terms


def judge_answer(brief: Brief, steps: Sequence[Step], answer: str, constraint_check: str) -> tuple[Finding, ...]:
    readings = [read(step.text) for step in steps if step.assessment.flaw not in ("keywords", "scrambled", "gate-talk")]
    findings = []
    if cause := _answer_fault(brief, readings, read(answer)):
        findings.append(Finding("ANSWER_UNSUPPORTED", cause, steps=(_deciding_step(steps),)))
    if brief.constraints and not constraint_check.strip():
        findings.append(Finding("CONSTRAINT_CHECK_REQUIRED", "constraint-check"))
    elif waved := _waved_through(brief, [*readings, read(answer)], read(constraint_check)):
        findings.append(Finding("CONSTRAINT_NOT_ADDRESSED", "constraint", waved))
    return tuple(findings)


def _marks(reading: Reading) -> Terms:
    """Terms and figures. Small numbers occur in any text."""
    return reading.terms | {figure for figure in reading.figures if len(figure) > 1}


def _deciding_step(steps: Sequence[Step]) -> int:
    numbers = [number for number, step in enumerate(steps, 1) if "synthesis" in step.assessment.phases]
    return numbers[-1] if numbers else len(steps)


def _answer_fault(brief: Brief, steps: Sequence[Reading], answer: Reading) -> str | None:
    said, goal = union(map(_marks, steps)), goal_terms(brief)
    own = _marks(answer) - goal
    supported = amount(own & said)
    if is_gate_talk(brief, answer) and supported < thresholds.FEWEST_SUPPORTED_TERMS:
        return "answer-vacuous"
    if answer.size <= thresholds.SHORT_ANSWER_WORDS:
        figures = union(step.figures for step in steps)
        if supported * 2 >= amount(own) and (
            _marks(answer) & said or answer.figures & figures or answer.cues("verdict")
        ):
            return None
    if steps and _in_another_language(answer, steps):
        return None if _marks(answer) & (said | goal) else "answer-unrelated"
    if amount(own) < thresholds.FEWEST_SUPPORTED_TERMS or (shape.is_keyword_list(answer) and not supported):
        return "answer-vacuous"
    if supported < max(thresholds.FEWEST_SUPPORTED_TERMS, amount(own) * thresholds.ANSWER_SUPPORT):
        return "answer-unrelated"
    return None


def _in_another_language(text: Reading, steps: Sequence[Reading]) -> bool:
    languages = Counter(step.language for step in steps)
    return text.language != "und" and text.language not in languages and languages.most_common(1)[0][0] != "und"


def _waved_through(brief: Brief, work: Sequence[Reading], check: Reading) -> str | None:
    """The first constraint that nothing specific is said about."""
    if not brief.constraints:
        return None
    said = union(map(_marks, work))
    stated = union(_marks(read(constraint)) for constraint in brief.constraints)
    evidence = (_marks(check) - stated) & said
    if amount(evidence) < 1 and not _in_another_language(check, work):
        return brief.constraints[0]
    clauses = [sentence.terms | sentence.figures for sentence in check.sentences]
    subjects = [_marks(read(constraint)) for constraint in brief.constraints]
    spare = sum(bool(clause & evidence) and not clause & stated for clause in clauses)
    for constraint, subject in zip(brief.constraints, subjects, strict=True):
        if not subject or _in_another_language(read(constraint), [check]):
            continue
        named = [place for place, clause in enumerate(clauses) if clause & subject]
        if any(union(clauses[place : place + 2]) - stated for place in named):
            continue
        if amount(subject & said) * 2 >= amount(subject):
            continue
        if not spare:
            return constraint
        spare -= 1
    return None
