"""Numbers in one spelling, so that a step's "12,480" is found in an output's "12480"."""

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MOST_FIGURES = 5_000
_MOST_CLAIMED = 20
_MOST_CHARACTERS = 200_000
_LONGEST = 24
_NUMBER = r"[0-9]++(?:[.,_'\u00a0\u202f][0-9]++)*+"
_GROUPED = r"[1-9][0-9]{0,2}(?:[,_'\u00a0\u202f][0-9]{3})+(?:\.[0-9]+)?"
# A number that stands alone or before a unit is no part of a name, path, address, date, time or range.
_STANDING_ALONE = rf"(?<![^ \t(=*`])({_NUMBER})(?:%|[mµn]?s|[kKMGT]i?B)?(?![\w/@-]|[.:]\w)"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]*(?:ary|ber|ust)|ch|il|e|y)?"
_LABEL = (
    r"(?i)\b(?:steps?|lines?|port|issue|ticket|pr|version|release|revision|migration|rfc|id|pid|status|code|exit|http"
    rf"|section|figure|about|around|roughly|approximately|nearly|almost|over|under|than|most|least|{_MONTH})\W{{1,2}}$"
)
_VERB = r"(?:\w+ed|Ran|All|The|Of|Found|Read|Sent|Took|Got|Saw|Wrote|Only|Both|After|In|With)"
_PLANNED = (
    r"(?i)\b(?:will|would|should|shall|must|plan|planned|going to|if|expect|target|budget|threshold|limit|estimated?)\b"
    r"|'ll\b"
)
_HTTP_STATUSES = {
    "200",
    "201",
    "204",
    "301",
    "302",
    "400",
    "401",
    "403",
    "404",
    "409",
    "422",
    "429",
    "500",
    "502",
    "503",
}


def figures_in(text: str) -> set[str]:
    """Every way in which a step might fairly cite the numbers. Of a long text, the end counts first."""
    found: set[str] = set()
    for number in dict.fromkeys(reversed(re.findall(_NUMBER, text[-_MOST_CHARACTERS:]))):
        if len(found) >= MOST_FIGURES:
            break
        if number.isdigit():
            found.add(number[:_LONGEST].lstrip("0") or "0")
        else:
            found.update(_readings(number[: 10 * _LONGEST]))
    return found


def claimed_figures(text: str) -> list[str]:
    """The figures that the text gives as measured, in order, and spelt as by `figures_in`."""
    found = []
    for sentence in re.split(r"(?<=[.!?;])\s|\n", text[:_MOST_CHARACTERS]):
        if not re.search(_PLANNED, sentence):
            found += [_plain(match[1]) for match in re.finditer(_STANDING_ALONE, sentence) if _is_measured(match)]
    return list(dict.fromkeys(found))[:_MOST_CLAIMED]


def unaccounted_figures(text: str, is_known: "Callable[[str], bool]") -> list[str]:
    """Those claimed that are neither known nor the sum or difference of two known ones in the same text."""
    if not (unknown := [figure for figure in claimed_figures(text) if not is_known(figure)]):
        return []
    written = dict.fromkeys(map(_plain, re.findall(_NUMBER, text[:_MOST_CHARACTERS])))
    known = [float(each) for each in list(written)[: 2 * _MOST_CLAIMED] if _is_figure(each) and is_known(each)]
    pairs = ((one, other) for place, one in enumerate(known) for other in known[:place])
    derived = {_plain(f"{abs(one + sign * other):f}") for one, other in pairs for sign in (1, -1)}
    return [figure for figure in unknown if figure not in derived]


def _is_figure(number: str) -> bool:
    return len(number) <= _LONGEST and number.replace(".", "", 1).isdigit()


def _readings(number: str) -> list[str]:
    """Commas may group digits, part the fields of a row, or stand for the decimal point."""
    readings = []
    for each in map(_plain, {number, *number.split(","), number.replace(",", ".")}):
        if _is_figure(each):
            decimals = min(len(each.partition(".")[2]), 3)
            readings += [each, *(_plain(f"{float(each):.{places}f}") for places in range(decimals))]
    return readings


def _plain(number: str) -> str:
    if not number.replace(".", "").isdigit() and re.fullmatch(_GROUPED, number):
        number = re.sub(r"[^0-9.]", "", number)
    whole, _, fraction = number.partition(".")
    return f"{whole.lstrip('0') or '0'}.{fraction}".rstrip("0").rstrip(".")


def _is_measured(match: re.Match[str]) -> bool:
    written, number = match[1], _plain(match[1])
    before = match.string[max(0, match.start() - 30) : match.start()]
    after = match.string[match.end() : match.end() + 12]
    # A single digit is in nearly every output, and a step may well have counted it by eye.
    if len(number) < 2 or not _is_figure(number) or re.match(r"0[0-9]", written):
        return False
    if re.search(_LABEL, before) or re.match(rf"(?i) (?:{_MONTH}|million|billion|thousand)\b", after):
        return False
    if match[0] != written or re.match(r" (?:%|[mµn]?s|[kKMGT]i?B|seconds|rows|tests|passed)\b", after):
        return True
    is_year = len(written) == 4 and written[:2] in ("19", "20")
    is_version = len(number.partition(".")[0]) < 3 and re.search(rf"\b(?!{_VERB} )[A-Z][\w.]* $", before)
    return not (is_year or is_version or written in _HTTP_STATUSES)
