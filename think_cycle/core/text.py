"""Small helpers for quoting and naming."""

import hashlib
import json
import unicodedata
from collections.abc import Iterable


def excerpt(text: str, limit: int) -> str:
    """The start of a text on one line, in at most `limit` characters."""
    words = text.split(maxsplit=limit)
    line = " ".join(words[:limit])
    return line if len(line) <= limit else line[: limit - 1] + "…"


def text_size(text: str) -> int:
    """A length in which a Chinese character, which says about as much as three letters, counts three. Stops at 500."""
    start = text.strip()[:500]
    return (
        len(start)
        if start.isascii()
        else sum(3 if unicodedata.east_asian_width(character) == "W" else 1 for character in start)
    )


def listing(items: Iterable[object], most: int = 5) -> str:
    names = [str(item) for item in items]
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def digest(*parts: object) -> str:
    """A name that depends only on `parts`, and is safe as a file name whatever they hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]
