"""What a step says beyond the goal, and beyond sentences that earlier steps already had."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from scoring import thresholds
from scoring.model import Brief, Step
from scoring.text.lexicon import function_words
from scoring.text.reading import Reading, Sentence, Terms, read, union

_PAST = r"\w+[^e]ed|(?:re)?ran|sent|took|did|fed|put|left|hit"
_ACT = re.compile(rf"\W*(?:(?:then|also|so) )?(?:{_PAST})\b(?: (?P<next>[a-z]+))?")
_OWN_ACT = re.compile(rf"\b(?:i|we) (?:{_PAST}|had a)\b")


@dataclass(frozen=True)
class Substance:
    reading: Reading
    goal: Terms
    own: Terms
    new: Terms  # of its own terms, those that no earlier step has
    sentences: tuple[Sentence, ...]  # the new ones that have terms of their own

    def says(self, section: str) -> bool:
        """A cue counts only in a new sentence with something specific, so tacking on a stock one gains nothing."""
        return any(sentence.cues(section) for sentence in self.sentences)

    @property
    def is_concrete(self) -> bool:
        return self.has_quantity or self.has_code or any(sentence.figures for sentence in self.sentences)

    @property
    def has_code(self) -> bool:
        return any(sentence.has_code for sentence in self.sentences)

    @property
    def has_quantity(self) -> bool:
        """Within a sentence. A number that only trails one may have been appended."""
        return self.says("number") or any(word[0].isdigit() for s in self.sentences for word in s.words[:-1])

    @property
    def tells_of_an_act(self) -> bool:
        """English notes often leave out the "I": "Swapped the cable: no noise"."""
        return any(map(_is_an_act, self.reading.sentences))

    @property
    def names_a_check(self) -> bool:
        return self.says("trial") or self.says("check")

    @property
    def particulars(self) -> int:
        """Figures and code say as much as terms do. A lone figure at the end may have been appended."""
        sentences = self.reading.sentences
        inner = {word for sentence in sentences for word in sentence.words[:-1] if word[0].isdigit()}
        figures = max(len(inner), len(self.reading.figures) - 1) if self.reading.terms or inner else 0
        return figures + sum(sentence.has_code for sentence in self.sentences)


def _is_an_act(sentence: Sentence) -> bool:
    """In a full sentence, a participle before a noun is an adjective: "Controlled experiments show..."."""
    if _OWN_ACT.search(sentence.text):
        return True
    act = _ACT.match(sentence.text)
    if not act or not act["next"] or len(sentence.words) <= thresholds.TERSE_WORDS:
        return act is not None
    return act["next"] in function_words(sentence.language)


def goal_terms(brief: Brief) -> Terms:
    """Of its first sentence. What follows is background, whose words honest steps cannot avoid."""
    sentences = read(brief.goal).sentences
    return sentences[0].terms if sentences else frozenset()


def substance(brief: Brief, earlier: Sequence[Step], text: str) -> Substance:
    reading, goal = read(text), goal_terms(brief)
    before = [brief.goal, brief.context, *(step.text for step in earlier)]
    said = {sentence.gist for each in before for sentence in read(each).sentences}
    kept = tuple(s for s in reading.sentences if s.gist not in said and (s.marks - goal or (s.terms and s.figures)))
    own = union(sentence.terms for sentence in kept) - goal
    return Substance(reading, goal, own, own - union(read(step.text).terms for step in earlier), kept)
