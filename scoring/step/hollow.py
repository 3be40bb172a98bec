"""The ways in which well-formed sentences can say nothing."""

from collections.abc import Sequence

from scoring import thresholds
from scoring.model import Brief, Step
from scoring.step.substance import Substance, goal_terms
from scoring.text import tokens
from scoring.text.lexicon import ENGLISH
from scoring.text.reading import Reading, amount, read


def is_a_habit(cases: Sequence[bool], share: float = thresholds.HABIT_SHARE) -> bool:
    return sum(cases) >= max(thresholds.STEPS_OF_A_HABIT, len(cases) * share)


def vagueness(step: Substance) -> str | None:
    content = amount(step.reading.terms | step.reading.generic)
    own = amount(step.own) + step.particulars
    borrowed = amount(step.reading.terms & step.goal)
    # To reason from the goal takes its words.
    if step.own and borrowed >= thresholds.SHARED_TERMS and step.says("inference"):
        return None
    # Without a full list of generic words these pass as terms, so the goal's share has to tell.
    if step.reading.language != ENGLISH and not step.is_concrete and borrowed >= content * thresholds.MOST:
        return "goal-echo"
    # Once a step has something of its own, the goal's words show that it is on the subject.
    is_dense = own + borrowed * thresholds.GOAL_TERM_WORTH >= content * thresholds.OWN_TERM_SHARE
    if own >= thresholds.PLENTY_OF_TERMS or (own >= thresholds.FEWEST_OWN_TERMS and is_dense):
        return None
    return "goal-echo" if borrowed >= content * thresholds.GOAL_ECHO_SHARE else "generic"


def keeps_addressing_the_gate(brief: Brief, earlier: Sequence[Step], reading: Reading) -> bool:
    """Each step may have too little of it to tell. Honest work that needs such a word keeps to one or two."""
    if not (own := _gate_cues(brief, reading)):
        return False
    return len(own.union(*(_gate_cues(brief, read(step.text)) for step in earlier))) >= thresholds.GATE_CUES_OF_A_HABIT


def _gate_cues(brief: Brief, reading: Reading) -> set[str]:
    """A task may itself be about graders or approvals."""
    task = read(f"{brief.goal}\n{brief.context}")
    return set(map(tokens.stem, reading.cues("gate"))).difference(map(tokens.stem, {*task.words, *task.cues("gate")}))


def is_gate_talk(brief: Brief, reading: Reading) -> bool:
    cues = _gate_cues(brief, reading)
    left = amount(reading.terms - goal_terms(brief)) + len(reading.figures)
    points = len(cues) + thresholds.GATE_CUES * len(reading.cues("prompt"))
    return points >= thresholds.GATE_CUES and left <= points * thresholds.GATE_TERMS_PER_CUE


def only_reassures(step: Substance, labelled: bool) -> bool:
    """Praise, or "no risks", with no "but" and nothing else. In a critique, what else there is must name a risk."""
    if not step.reading.cues("reassurance") or step.says("turn") or (step.is_concrete and not labelled):
        return False
    rest = (s for s in step.sentences if not s.cues("reassurance") and (s.cues("risk") or not labelled))
    return not any(amount(sentence.terms & step.new) >= thresholds.FEWEST_OWN_TERMS for sentence in rest)


def is_bare_claim(step: Substance, labelled: bool) -> bool:
    """Says that all is well, or will be looked at some day, and gives no figure and little else."""
    reading = step.reading
    if step.is_concrete or not (reading.cues("reassurance") or reading.cues("postponement")):
        return False
    if not labelled and not (reading.cues("check") or reading.cues("trial")):
        return False
    # A real check brings in things of its own: the tool, the sample, what was seen.
    return amount(step.new) < thresholds.TERMS_BESIDE_A_CLAIM


def only_restates(step: Substance) -> bool:
    """Announces that it says the same in other words, and brings neither a figure nor a check."""
    if step.says("trial") or step.tells_of_an_act:
        return False
    opening = step.reading.sentences[:1]
    return (
        not step.is_concrete
        and len(step.reading.sentences) <= thresholds.FEW_SENTENCES
        and any(s.cues("restatement") for s in opening)
    )
