"""What a command that names a migration would undo: all that came after that one."""

import os
import re

from think_cycle.guard.stakes.elsewhere import databases
from think_cycle.guard.stakes.loss import Loss, Question
from think_cycle.guard.stakes.migrations.new import all_migrations


def undone(question: Question) -> list[Loss]:
    command, operands = question.command, question.arguments.operands
    if command.program == "dotnet":
        operands = operands[: question.arguments.dashes]  # the rest is for the application
    version, paths = "".join(operands[-1:]), all_migrations(command)
    if version == "update":
        return []
    if command.program in ("rails", "rake"):
        given = [word.partition("=")[2] for word in operands if word.startswith("VERSION=")]
        version = given[-1] if given else command.environment.get("VERSION", "")
    elif command.program == "migrate":
        paths = []  # it reads the folder or the address that an option names
    elif command.program != "dotnet":  # each of Django's apps counts from 0001
        paths = [path for path in paths if os.path.basename(os.path.dirname(os.path.dirname(path))) in operands]
    return [] if version.strip("0") and _is_the_latest(version, paths) else databases.changed(question)


def _is_the_latest(version: str, paths: list[str]) -> bool:
    """A migration may be given by its number, by its name, or by both."""
    numbered = [(*os.path.split(path), int(found[1])) for path in paths if (found := re.search(r"/(\d+)[^/]*$", path))]
    wanted = rf"(?i)(\d+_|0*){re.escape(version.lstrip('0'))}(?!\d)"
    named = {folder: number for folder, name, number in reversed(numbered) if re.match(wanted, name)}
    return bool(named) and all(number <= named.get(folder, number) for folder, _, number in numbered)
