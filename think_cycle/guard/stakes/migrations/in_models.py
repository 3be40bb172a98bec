"""Whether a migration that is yet to be generated may drop something."""

import re

from think_cycle.base.text import short_listing
from think_cycle.guard.stakes.loss import UNKNOWN, Loss
from think_cycle.repo.git import ask
from think_cycle.shell.command import Command

# The files of models, and the line that declares a table or a column: for Drizzle, and for Django and SQLAlchemy.
_IN_TYPESCRIPT = "*schema*.ts", r"(?:export const (?=\w+ = \w+Table\()|(?=\w+: [\w.]+\())(\w+)"
_IN_PYTHON = (
    "*model*.py",
    r"(?:class (?=\w+\([\w.]*(?:\bModel|Base)\))"
    r"|(?=\w+(?:: Mapped\[| ?= ?[\w.]*(?:\wField|ForeignKey|[cC]olumn)\()))(\w+)",
)


def may_be_dropped(command: Command, folder: str) -> list[Loss]:
    """A declaration that has gone may only have moved. The migration will tell, once it is on disk."""
    files, declaration = _IN_TYPESCRIPT if command.program == "drizzle-kit" else _IN_PYTHON
    gone: list[str] = []
    for hunk in (ask(folder, "diff-index", "-U0", "HEAD", "--", files, ":!*test_*") or "").split("\n@@"):
        removed, added = (re.findall(rf"(?m)^[{sign}][ \t]*{declaration}", hunk) for sign in "-+")
        gone += sorted({*removed} - {*added})
    why = f"the line generates the migration first, from models that no longer have {short_listing(gone)}"
    safer = "generate the migration in a line by itself, and then apply it"
    return [Loss(UNKNOWN, command.text, " ".join(gone), why, names=gone, safer=safer)] if gone else []
