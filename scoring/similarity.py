"""How alike two texts are, for coaching and reflection."""

from scoring.reading import Terms, read


def content_words(text: str) -> Terms:
    reading = read(text)
    return reading.terms | reading.generic | reading.figures


def overlap(first: Terms, second: Terms) -> float:
    return len(first & second) / len(first | second) if first and second else 0.0


def similarity(first: str, second: str) -> float:
    """The share of content words that two texts have in common, from 0 to 1."""
    return 1.0 if first == second else overlap(content_words(first), content_words(second))


def variety(text: str) -> float:
    """Distinct words over words."""
    words = read(text).words
    return len(set(words)) / len(words) if words else 0.0
