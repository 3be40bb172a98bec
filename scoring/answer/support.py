"""Judging the final answer and the constraint check against the steps."""

from collections.abc import Sequence

from scoring.answer.choice import goes_against_the_steps
from scoring.answer.constraints import waved_through
from scoring.answer.wording import wording_fault
from scoring.cycle.relevance import is_off_goal
from scoring.model import Brief, Finding, Step
from scoring.text.reading import read


def judge_answer(
    brief: Brief, steps: Sequence[Step], required: int, answer: str, constraint_check: str
) -> tuple[Finding, ...]:
    readings = [read(step.text) for step in steps if step.assessment.flaw not in ("keywords", "scrambled", "gate-talk")]
    findings = []
    if cause := wording_fault(brief, readings, read(answer)):
        findings.append(Finding("ANSWER_UNSUPPORTED", cause, steps=(_deciding_step(steps),)))
    elif goes_against_the_steps(brief, steps, answer):
        findings.append(Finding("ANSWER_UNSUPPORTED", "answer-rejected", steps=(_deciding_step(steps),)))
    elif is_off_goal(brief, [*readings, read(answer), read(constraint_check)], required):
        findings.append(Finding("LOW_OVERALL_QUALITY", "off-goal", needs=1))
    if brief.constraints and not constraint_check.strip():
        findings.append(Finding("CONSTRAINT_CHECK_REQUIRED", "constraint-check"))
    else:
        waved = waved_through(brief, [*readings, read(answer)], read(constraint_check))
        findings += [Finding("CONSTRAINT_NOT_ADDRESSED", "constraint", constraint) for constraint in waved]
    return tuple(findings)


def _deciding_step(steps: Sequence[Step]) -> int:
    numbers = [number for number, step in enumerate(steps, 1) if "synthesis" in step.assessment.phases]
    return numbers[-1] if numbers else len(steps)
