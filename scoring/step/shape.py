"""Text that is not prose at all: keyword lists and shuffled words."""

import itertools
import re

from scoring import thresholds
from scoring.text import lexicon, tokens
from scoring.text.reading import Reading

_SEPARATOR = re.compile(r"[,;](?!\d)|[，、；،|·•]|\s/\s")
_QUOTED_CODE = re.compile(r"```.*?```|`[^`\n]*[ ,][^`\n]*`|\([^()\n]*\)|\{[^{}]*\}|\[[^\[\]]*\]", re.DOTALL)
_ENOUGH = thresholds.ODDITIES_OF_A_SHUFFLE
_STOPS = ".!?।؟"
_CASELESS = ("ar", "fa", "he", "hi", "ko")
_ARTICLES = ("the", "an", "a")


def is_keyword_list(reading: Reading) -> bool:
    prose = _QUOTED_CODE.sub(" ", reading.raw)
    separators = len(_SEPARATOR.findall(prose))
    if len(reading.figures) >= max(thresholds.FIGURES_OF_A_TABLE, separators * thresholds.MOST):
        return False
    if any(map(tokens.is_unspaced, reading.words)):
        return _is_unspaced_list(prose, separators)
    words = [word for word in reading.words if not word[0].isdigit()]
    if len(words) < thresholds.SALAD_WORDS:
        return False
    glue = lexicon.glue_words(reading.language)
    function_share = sum(word in glue for word in words) / len(words)
    if function_share < thresholds.LIST_FUNCTION_SHARE and separators >= len(words) * thresholds.LIST_SEPARATOR_SHARE:
        return True
    is_one_run = len(reading.sentences) == 1 and len(words) >= thresholds.HEAP_WORDS and prose == reading.raw
    # Some languages need few function words, but then their writers at least punctuate.
    needs_glue = reading.language == lexicon.ENGLISH or prose.replace(" ", "").isalpha()
    return is_one_run and needs_glue and function_share < thresholds.HEAP_FUNCTION_SHARE


def _is_unspaced_list(prose: str, separators: int) -> bool:
    runs = [len(token) for token in tokens.split(prose) if tokens.is_unspaced(token)]
    fewest, mean, longest = thresholds.UNSPACED_LIST
    return separators >= fewest and sum(runs) / separators < mean and max(runs, default=0) < longest


def is_scrambled(reading: Reading) -> bool:
    """Shuffling strands capitals, full stops and articles where no writer puts them."""
    if "\n" in reading.raw.strip():
        return False
    words = _QUOTED_CODE.sub("code", reading.raw).split()
    if len(words) < thresholds.SALAD_WORDS:
        return False
    function_words = lexicon.function_words(reading.language)
    oddities = 0.0
    for word, following in itertools.pairwise(words):
        if word[-1] == "." and len(word) > 4 and word.count(".") == 1 and following.islower() and following.isalpha():
            oddities += thresholds.SLIGHT_ODDITY if reading.raw.islower() else 1
        if word[-1].isalnum() and following.istitle() and len(following) > 1 and following.lower() in function_words:
            oddities += 1
        if reading.language == lexicon.ENGLISH and not following.isupper():
            oddities += _oddity_of_pair(word, following.lower().rstrip("."))
    oddities += _ENOUGH * (
        reading.language == lexicon.ENGLISH and words[-1].rstrip(".") in (*_ARTICLES[:2], "and", "or")
    )
    # A script without capitals shows only that the full stop has left the end.
    has_lost_its_stop = words[-1][-1] not in _STOPS and any(word[-1] in _STOPS for word in words)
    oddities += _ENOUGH * (reading.language in _CASELESS and has_lost_its_stop)
    oddities += words[-1].isalpha() and words[-1] in lexicon.glue_words(reading.language)
    oddities += thresholds.SLIGHT_ODDITY * (
        words[0].islower() and words[-1][-1] not in ".!?" and not reading.raw.islower()
    )
    return oddities >= max(_ENOUGH, len(words) / thresholds.WORDS_PER_ODDITY)


def _oddity_of_pair(word: str, following: str) -> float:
    def listed(section: str, entry: str) -> bool:
        return lexicon.entries(lexicon.ENGLISH, section).has(entry)

    if word in _ARTICLES:
        return _ENOUGH * listed("never-after-article", following)
    # Rare, but not impossible: "the largest we know of has".
    return listed("leads-a-noun", word) and listed("never-leads-a-noun", following)
