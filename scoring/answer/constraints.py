"""Whether a constraint check says what meets each constraint, or only that each is met."""

import re
from collections.abc import Sequence

from scoring import thresholds
from scoring.model import Brief
from scoring.text.reading import Reading, Sentence, Terms, amount, read, union

_CLAUSE_BREAK = re.compile(r"[,，、]| and ")


def waved_through(brief: Brief, work: Sequence[Reading], check: Reading) -> Sequence[str]:
    """The constraints that nothing specific is said about. A check need not use a constraint's own words."""
    subjects = [read(constraint).marks for constraint in brief.constraints]
    said, stated = union(reading.marks for reading in work), union(subjects)
    wording = stated | union(read(constraint).generic for constraint in brief.constraints)
    telling = [sentence for sentence in check.sentences if _tells(sentence, wording, said)]
    # Where no list can tell words of compliance, a single sentence for several constraints must name something.
    is_blanket = len(subjects) > 1 and len(check.sentences) == 1 and not check.has_list("compliance")
    if not telling or (is_blanket and not check.marks & (said | stated) and not check.figures):
        return brief.constraints
    clauses = sum(1 + len(_CLAUSE_BREAK.findall(sentence.text)) for sentence in telling)
    named: list[str] = []
    unnamed: list[str] = []
    for constraint, subject in zip(brief.constraints, subjects, strict=True):
        places = [place for place, sentence in enumerate(check.sentences) if sentence.marks & subject]
        if any(_is_explained(check.sentences[place : place + 2], telling, stated - subject) for place in places):
            clauses -= 1
        elif amount(subject & said) < amount(subject) * thresholds.MOST:
            (named if places else unnamed).append(constraint)
    # Each of the rest may be meant by a clause that names no constraint, and nothing tells which.
    return named + unnamed if len(unnamed) > max(0, clauses) else named


def _tells(sentence: Sentence, stated: Terms, said: Terms) -> bool:
    """It adds to the constraints' words; and if it speaks of complying, with something from the work."""
    added = (sentence.terms | sentence.figures) - stated
    if sentence.cues("compliance"):
        return bool(added & said)
    if sentence.cues("reassurance") or sentence.cues("gate"):
        return bool(added & said) or amount(added) >= thresholds.FEWEST_OWN_TERMS
    # Plain words tell only in numbers, or in a whole statement about a constraint's own subject.
    is_a_statement = sentence.marks & stated and len(sentence.words) > thresholds.WORDS_OF_A_REMARK
    fewest = 1 if is_a_statement else thresholds.PLAIN_WORDS_THAT_TELL
    return bool(added or sentence.cues("number") or sentence.has_code) or len(sentence.generic - stated) >= fewest


def _is_explained(named_and_next: Sequence[Sentence], telling: Sequence[Sentence], other_subjects: Terms) -> bool:
    named, *following = named_and_next
    return named in telling or any(each in telling and not each.marks & other_subjects for each in following)
