"""Which of the migrations that a command applies are new. Mostly none is, so this imports little."""

import functools
import os
import re

from think_cycle.base.project import git_root
from think_cycle.guard.action import FILE_TOOL
from think_cycle.repo.git import GitError, ask, commit_of, listed
from think_cycle.shell.command import Command

NOT_APPLIED = r"(?i)(^|/)(tests?|fixtures|node_modules|site-packages)/|[/._-](down|rollback)\.sql$|/U[\d._]+__[^/]*$"
_FOLDER = r"(?i)(^|/)([\w.-]*migrat[\w.-]*|versions|drizzle)/"
_BASES = [f"refs/remotes/origin/{name}" for name in ("HEAD", "main", "master")]
_BASES += ["refs/heads/main", "refs/heads/master"]
# The files that each tool applies. A task or a script of the project may apply any.
_APPLIES = {
    "alembic flask manage.py django-admin django": "*.py",
    "rails rake": "*.rb",
    "knex": "*.js *.cjs *.mjs *.ts",
    "prisma drizzle-kit dbmate goose flyway sqlx diesel supabase atlas wrangler": "*.sql",
}
_GENERATES = r"(?!.*--(check|dry-run)).*(makemigrations|--autogenerate| db migrate|drizzle-kit\S* generate)\b"
_PATTERNS = {tool: patterns for tools, patterns in _APPLIES.items() for tool in tools.split()}


@functools.lru_cache(maxsize=16)  # each reading of a line makes its commands anew, so no answer outlives it
def new_migrations(command: Command) -> dict[str, str]:
    """By path, those that differ from the base branch. One that it has too comes with its text there."""
    folder = os.path.realpath(command.folder) if command.folder else ""
    if not (os.path.isdir(folder) and (root := git_root(folder))):
        return {}
    if any(each.route and each.program in _PATTERNS for each in command.launched):
        return {}  # the task's script says what it does
    patterns = _PATTERNS.get(command.program, " ".join(_APPLIES.values())).split()
    endings = tuple(pattern.lstrip("*") for pattern in patterns)
    # Git need not go through the whole tree for the few paths that a cycle names.
    pathspecs = [*map(str, command.words[2:])] if command.program == FILE_TOOL else patterns
    try:
        changed = _changed(root if any("../" in word for word in command.words) else folder, pathspecs)
        return {
            os.path.join(root, name): (base and ask(root, "cat-file", "blob", f"{base}:{name}")) or ""
            for name, base in sorted(changed.items())
            if name.endswith(endings) and re.search(_FOLDER, name) and not re.search(NOT_APPLIED, name)
        }
    except GitError:
        return {}


def all_migrations(command: Command) -> list[str]:
    if not (command.folder and os.path.isdir(command.folder) and git_root(command.folder)):
        return []
    names = map(os.fsdecode, listed(command.folder, "ls-files", "--full-name", "--exclude-standard", "-oc"))
    return sorted(name for name in names if re.search(_FOLDER, name))


def follows_a_generator(command: Command) -> bool:
    """Then what it applies is not on disk yet."""
    same_tool = (each for each in command.preceding if each.program == command.program)
    return any(re.match(_GENERATES, " ".join(each.words)[:500]) for each in same_tool)


def _changed(folder: str, patterns: list[str]) -> dict[str, str]:
    """By path from the root, the base's commit if that has the file too."""
    there = (ask(folder, "for-each-ref", "--format=%(refname)", *_BASES) or "").split()
    bases = (ask(folder, "merge-base", name, "HEAD") for name in _BASES if name in there)
    base = next(filter(None, bases), "") or commit_of(folder, "HEAD") or ""
    others = listed(folder, "ls-files", "--full-name", "--exclude-standard", "-o" if base else "-oc", "--", *patterns)
    options = ("--name-status", "-M100%", "--diff-filter=AM")
    fields = listed(folder, "diff-index", *options, base, "--", *patterns) if base else []
    kinds = [*((b"A", name) for name in others), *zip(fields[::2], fields[1::2], strict=True)]
    return {os.fsdecode(name): base if kind == b"M" else "" for kind, name in kinds}
