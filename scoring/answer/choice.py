"""An answer that does the very thing that the steps turned down."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from scoring import thresholds
from scoring.model import Brief, Step
from scoring.text.lexicon import ENGLISH, UNKNOWN
from scoring.text.reading import Reading, Sentence, Terms, read, union

_CLAUSE_BREAK = re.compile(r"[,:(]\s|\b(?:but|so|since|because|which)\b")
_HOLDS = ("staying", "prohibition")
_OPTION_BREAK = re.compile(r"\b(?:or|and|whereas|while)\b")


def goes_against_the_steps(brief: Brief, steps: Sequence[Step], answer: str) -> bool:
    reading = read(answer)
    if reading.language not in (ENGLISH, UNKNOWN) or not reading.sentences:
        return False
    return _goes_ahead(brief, steps, reading) or _takes_rejected_option(brief, steps, reading)


def _goes_ahead(brief: Brief, steps: Sequence[Step], answer: Reading) -> bool:
    """The last decision forbids the task's action, or leaves things as they are, and the answer orders it outright."""
    decisions = [step for step in steps if step.label in ("synthesis", "revision", None)]
    if not decisions or any(map(answer.cues, ("holding", *_HOLDS))):
        return False
    goal = read(brief.goal)
    clauses = [clause for sentence in read(decisions[-1].text).sentences for clause in sentence.cut(_CLAUSE_BREAK)]
    ordered = _openings(answer.sentences) - _openings(each for each in clauses if not any(map(each.cues, _HOLDS)))
    # Where the goal is to act, "recent rows must stay" only limits the action.
    is_open = bool(goal.cues("question")) or brief.goal.rstrip().endswith("?")
    if is_open and any(clause.cues("staying") for clause in clauses):
        return bool(ordered & _content(goal.words))
    bans = (each for each in clauses if each.cues("prohibition") and (is_open or not each.before("prohibition").terms))
    return any(ordered & _content(ban.words[len(ban.before("prohibition").words) :]) for ban in bans)


def _openings(sentences: Iterable[Sentence]) -> Terms:
    """In an order, the first word is the verb."""
    return _content(word for sentence in sentences for word in sentence.before("negation").words[:1])


def _content(words: Iterable[str]) -> Terms:
    reading = read(" ".join(words))
    return reading.terms | reading.generic


def _takes_rejected_option(brief: Brief, steps: Sequence[Step], reading: Reading) -> bool:
    """Its opening has the words of an option that was criticised and not chosen, and lacks those of the decision."""

    def sentences(*labels: str) -> list[Sentence]:
        return [sentence for step in steps if step.label in labels for sentence in read(step.text).sentences]

    goal = read(brief.goal).terms
    options = _options(sentences("alternative"), goal)
    decisions = [_affirmed(read(step.text).sentences) - goal for step in steps if step.label == "synthesis"]
    decided = union(decisions) | _affirmed(sentences("revision"))
    chosen = union(options) & union(decisions)
    # A word or two in a long step may be there by chance.
    is_clear = any(chosen & each and len(chosen & each) >= len(each) * thresholds.DECISION_SHARE for each in decisions)
    kept = _affirmed(reading.sentences) & decided - goal
    if not is_clear or kept & chosen:
        return False
    criticised = union(sentence.terms for sentence in sentences("critique", "verification"))
    opening = _affirmed(reading.sentences[0].cut(_CLAUSE_BREAK)[:1])
    return any(len(option & opening) > len(kept) for option in options if option & criticised and not option & decided)


def _options(alternatives: Sequence[Sentence], goal: Terms) -> list[Terms]:
    """Each by the terms that tell it from the others."""
    options = [option.terms - goal for sentence in alternatives for option in sentence.cut(_OPTION_BREAK)]
    uses = Counter(term for option in options for term in option)
    return [frozenset(term for term in option if uses[term] == 1) for option in options]


def _affirmed(sentences: Iterable[Sentence]) -> Terms:
    """Without what is only ruled out, as the queue is in "a queue is not worth it" and "a table, not a queue"."""
    clauses = (clause for sentence in sentences for clause in sentence.cut(_CLAUSE_BREAK))
    return union(clause.before("refusal").terms for clause in clauses if not clause.cues("negation"))
