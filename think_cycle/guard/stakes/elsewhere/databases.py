"""What a command would destroy in a database."""

import os

from think_cycle.guard.stakes.elsewhere.connections import database_of, file_of, is_only_a_shadow
from think_cycle.guard.stakes.elsewhere.targets import folder_name, named, objects_of
from think_cycle.guard.stakes.loss import Loss, Question
from think_cycle.guard.stakes.paths import paths_of
from think_cycle.shell.grammars import SQL_DIALECTS

_FRAMEWORKS = ("databases.framework-reset", "databases.roll-back", "databases.to-version", "databases.framework-code")


def changed(question: Question) -> list[Loss]:
    program, arguments = question.command.program, question.arguments
    things, is_framework = question.match.things, question.match.rule in _FRAMEWORKS
    if SQL_DIALECTS.get(program) == "sqlite":
        return _in_file(question, things)
    if program in ("dropdb", "dropuser"):
        things = [*arguments.operands]
    # A framework's operands say how far it goes, as in "zero" or "STEP=3", and not what it drops.
    elif not things and not is_framework and program not in ("redis-cli", "pg_restore", "mongorestore", "curl"):
        things = [each for each in objects_of(question, "--topic") if "://" not in each]
    database = database_of(question.command)
    project = folder_name(question) if is_framework else ""
    losses = named(question, things, {**database.places, "project": project}, risk="low" if database.is_local else "")
    remark = f", and which database that is cannot be known: {database.why_unknown}" if database.why_unknown else ""
    more = () if any(things) or database.name or database.file else ("database", "keys")
    return [loss._replace(label=remark, names=[*loss.names, *more]) for loss in losses]


def shadowed(question: Question) -> list[Loss]:
    return [] if is_only_a_shadow(question.command) else changed(question)


def _in_file(question: Question, things: list[str]) -> list[Loss]:
    file = file_of(question.command)
    losses = named(question, things or question.arguments.operands[2:3], {"file": "".join(file)}, risk="low")
    if question.command.remote or (file and file[0].startswith(("file:", "md:"))):
        return losses
    paths = [os.path.realpath(path) for path in paths_of(file, question.command.folder) if os.path.exists(path)]
    return [
        loss._replace(path=paths[0], size=os.path.getsize(paths[0]), version=f"{loss.version} {loss.target}")
        for loss in losses
        if paths
    ]
