"""Whether two lines are the same as far as an approval goes."""

import re

_TOKEN = r"""[ \t]+|&&|\|[|&]?|;;?|\n|(?:'[^']*'?|"(?:[^"\\]|\\.?)*"?|\\.?|&(?!&)|>\||[^ \t\n'"\\|&;])+"""
_CD = r"""\s*cd[ \t]+((?!-)[\w./@+-]+|'[^'"]+'|"[^'"$`\\!]+")[ \t]*&&"""
_LISTING = ("&&", "||", ";", "\n")


def same_line(approved: str, offered: str) -> bool:
    return essential(approved) == essential(offered)


def after_cd(line: str) -> tuple[str, str]:
    """The folder and the rest of `cd FOLDER && REST`, if the folder is written out. Otherwise no folder."""
    if not (found := re.match(_CD, line)):
        return "", line
    return found[1].strip("'\""), line[found.end() :]


def is_part_of(approved: str, offered: str) -> bool:
    """Whether the offered line has other commands before or after the approved ones."""
    return not same_line(approved, offered) and _listed(approved) in _listed(offered)


def _listed(line: str) -> str:
    tokens = re.findall(_TOKEN, essential(line), re.DOTALL)
    return "".join(f" {';' if each in _LISTING else each}" for each in (";", *tokens, ";") if each != " ")


def essential(line: str) -> str:
    """Evenly spaced, and without the `2>&1`, `| tail` and `| head` at its end, which only shorten what is shown."""
    written = re.findall(_TOKEN, line.strip(), re.DOTALL)
    if "<<" in line and "\n" in written:
        # In a here-document, an operator is only text.
        return "".join(token if token.strip(" \t") else " " for token in written)
    tokens = [token for token in written if token.strip(" \t")]
    end = len(tokens)
    for place in range(len(tokens) - 1, 0, -1):
        token = tokens[place]
        shortens = token in ("|", "|&") and place + 1 < end and tokens[place + 1] in ("tail", "head")
        if shortens or (token == "2>&1" and place + 1 == end):
            end = place
        elif token not in ("tail", "head") and not re.fullmatch(r"-[-\w=+]+|\+?\d+[kKM]?", token):
            break
    return " ".join(tokens[:end])
