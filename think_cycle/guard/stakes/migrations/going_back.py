"""What a command that names a migration would undo: all that came after that one."""

import os
import re

from think_cycle.guard.stakes.elsewhere import databases
from think_cycle.guard.stakes.loss import Loss, Question
from think_cycle.guard.stakes.migrations.new import all_migrations
from think_cycle.shell.command import Command


def undone(question: Question) -> list[Loss]:
    return databases.changed(question) if _may_go_back(question.command) else []


def _may_go_back(command: Command) -> bool:
    operands = command.arguments.operands
    if command.program == "migrate":
        return True  # it reads the folder or the address that an option names
    if command.program == "dotnet":
        version = "".join(operands[: command.arguments.dashes][-1:])  # the rest is for the application
        return version != "update" and not _is_the_latest(version, all_migrations(command))
    if command.program in ("rails", "rake"):
        given = [word.partition("=")[2] for word in operands if word.startswith("VERSION=")]
        version = given[-1] if given else command.environment.get("VERSION", "")
        return not _is_the_latest(version, all_migrations(command))
    # Each of Django's apps counts from 0001.
    paths = [
        path for path in all_migrations(command) if os.path.basename(os.path.dirname(os.path.dirname(path))) in operands
    ]
    return not _is_the_latest(operands[-1], paths)


def _is_the_latest(version: str, paths: list[str]) -> bool:
    """A migration may be given by its number, by its name, or by both. The number 0 stands for none."""
    if not version.strip("0"):
        return False
    numbered = [(*os.path.split(path), int(found[1])) for path in paths if (found := re.search(r"/(\d+)[^/]*$", path))]
    wanted = rf"(?i)(\d+_|0*){re.escape(version.lstrip('0'))}(?!\d)"
    named = {folder: number for folder, name, number in reversed(numbered) if re.match(wanted, name)}
    return bool(named) and all(number <= named.get(folder, number) for folder, _, number in numbered)
