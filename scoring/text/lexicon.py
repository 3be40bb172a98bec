"""The word lists in words/, and which language a text is in."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import stopwordsiso

from scoring import thresholds
from scoring.text import tokens

_FOLDER = Path(__file__).parent / "words"
ENGLISH = "en"
UNKNOWN = "und"

_LATIN = ("es", "de", "fr", "pt", "it", "nl", "pl", "tr", "sv", "id", "vi", "cs", "ro", "fi", "hu", "da", "no", "hr")
_SCRIPTS = {
    "ja": re.compile(f"[{tokens.HIRAGANA}{tokens.KATAKANA}]"),
    "zh": re.compile(f"[{tokens.HAN}]"),
    "ko": re.compile(f"[{tokens.HANGUL}]"),
    "th": re.compile(f"[{tokens.SOUTHEAST_ASIAN}]"),
    "uk": re.compile("[іїєґўђјљњћџ]"),
    "tr": re.compile("[ığ]"),
    "pl": re.compile("[łężź]"),
    "vi": re.compile("[ơư\u1ea1-\u1ef9]"),
    "cs": re.compile("[ěřů]"),
    "ro": re.compile("[șț]"),
    "hu": re.compile("[őű]"),
    "fa": re.compile("[پچژگکی]"),
    "ru": re.compile("[\u0400-\u04ff]"),
    "ar": re.compile("[\u0600-\u06ff]"),
    "hi": re.compile("[\u0900-\u097f]"),
    "he": re.compile("[\u05d0-\u05ea]"),
    "el": re.compile("[\u03b1-\u03c9]"),
}
# These are known by a few letters of their own; the others by a script that makes up a good share of the text.
_BY_OWN_LETTERS = ("uk", "tr", "pl", "vi", "cs", "ro", "hu", "fa")


class Entries:
    """One section of a list. Words are looked up, since compiling big patterns would slow the first step."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._words: set[str] = set()
        self._phrases: dict[str, list[list[str]]] = {}
        self._wild_phrases: list[list[str]] = []
        self._anywhere: list[str] = []
        self._roots: list[str] = []
        prefixes, suffixes = [], []
        for entry in entries:
            parts = re.findall(rf"(?:{tokens.LETTER}|\*)+", entry)
            if tokens.is_unspaced(entry) or not parts:
                self._anywhere.append(entry)
            elif len(parts) > 1:
                (self._wild_phrases if "*" in parts[0] else self._phrases.setdefault(parts[0], [])).append(parts)
            elif entry[0] == entry[-1] == "*":
                self._roots.append(entry.strip("*"))
            elif entry.endswith("*"):
                prefixes.append(entry[:-1])
            elif entry.startswith("*"):
                suffixes.append(entry[1:])
            else:
                self._words.add(entry)
        self._prefixes, self._suffixes = tuple(prefixes), tuple(suffixes)
        self._wild_starts = tuple(phrase[0].removesuffix("*") for phrase in self._wild_phrases)

    def has(self, word: str) -> bool:
        return bool(self._among([word]))

    def found_in(self, normalised: str, words: Sequence[str]) -> set[str]:
        found = self._among(words).union(entry for entry in self._anywhere if entry in normalised)
        for place, word in enumerate(words if self._phrases or self._wild_phrases else ()):
            if word in self._phrases or word.startswith(self._wild_starts):
                for phrase in (*self._phrases.get(word, ()), *self._wild_phrases):
                    there = words[place : place + len(phrase)]
                    if len(there) == len(phrase) and all(map(_fits, phrase, there)):
                        found.add(" ".join(there))
        return found

    def _among(self, words: Sequence[str]) -> set[str]:
        """Each step goes through here some twenty times, and most sections lack some kinds of entry."""
        found = self._words.intersection(words)
        if self._prefixes or self._suffixes:
            found.update([word for word in words if word.startswith(self._prefixes) or word.endswith(self._suffixes)])
        if self._roots:
            found.update(word for word in words if any(root in word for root in self._roots))
        return found


def _fits(part: str, word: str) -> bool:
    return word.startswith(part[:-1]) if part.endswith("*") else word == part


@functools.cache
def _sections(name: str) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {}
    path = _FOLDER / f"{name}.txt"
    for line in path.read_text(encoding="utf-8").splitlines() if path.exists() else ():
        if line.startswith("["):
            current = sections.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            current += tokens.normalise(line).split()
    return sections


@functools.cache
def entries(language: str, section: str) -> Entries:
    """Empty for a language without a list. A text too short to tell is read as English."""
    return Entries(_sections(ENGLISH if language == UNKNOWN else language).get(section, ()))


def has_list(language: str, section: str) -> bool:
    return section in _sections(language)


@functools.cache
def entries_of_every_language(section: str) -> Entries:
    return Entries(entry for path in _FOLDER.glob("*.txt") for entry in _sections(path.stem).get(section, ()))


@functools.cache
def function_words(language: str) -> frozenset[str]:
    # stopwordsiso's English list holds topical words such as "index" and "host".
    if language in (ENGLISH, UNKNOWN):
        return frozenset(_sections(ENGLISH)["function"])
    return frozenset(map(tokens.normalise, stopwordsiso.stopwords(language)))


@functools.cache
def _english_generic_stems() -> frozenset[str]:
    return frozenset(map(tokens.stem, _sections(ENGLISH)["generic"]))


@functools.lru_cache(maxsize=20_000)
def is_generic(language: str, word: str) -> bool:
    """English process words turn up in every language, so they always count."""
    if language != ENGLISH and entries(language, "generic").has(word):
        return True
    return word.isascii() and tokens.stem(word) in _english_generic_stems()


@functools.cache
def unspaced_filler(language: str) -> re.Pattern[str]:
    """Matches what is generic or grammatical in an unspaced run."""
    listed = _sections(language)["generic"] if has_list(language, "generic") else function_words(language)
    words = sorted((word for word in listed if tokens.is_unspaced(word)), key=len, reverse=True)
    return re.compile("|".join([*map(re.escape, words), f"[{tokens.HIRAGANA}]+"]))


def detect(normalised: str, words: Sequence[str]) -> str:
    """UNKNOWN unless the evidence is good, since a text is never held to the word lists of a language it is not in."""
    spelled = [word for word in words if not word.isdigit()]
    latin = _by_common_words(spelled)
    # A name or a quotation in other letters does not make an English sentence foreign.
    foreign = sum(tokens.words_in(word) for word in spelled if not word.isascii())
    if normalised.isascii() or (latin == ENGLISH and foreign <= len(spelled) * thresholds.ENGLISH_SHARE):
        return latin
    letters = sum(map(len, words))
    for language, script in _SCRIPTS.items():
        share = thresholds.OWN_LETTER_SHARE if language in _BY_OWN_LETTERS else thresholds.SCRIPT_SHARE
        if len(script.findall(normalised)) > letters * share:
            return language
    return latin


def _by_common_words(words: Sequence[str]) -> str:
    english = sum(word in function_words(ENGLISH) for word in words)
    if english > len(words) * thresholds.PLAINLY_ENGLISH_SHARE:
        return ENGLISH
    english += sum(is_generic(ENGLISH, word) for word in words if word not in function_words(ENGLISH))
    votes = Counter(language for word in words for language in _latin_languages_of().get(word, ()))
    language = max(_LATIN, key=votes.__getitem__)
    if votes[language] > english:
        return language if votes[language] >= thresholds.LANGUAGE_VOTES else UNKNOWN
    return ENGLISH if english > 1 and english >= len(words) * thresholds.ENGLISH_SHARE else UNKNOWN


@functools.cache
def _latin_languages_of() -> dict[str, tuple[str, ...]]:
    languages: dict[str, tuple[str, ...]] = {}
    for language in _LATIN:
        for word in stopwordsiso.stopwords(language):
            languages[word] = (*languages.get(word, ()), language)
    return languages


@functools.cache
def glue_words(language: str) -> frozenset[str]:
    """The short function words that hold a sentence together, and that a list of keywords does without."""
    return frozenset(word for word in function_words(language) if len(word) <= 4)


@functools.cache
def opposite_stems() -> tuple[tuple[str, str], ...]:
    """English only, and each pair both ways round."""
    pairs = [entry.split("/") for entry in _sections(ENGLISH)["opposites"]]
    stems = [(tokens.stem(first), tokens.stem(second)) for first, second in pairs]
    return (*stems, *((second, first) for first, second in stems))
