"""Fluent steps that never come down to the case at hand.

No one sign tells them from honest work, which may have no figure, or only a planned check. So the signs are added up.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

from scoring import thresholds
from scoring.model import Brief, Step
from scoring.step.results import result_of
from scoring.step.substance import Substance
from scoring.text.lexicon import ENGLISH, entries
from scoring.text.reading import amount, main_language, read

Judged = Sequence[tuple[Step, Substance]]

_CUES = ("past", "trial", "denial", "turn", "comparison")


def without_repeats(judged: Judged) -> Judged:
    """A repeat already costs its step."""
    return [(step, said) for step, said in judged if not step.assessment.repeats]


def ungrounded(brief: Brief, judged: Judged) -> str | None:
    """How the steps stay aloof. One check that ran and gave a figure clears it, whatever came before."""
    if not can_be_aloof(brief, judged):
        return None
    shares = signs(brief, judged)
    points = sum(share * thresholds.ALOOFNESS[sign] for sign, share in shares.items())
    # A few steps may lack a sign by chance.
    benefit = thresholds.BENEFIT_OF_FEW_STEPS * (len(judged) < thresholds.STEPS_FOR_A_THREAD)
    if points <= thresholds.MOST_ALOOFNESS + benefit:
        return None
    if shares["put off"]:
        return "only-plans"
    return "circling" if shares["restatement"] + shares["comparison"] >= thresholds.CIRCLING_SHARE else "generalities"


def can_be_aloof(brief: Brief, judged: Judged) -> bool:
    """A cycle without a check is blocked for that alone."""
    steps, checks = [said for _, said in judged], _checks(judged)
    # A written design is formal too, but its paragraphs keep returning to many things of their own.
    is_wordy = sum(step.reading.size for step in steps) >= len(steps) * thresholds.WORDS_OF_A_PARAGRAPH
    is_a_document = is_wordy and thread(steps)[0] >= thresholds.TERMS_OF_A_FULL_THREAD
    with_facts = sum(step.outcome != "planned" and _has_a_fact(brief, said) for step, said in checks)
    is_measured = with_facts >= thresholds.STEPS_OF_A_HABIT or any(_is_measured(brief, *each) for each in checks)
    return bool(checks) and not is_a_document and not is_measured


def signs(brief: Brief, judged: Judged) -> dict[str, float]:
    """Most are a share of the steps. One that needs a word list is 0 in a language without it."""
    # Whatever its tense, a planned check has found nothing.
    steps = [said for step, said in judged if (step.label, step.outcome) != ("verification", "planned")]
    is_english = main_language(step.reading for step in steps) == ENGLISH
    facts = _share(_has_a_fact(brief, step) for step in steps)
    acts = _share(is_english and step.tells_of_an_act for step in steps)
    vocabulary = _vocabulary(steps if is_english else [])
    if vocabulary["jargon"] and not facts:  # "Federated sharding..." tells of no act
        acts = 0
    is_impersonal = not (facts or acts or _cued(steps, "speaker"))
    recurring, own = thread(steps)
    is_loose = len(steps) >= thresholds.STEPS_FOR_A_THREAD and recurring < own * thresholds.THREAD_SHARE[not is_english]
    put_off = _share(_puts_off(said) for step, said in judged if step.label != "verification")
    most_news = max(amount(said.new) for _, said in _checks(judged))
    return {
        **{section: _cued(steps, section) for section in _CUES},
        "restatement": _cued(steps[1:], "restatement"),
        **vocabulary,
        "facts": facts,
        "acts": acts,
        "news of a check": min(1, most_news / thresholds.NEW_TERMS_OF_A_FULL_CHECK),
        "thread": min(1, recurring / thresholds.TERMS_OF_A_FULL_THREAD),
        "no thread": is_loose,
        "textbook": _cued(steps, "generality") if is_impersonal else 0,
        "put off": put_off >= thresholds.MOST,
        "uncounted": _share(not step.counted for step, _ in judged),
    }


def thread(steps: Sequence[Substance]) -> tuple[float, float]:
    """How many of their own terms the steps return to, and how many they have."""
    uses = Counter(term for step in steps for term in step.own)
    return amount(term for term, times in uses.items() if times > 1), amount(uses)


def _vocabulary(english: Sequence[Substance]) -> dict[str, float]:
    """Rewordings lean on "is" and "it", buzzwords are long, and terms strung together have no plain words at all."""
    words = [word for step in english for word in step.reading.words]
    plain = _share(map(entries(ENGLISH, "plain").has, words))
    # A few words tell little about a style.
    trust = len(words) / (len(words) + thresholds.WORDS_OF_HALF_TRUST)
    long = _share(len(word) >= thresholds.LETTERS_OF_A_LONG_WORD for word in words)
    # Notes leave out the plain words too, but they have facts.
    are_notes = len(words) <= len(english) * thresholds.TERSE_WORDS and any(step.is_concrete for step in english)
    ordinary, most = thresholds.LONG_WORD_SHARES
    return {
        "english": bool(english),
        "plain words": trust * plain,
        "long words": trust * (min(max(long, ordinary), most) - ordinary),
        "jargon": plain < thresholds.PLAIN_SHARE and bool(english) and not are_notes,
    }


def _cued(steps: Sequence[Substance], section: str) -> float:
    return _share(bool(step.reading.cues(section)) for step in steps)


def _checks(judged: Judged) -> Judged:
    return [(step, said) for step, said in judged if "verification" in step.assessment.phases]


def _has_a_fact(brief: Brief, said: Substance) -> bool:
    """Code, or a quantity that the goal does not give."""
    is_own = said.says("number") or not said.reading.figures <= read(brief.goal).figures
    return said.has_code or (said.has_quantity and is_own)


def _is_measured(brief: Brief, step: Step, said: Substance) -> bool:
    if result_of(step.text, step.outcome).is_pasted:
        return True
    if step.outcome:
        # This is what the prompt asks for, and its figure often ends the sentence.
        return step.outcome != "planned" and said.is_concrete
    return said.tells_of_an_act and _has_a_fact(brief, said)


def _puts_off(said: Substance) -> bool:
    """A check may be planned, but here the very analysis is still to be done."""
    return any((s.cues("intention") or s.cues("condition")) and s.cues("inquiry") for s in said.reading.sentences[:1])


def _share(cases: Iterable[bool]) -> float:
    listed = list(cases)
    return sum(listed) / (len(listed) or 1)
