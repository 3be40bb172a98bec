"""Whether the work is about the goal at all."""

from collections.abc import Sequence

from scoring import thresholds
from scoring.cycle.depth import is_demanding
from scoring.model import Brief
from scoring.text.lexicon import ENGLISH
from scoring.text.reading import Reading, Terms, amount, main_language, read, union


def misses_goal(brief: Brief, work: Sequence[Reading]) -> bool:
    """Sound work may share very little with its goal, so only next to nothing is held against it."""
    goal = read(f"{brief.goal}\n{brief.context}")
    if goal.language != main_language(work) or amount(goal.marks | goal.generic) < thresholds.GOAL_WORDS_TO_MISS:
        return False
    # Long work meets a word of any goal by chance.
    words, mentions = thresholds.MENTIONS_IN_LONG_WORK
    if _size(work) >= words and _is_specific(goal):
        return sum(len(_roots(goal.marks) & _roots(reading.marks)) for reading in work) < mentions
    said = union(reading.marks for reading in work)
    # A goal's opening verb is common to many tasks, so it counts only as a term, and by its very stem.
    verb = read(goal.words[0])
    if goal.marks & said or _roots(goal.marks - verb.terms) & _roots(said):
        return False
    # One everyday word, said once, may be there by chance.
    if sum(len((goal.generic - verb.generic) & reading.generic) for reading in work) > 1:
        return False
    parts = tuple(term for term in said if len(term) >= thresholds.COMPOUND_PART_LETTERS)
    return not any(_is_compound_of(word, parts) for word in goal.words)


def is_off_goal(brief: Brief, work: Sequence[Reading], required: int) -> bool:
    """Sure enough to block on. Short notes often take their goal as read, so it depends on what is at risk."""
    is_english = main_language(work) == ENGLISH  # other languages' words are matched less well
    is_long = _size(work) >= thresholds.WORDS_THAT_TOUCH_A_GOAL[not is_english]
    is_risky = required >= thresholds.STEPS_BY_RISK["medium"] and _is_specific(read(brief.goal))
    return (is_long or is_risky or is_demanding(required)) and misses_goal(brief, work)


def _size(work: Sequence[Reading]) -> float:
    return sum(reading.size for reading in work)


def _is_specific(goal: Reading) -> bool:
    return goal.language == ENGLISH and amount(goal.marks) >= thresholds.TERMS_OF_A_SPECIFIC_GOAL


def _roots(terms: Terms) -> set[str]:
    """So that "corroded" meets "corrosion"."""
    return {term[: thresholds.ROOT_LETTERS] for term in terms}


def _is_compound_of(word: str, parts: Sequence[str]) -> bool:
    """As "gravestone" is of "stone"."""
    return any(len(word) >= len(part) + thresholds.COMPOUND_PART_LETTERS and part in word for part in parts)
