"""Whether an answer is made of the work's words, or says nothing, or speaks of something else."""

from collections.abc import Sequence
from dataclasses import dataclass

from scoring import thresholds
from scoring.model import Brief
from scoring.step.hollow import is_gate_talk
from scoring.step.substance import goal_terms
from scoring.text.lexicon import UNKNOWN, entries
from scoring.text.reading import Reading, Terms, amount, main_language, read, union
from scoring.text.tokens import is_unspaced


@dataclass(frozen=True)
class _Words:
    """An answer's, by where they come from."""

    has_verdict: bool  # it opens with one, such as "No" or "Approved"
    has_their_figure: bool  # one that a step has
    marks: Terms
    of_the_steps: Terms
    of_the_goal: Terms
    new_plain: Terms  # generic words that neither has


def wording_fault(brief: Brief, steps: Sequence[Reading], answer: Reading) -> str | None:
    asked, language = read(f"{brief.goal}\n{brief.context}"), main_language(steps)
    words = _by_origin(answer, asked, steps)
    is_echo = answer.terms and answer.terms == goal_terms(brief) and not words.has_verdict
    if is_echo or (is_gate_talk(brief, answer) and amount(words.of_the_steps - asked.marks) < thresholds.SHARED_TERMS):
        return "answer-vacuous"
    # A short answer's language is hard to tell, but it is likely to be the goal's.
    if (asked.language if answer.language == UNKNOWN else answer.language) not in (UNKNOWN, language):
        return None if _survives_translation(answer, words) else "answer-unrelated"
    if not (words.marks or words.of_the_goal or _is_pointed(answer, words)):
        return "answer-vacuous"
    return None if _is_drawn_from(steps, asked, answer, words) else "answer-unrelated"


def _by_origin(answer: Reading, asked: Reading, steps: Sequence[Reading]) -> _Words:
    opening = answer.words[: thresholds.WORDS_TO_A_VERDICT]
    language = main_language(steps) if answer.language == UNKNOWN else answer.language
    verdict = entries(language, "verdict").found_in(" ".join(opening), opening)
    idle = read(" ".join(answer.cues("number") | verdict))  # any two texts may share a "six"
    marks, plain = answer.marks - (idle.marks - asked.marks), answer.generic - idle.generic
    return _Words(
        has_verdict=bool(verdict),
        has_their_figure=any(answer.figures & step.figures for step in steps),
        marks=marks,
        of_the_steps=marks & union(step.marks for step in steps),
        of_the_goal=(marks & asked.marks) | (plain & asked.generic),
        new_plain=plain - asked.generic - union(step.generic for step in steps),
    )


def _survives_translation(answer: Reading, words: _Words) -> bool:
    """Little but figures and code does. Without a figure, the goal's words may vouch for the answer."""
    if words.has_their_figure or (words.has_verdict and not words.marks):
        return True
    shared = words.of_the_steps | (words.of_the_goal & words.marks)
    if words.marks - answer.terms:
        return bool(words.of_the_steps) and amount(shared) >= thresholds.SHARED_TERMS
    return bool(shared)


def _is_pointed(answer: Reading, words: _Words) -> bool:
    return words.has_verdict or words.has_their_figure or any(sentence.has_code for sentence in answer.sentences)


def _is_drawn_from(steps: Sequence[Reading], asked: Reading, answer: Reading, words: _Words) -> bool:
    """An answer may bring in a few words of its own, and more for each that it takes from the work."""
    taken = words.of_the_steps - asked.marks
    # The goal's words tie it to the steps only if the steps have some too, or it is a terse reply.
    is_on_goal = answer.size <= thresholds.WORDS_OF_A_REMARK or any(asked.marks & step.marks for step in steps)
    of_the_goal = words.of_the_goal if is_on_goal or taken else frozenset()
    # Notes have few words for an answer to take.
    are_notes = sum(step.size for step in steps) <= len(steps) * thresholds.WORDS_OF_A_NOTE
    if not (taken or of_the_goal or are_notes or _is_pointed(answer, words)):
        return False
    new = amount(words.marks - words.of_the_steps - of_the_goal) + min(len(words.new_plain), thresholds.NEW_WORDS)
    # Without spaces, known words in a new order make new pieces.
    if any(map(is_unspaced, answer.words)):
        new *= thresholds.NEW_PIECE_WORTH
    ties = amount(taken) + is_on_goal * min(amount(of_the_goal), 1 + bool(taken))
    if ties and amount(union(step.marks for step in steps)) >= thresholds.TERMS_THAT_MEET_BY_CHANCE:
        ties -= 1
    return new <= thresholds.NEW_WORDS + words.has_verdict + ties * thresholds.NEW_WORDS_PER_TIE
