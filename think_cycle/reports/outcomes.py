"""The words for how a session stands. Only an approval may look like one."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

Tone = Literal["good", "caution", "bad", "open", "neutral"]


class Outcome(NamedTuple):
    key: str
    label: str
    tone: Tone
    meaning: str

    @property
    def approved(self) -> bool:
        return self.key in ("observed", "claimed")


_ALL = (
    Outcome("observed", "Approved, observed", "good", "The gate passed, with checks that the server ran itself."),
    Outcome("claimed", "Approved, claimed", "caution", "The gate passed, but verification rests on the agent's word."),
    Outcome("open", "In progress", "open", "Nothing is approved yet."),
    Outcome("ready", "Ready to finalize", "open", "The steps would pass, but nothing is approved yet."),
    Outcome("blocked", "Blocked", "bad", "The gate refused the last answer. Nothing is approved."),
    Outcome("exhausted", "Not approved, out of steps", "bad", "The step budget was spent before the gate passed."),
    Outcome("abandoned", "Not approved, abandoned", "neutral", "It was given up before anything was approved."),
    Outcome("imported", "Imported verdict", "neutral", "It was judged elsewhere, and approves nothing here."),
    Outcome("ungated", "Finished, ungated", "neutral", "A chain of thoughts passes no gate, so this is no approval."),
    Outcome("thinking", "Open, ungated", "neutral", "A chain of thoughts with no conclusion yet. It passes no gate."),
)
OUTCOMES = {outcome.key: outcome for outcome in _ALL}

_REASONS = {
    "BELOW_REQUIRED_THOUGHTS": "too few steps counted",
    "TOO_MANY_SHORT_THOUGHTS": "several steps are too short to count",
    "LOW_DIVERSITY": "several steps repeat each other",
    "LOW_OVERALL_QUALITY": "the steps do not reason about the goal",
    "LOW_CRITIQUE_DEPTH": "the critique names no real risk",
    "LOW_VERIFICATION_DEPTH": "the verification names no real check",
    "UNRESOLVED_BLOCKER": "a problem or a failed check was not settled",
    "ANSWER_UNSUPPORTED": "the answer does not follow from the steps",
    "CONSTRAINT_CHECK_REQUIRED": "the answer came without a constraint check",
    "CONSTRAINT_NOT_ADDRESSED": "the constraint check leaves out a constraint",
    "CHECK_REQUIRED": "a required check has not run",
    "CHECK_FAILED": "a required check failed",
    "CHECK_STALE": "files changed after a required check passed",
    "MAX_LOOPS_REACHED": "the step budget is spent",
}


def outcome_of(kind: str, state: str, imported: bool, verification: str | None) -> Outcome:
    if state in ("abandoned", "exhausted"):
        return OUTCOMES[state]
    if kind != "cycle":
        return OUTCOMES["ungated" if state == "completed" else "thinking"]
    if state == "completed":
        return OUTCOMES["imported" if imported else "observed" if verification == "observed" else "claimed"]
    return OUTCOMES[state if state in ("ready", "blocked") else "open"]


def outcome_of_head(head: Mapping[str, Any]) -> Outcome:
    return outcome_of(head["kind"], head["state"], bool(head.get("imported")), head.get("verification"))


def reason(code: str) -> str:
    """A reason code in plain words."""
    if code.startswith("MISSING_PHASE_"):
        return f"no {code.removeprefix('MISSING_PHASE_').lower()} step"
    return _REASONS.get(code, code.lower().replace("_", " "))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
