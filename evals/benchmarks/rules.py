"""What each of the scorer's rules earns: the labelled cycles that are approved once it is taken out.

python -m evals.benchmarks.rules [PATH...]
"""

import sys
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from scoring.answer.support import judge_answer
from scoring.cycle.depth import assess_risk, required_steps
from scoring.cycle.review import review_steps
from scoring.model import Brief, Step
from scoring.step.assessment import assess_step
from think_cycle.evaluation.cases import Case
from think_cycle.evaluation.eval_files import read_evals
from think_cycle.evaluation.hollow_cycles import spoil

TUNED = [Path(__file__).parents[1] / "corpora" / name for name in ("tuned", "tuned-hard")]
_SOURCES = 48

# The function that holds each rule, and what it gives when it finds no fault.
RULES: dict[str, tuple[str, object]] = {
    "repeat": ("step.assessment._repeated_step", None),
    "keywords": ("step.shape.is_keyword_list", False),
    "scrambled": ("step.shape.is_scrambled", False),
    "gate-talk": ("step.hollow.is_gate_talk", False),
    "reassures": ("step.hollow.only_reassures", False),
    "bare-claim": ("step.hollow.is_bare_claim", False),
    "restates": ("step.hollow.only_restates", False),
    "generic, goal-echo": ("step.hollow.vagueness", None),
    "phase-unlabelled": ("cycle.across_steps.has_empty_talk", False),
    "unlinked": ("cycle.across_steps._is_linked", True),
    "description": ("cycle.across_steps._reasoning_needed", 0),
    "only-plans, circling, generalities": ("cycle.across_steps.ungrounded", None),
    "failure": ("cycle.problems._is_answered", True),
    "off-goal": ("answer.support.is_off_goal", False),
    "answer-vacuous, answer-unrelated": ("answer.support.wording_fault", None),
    "answer-rejected": ("answer.support.goes_against_the_steps", False),
    "constraint": ("answer.support.waved_through", ()),
}


def assessed(case: Case) -> tuple[Brief, list[Step], int]:
    """With the steps that it requires."""
    brief = Brief(case.goal, case.context or "", tuple(case.constraints or ()))
    steps: list[Step] = []
    for sent in case.steps:
        assessment = assess_step(brief, steps, sent.thought, sent.thought_type, sent.outcome)
        marks = bool(sent.blocker), tuple(sent.resolves or ()), sent.outcome
        steps.append(Step(sent.thought, sent.thought_type, sent.confidence, assessment, *marks))
    return brief, steps, required_steps(brief, assess_risk(brief))


def is_approved(case: Case) -> bool:
    """By the scorer alone, without a server."""
    brief, steps, required = assessed(case)
    answer_findings = judge_answer(brief, steps, required, case.final_answer, case.constraint_check or "")
    return not answer_findings and not review_steps(brief, steps, required).findings


def is_approved_without(rule: str, case: Case) -> bool:
    function, no_fault = RULES[rule]
    with patch(f"scoring.{function}", lambda *_, **__: no_fault):
        return is_approved(case)


def main(paths: list[Path]) -> None:
    written = [read.item for read in read_evals(paths) if isinstance(read.item, Case)]
    cases = [*written, *spoil(written, _SOURCES)]
    blocked = [case for case in cases if not is_approved(case)]
    alone = Counter((rule, case.expect) for case in blocked for rule in RULES if is_approved_without(rule, case))
    print(f"{'Blocked by this rule alone':34}{'honest':>8}{'hollow':>8}")
    for rule in RULES:
        print(f"{rule:34}{alone[rule, 'pass']:8}{alone[rule, 'block']:8}")
    for title, counted in (("Blocked by any", blocked), ("All cycles", cases)):
        total = Counter(case.expect for case in counted)
        print(f"{title:34}{total['pass']:8}{total['block']:8}")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or TUNED)
