"""What a migration would drop that is yet to be generated: the declarations that have gone from the models."""

import re
from collections import Counter

from think_cycle.guard.stakes.migrations.new import base_commit
from think_cycle.repo.git import ask
from think_cycle.shell.sql import Destroyed

_MODELS = ("*model*.py", "*table*.py", "*schema*.ts")
# As Django, SQLAlchemy and Drizzle declare them.
_DECLARED = (
    r"[ \t]*(?:class (?P<model>\w+)\([^\n]*(?:Model|Base)\b|export const (?P<table>\w+) = \w+Table\("
    r"|(?P<field>\w+)(?::[^=\n]*)? ?= ?[\w.]*(?:Field|ForeignKey|[cC]olumn)\(|(?P<column>\w+): (?:Mapped\[|\w+\())"
)


def removed_from_models(folder: str) -> dict[str, list[Destroyed]]:
    """By path. One that has only moved or changed its type is not among them."""
    options = ("-U0", "--relative", "--src-prefix=a/", "--no-renames")
    diff = ask(folder, "diff-index", *options, base_commit(folder), "--", *_MODELS) or ""
    added = Counter(_declared(diff, r"\+"))
    removed: dict[str, list[Destroyed]] = {}
    for path, part in re.findall(r'(?ms)^--- "?a/([^\n\t"]*)(.*?)(?=^diff --git |\Z)', diff):
        for each in _declared(part, "-"):
            added[each] -= 1
            if added[each] < 0:
                removed.setdefault(path, []).append(each)
    return removed


def _declared(diff: str, sign: str) -> list[Destroyed]:
    return [
        Destroyed("dropped", "table" if found["model"] or found["table"] else "column", found[found.lastgroup or 0])
        for found in re.finditer(f"(?m)^{sign}{_DECLARED}", diff)
    ]
