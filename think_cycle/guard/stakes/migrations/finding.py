"""What a command that applies the new migrations would destroy."""

import os
import re
from collections.abc import Callable

from think_cycle.base.text import short_listing
from think_cycle.guard.action import FILE_TOOL
from think_cycle.guard.stakes.elsewhere.connections import Database, database_of, sqlite_file_of
from think_cycle.guard.stakes.elsewhere.targets import named
from think_cycle.guard.stakes.loss import Loss, Question
from think_cycle.guard.stakes.migrations import in_code, in_models, in_python, in_sql
from think_cycle.guard.stakes.migrations.new import NOT_APPLIED, follows_a_generator, new_migrations
from think_cycle.repo.globs import covers
from think_cycle.shell.scripts.script import text_of
from think_cycle.shell.sql import Destroyed

_AS_SQL: dict[str, Callable[[str], str]] = {
    ".sql": str,
    ".py": in_python.as_sql,
    ".rb": in_code.rails_as_sql,
    **dict.fromkeys((".js", ".cjs", ".mjs", ".ts"), in_code.knex_as_sql),
}


def applied(question: Question) -> list[Loss]:
    command, folder = question.command, os.path.realpath(question.command.folder or "")
    # A copy holds a SQLite file, and the look afterwards tells what went.
    is_ahead = follows_a_generator(command) and os.path.isdir(command.folder or "") and not sqlite_file_of(command)
    return [*_on_disk(question, folder), *(in_models.may_be_dropped(command, folder) if is_ahead else ())]


def _on_disk(question: Question, folder: str) -> list[Loss]:
    command = question.command
    is_named = command.program == FILE_TOOL
    found = {
        os.path.relpath(path, folder): destroyed
        for path, before in new_migrations(command).items()
        if not is_named or covers(tuple(command.words[2:]), os.path.relpath(path, folder))
        if (destroyed := _destroyed(question, path, before))
    }
    if not found:
        return []
    database, file = (Database(), "") if is_named else (database_of(command), sqlite_file_of(command))
    risk = "low" if is_named or file or database.is_local else ""
    (alike,) = named(question, [], database.places, risk=risk)
    size = os.path.getsize(file) if file else 0
    alike = alike._replace(label=f", in {short_listing([*found])}", path=file, size=size)
    # Naming the host, or the table of a column, does not face the loss.
    return [
        alike._replace(target=each.full_name, version=f"{alike.version} {each}", names=_names(each))
        for destroyed in found.values()
        for each in destroyed
    ]


def _names(destroyed: Destroyed) -> list[str]:
    return [destroyed.name.rpartition(".")[2], destroyed.full_name]


def _destroyed(question: Question, path: str, before: str) -> list[Destroyed]:
    """Less what it already did on the base branch."""

    def earlier() -> list[str]:
        # Some tools give each migration a folder.
        is_alone = os.path.basename(path) in ("migration.sql", "up.sql")
        home = os.path.dirname(os.path.dirname(path) if is_alone else path)
        paths = sorted(os.path.join(folder, name) for folder, _, names in os.walk(home) for name in names)
        kept = (each for each in paths if each.endswith(".sql") and not re.search(NOT_APPLIED, each[len(home) :]))
        return [text_of(each) for each in kept if each < path]

    question.check_time()
    as_sql = _AS_SQL[os.path.splitext(path)[1]]
    known = in_sql.destroyed_in(as_sql(before), earlier)
    return [each for each in in_sql.destroyed_in(as_sql(text_of(path)), earlier) if each not in known]
