"""Every reason for which the gate blocks. Listings use the wording, so this imports nothing that is slow."""

from typing import Literal, NamedTuple

Condition = Literal["phases", "depth", "blockers", "evidence", "answer"]


class Reason(NamedTuple):
    condition: Condition  # the one of the machine's that it fails
    wording: str  # for a person
    prompts: dict[str, str]  # for the agent, by a finding's cause; prompts.py fills in the braces


_PHASE = {
    "phase-missing": 'Call action="step" with thoughtType="{subject}": {ask}.',
    "phase-unlabelled": "Several steps only reassure or claim, so no unlabelled one stands for {subject}. Call "
    'action="step" with thoughtType="{subject}": {ask}.',
    "phase-hollow": 'Step {last} {fault}. Call action="step" with thoughtType="{subject}": {ask}.',
}
_TOO_FEW = {
    "too-few": 'Call action="step" with {needs} more step(s) that each add a new fact, risk or check about this task.'
    "{uncounted}"
}
_MEASURE = (
    'Call action="step" with thoughtType="verification" and outcome="passed" or "failed": say what you measured or '
    "ran, and the figure that it gave."
)
_UNRUNNABLE = {
    "check-unrunnable": 'Check "{subject}" is required, but {detail}. Then call action="step" with check="{subject}".'
}

REASONS: dict[str, Reason] = {
    "MISSING_PHASE_DECOMPOSE": Reason("phases", "no decompose step", _PHASE),
    "MISSING_PHASE_ALTERNATIVE": Reason("phases", "no alternative step", _PHASE),
    "MISSING_PHASE_CRITIQUE": Reason("phases", "no critique step", _PHASE),
    "MISSING_PHASE_SYNTHESIS": Reason("phases", "no synthesis step", _PHASE),
    "MISSING_PHASE_VERIFICATION": Reason("phases", "no verification step", _PHASE),
    "LOW_CRITIQUE_DEPTH": Reason("phases", "the critique names no real risk", _PHASE),
    "LOW_VERIFICATION_DEPTH": Reason("phases", "the verification names no real check", _PHASE),
    "BELOW_REQUIRED_THOUGHTS": Reason(
        "depth",
        "too few steps counted",
        {
            **_TOO_FEW,
            "renewal": 'Call action="step" with thoughtType="revision": say what changed since the approval that this '
            "cycle renews, and why its reasoning still holds.",
        },
    ),
    "TOO_MANY_SHORT_THOUGHTS": Reason("depth", "several steps are too short to count", _TOO_FEW),
    "LOW_DIVERSITY": Reason(
        "depth",
        "several steps repeat each other",
        {
            **_TOO_FEW,
            "circling": f"The steps circle one idea. Try to prove it wrong. {_MEASURE}",
        },
    ),
    "LOW_OVERALL_QUALITY": Reason(
        "depth",
        "the steps do not reason about the goal",
        {
            "description": 'The steps describe but do not reason. Call action="step" with {needs} more step(s) that '
            "say what follows from these facts, with words such as because, if, would or must.",
            "only-plans": f"The steps say what you will look into, not what you found. Look first. {_MEASURE}",
            "generalities": f"The steps stay general, and do not say what is so here. {_MEASURE}",
            "off-goal": 'The steps never touch the goal. Call action="step" with thoughtType="synthesis": say what '
            'they mean for "{goal}", naming its things in its own words.',
        },
    ),
    "UNRESOLVED_BLOCKER": Reason(
        "blockers",
        "a problem or a failed check was not settled",
        {
            "blocker": 'Step {first} marks an open problem. Call action="step" with resolves=[{steps}] and say how it '
            "is settled, or with question if only the user can settle it.",
            "failure": 'Step {first} reports a failure that nothing answers. Call action="step" with '
            'thoughtType="revision", resolves=[{steps}]: say what you change, or why the failure does not matter. '
            'Give a check that went as you meant it to outcome="passed".',
            "optional-check-failed": 'Check "{subject}" failed. Fix it and call action="step" with check="{subject}", '
            'or call action="step" with thoughtType="revision": name the check, and say why its failure does not '
            "matter.",
        },
    ),
    "CHECK_REQUIRED": Reason(
        "evidence",
        "a required check has not run",
        {
            "check-required": 'Call action="step" with check="{subject}" once the files are as they will stay: the '
            "policy requires it, and the server runs it.",
            "check-running": 'Check "{subject}" is still running. Call action="status" to collect it.',
            **_UNRUNNABLE,
        },
    ),
    "CHECK_FAILED": Reason(
        "evidence",
        "a required check failed",
        {
            "check-failed": 'Check "{subject}" failed ({detail}). Fix the cause, then call action="step" with '
            'check="{subject}".',
            **_UNRUNNABLE,
        },
    ),
    "CHECK_STALE": Reason(
        "evidence",
        "files changed after a required check passed",
        {
            "check-stale": 'Changed since check "{subject}" passed: {detail}. Call action="step" with '
            'check="{subject}" again.',
            "check-disturbed": 'Changed while check "{subject}" ran: {detail}. Call action="step" with '
            'check="{subject}" again; if the check itself writes them, have git ignore them.',
            "check-littered": 'Another check wrote {detail} after check "{subject}" passed. Have git ignore that, '
            'then call action="step" with check="{subject}" again.',
            **_UNRUNNABLE,
        },
    ),
    "CHECK_WEAKENED": Reason(
        "evidence",
        "a check passes only because its tests were changed",
        {
            "check-weakened": 'Check "{subject}" had failed, and passes after {detail}. Undo that, fix the code and '
            'call action="step" with check="{subject}". Or, if the test was wrong, call action="step" with '
            'thoughtType="revision": name it and say why; the user will be told.'
        },
    ),
    "RUN_FAILED": Reason(
        "evidence",
        "the last test run failed or ran no test",
        {
            "run-failed": "Your last test run, `{subject}`, {detail}. Fix that and run it again. Or, if it does not "
            'bear on this change, call action="step" with thoughtType="revision": name the test and say why.'
        },
    ),
    "CLAIM_NOT_SEEN": Reason(
        "evidence",
        "a step says that tests passed, and no such run was seen on these files",
        {
            "claim-not-seen": "In {subject} you say that tests passed, but {detail}. Run them now. Or, if that is yet "
            'to be done, say so in action="step" with outcome="planned".'
        },
    ),
    "STAKES_NOT_ADDRESSED": Reason(
        "evidence",
        "the answer does not face what its commands would destroy",
        {
            "stakes": 'At stake: {detail} Save that first, or call action="finalize" with an answer that names what '
            "is lost ({subject}) and says why that is right."
        },
    ),
    "REVIEW_OBJECTION": Reason(
        "evidence",
        "the reviewer objects",
        {
            "review-objection": 'A reviewer, whose words are an opinion, objects to "{subject}": {detail}. Call '
            'action="step" with thoughtType="revision": say what you change or why it is mistaken. Then finalize.',
            "review-disputed": 'The policy requires a review, and the reviewer still objects to "{subject}": {detail}. '
            'Change the plan, or call action="step" with question to ask the user, who can waive this.',
        },
    ),
    "REVIEW_REQUIRED": Reason(
        "evidence",
        "a required review has not been had",
        {
            "review-running": 'The review is still running. Call action="finalize" again with the same answer.',
            "review-unavailable": "The policy requires a review, and none was had: {detail}. Tell the user, or call "
            'action="finalize" to try again.',
            "no-reviewer": "The policy requires a review, and the user has set no reviewer. Ask them to set one (see "
            '`think-cycle doctor`) and restart the server, then call action="finalize".',
        },
    ),
    "ANSWER_UNSUPPORTED": Reason(
        "answer",
        "the answer does not follow from the steps",
        {
            "answer-vacuous": 'Call action="finalize" with a finalAnswer that says what to do or what you found, with '
            "the names and figures of step {last}.",
            "answer-unrelated": 'The answer does not follow from the steps. Call action="finalize" with the '
            "conclusion they reached, in their words (see step {last}), or first reason your way to this answer with "
            'action="step".',
            "answer-rejected": 'The answer takes an option that the steps turned down. Call action="finalize" with '
            "what step {last} chose, in its words, or first say why you changed your mind with "
            'action="step", thoughtType="revision".',
        },
    ),
    "CONSTRAINT_CHECK_REQUIRED": Reason(
        "answer",
        "the answer came without a constraint check",
        {
            "constraint-check": 'Call action="finalize" again with constraintCheck: for each of {constraints}, say '
            "what meets it."
        },
    ),
    "CONSTRAINT_NOT_ADDRESSED": Reason(
        "answer",
        "the constraint check leaves out a constraint",
        {
            "constraint": 'Call action="finalize" with a constraintCheck that names {subjects}, and for each the '
            'measure or figure in your plan that meets it. If there is none, first add it with action="step".'
        },
    ),
    "MAX_LOOPS_REACHED": Reason(
        "depth",
        "the step budget is spent",
        {
            "exhausted": "The step budget is spent and nothing was approved. Tell the user so, or call "
            'action="start" afresh.'
        },
    ),
    "ABANDONED": Reason(
        "answer",
        "abandoned",
        {
            "abandoned": "This cycle was abandoned and nothing was approved. Tell the user so, or call "
            'action="start" afresh.'
        },
    ),
    "IMPORTED": Reason(
        "evidence",
        "imported",
        {"imported": 'This cycle is imported history and approves nothing. Call action="start" for an approval.'},
    ),
}


def prompt_of(code: str, cause: str) -> str:
    """A stored finding may have a cause that the scorer no longer gives. It gets its code's first prompt."""
    prompts = REASONS[code].prompts
    return prompts.get(cause) or next(iter(prompts.values()))


def condition_of(code: str) -> Condition:
    """A code that only another server or release knows blocks too."""
    return REASONS[code].condition if code in REASONS else "blockers"


def wording_of(code: str) -> str:
    return REASONS[code].wording if code in REASONS else code.lower().replace("_", " ")
