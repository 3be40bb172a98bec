"""What a project's files say about its tests and its risky parts. Nothing is run."""

import contextlib
import json
import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from think_cycle.repo import git

_NOT_ITS_OWN = {"node_modules", "vendor", "site-packages", "venv", "target", "third_party"}
_NOT_IN_USE = {"test", "tests", "__tests__", "spec", "testdata", "fixtures", "docs", "examples"}
_MOST_FOLDERS_WALKED = 20_000
_MOST_FOLDERS_NAMED = 4
_LONGEST_READ = 1_000_000
_PYTHON = "python" if sys.platform == "win32" else "python3"

_DJANGO = ["manage.py migrate*", "django-admin migrate*", "django migrate*"]
# With these options, the command only shows what it would do.
ONLY_LOOKS = {
    **dict.fromkeys(_DJANGO, ("--plan", "--check")),
    **dict.fromkeys(("alembic upgrade*", "flask db upgrade*", "manage.py db upgrade*"), ("--sql",)),
}
_MIGRATION_FOLDERS = ("migrations", "db/migrate", "db/migration", "db/changelog", "alembic/versions", "drizzle")
# By a file that shows that the tool is in use and, after a colon, a word that it must hold.
_MIGRATION_COMMANDS = {
    "env.py:flask": ["flask db upgrade*"],
    "env.py:alembic": ["alembic upgrade*"],
    "alembic.ini": ["alembic upgrade*"],
    "manage.py:django": _DJANGO,
    "manage.py:MigrateCommand": ["manage.py db upgrade*"],
    "schema.prisma": ["prisma migrate deploy*", "prisma migrate dev*"],
    "knexfile.*": ["knex migrate:latest*", "knex migrate:up*"],
    "drizzle.config.*": ["drizzle-kit migrate*"],
    "package.json:sequelize": ["sequelize db:migrate", "sequelize-cli db:migrate"],
    "package.json:typeorm": ["typeorm migration:run"],
    "artisan": ["php artisan migrate"],
    "rails": ["rails db:migrate", "rake db:migrate"],
    "mix.exs:ecto": ["mix ecto.migrate"],
    "flyway.*": ["flyway migrate"],
    "diesel.toml": ["diesel migration run"],
    "Cargo.toml:sqlx": ["sqlx migrate run"],
}
_TASK_ABOUT_A_DATABASE = r"migrat|schema|upgrade|(?<![a-z])db(?![a-z])"
_TASK_THAT_MIGRATES = r"(db[-_:])?migrat(e|ions?)([-_:](up|run|apply|deploy|latest))?"
_INFRASTRUCTURE_COMMANDS = {
    "*.tf": ["terraform apply*", "tofu apply*"],
    "Pulumi.yaml": ["pulumi up"],
    "cdk.json": ["cdk deploy"],
    "Chart.yaml": ["helm upgrade"],
    "kustomization.y*ml": ["kubectl apply"],
}
_INFRASTRUCTURE_FOLDERS = ("infra", "terraform", "k8s", "kubernetes", "helm", "ansible")


@dataclass(frozen=True)
class Area:
    name: str
    paths: list[str]
    commands: list[str]


class Survey:
    def __init__(self, project: str) -> None:
        self._root = Path(project)
        found = map(PurePosixPath, _files_of(project))
        self._files = [path for path in found if _NOT_ITS_OWN.isdisjoint(path.parts) and str(path).isprintable()]
        self._in_use = [path for path in self._files if _NOT_IN_USE.isdisjoint(path.parts)]

    def test_commands(self) -> dict[str, list[str]]:
        """By a name for the check. A Makefile counts where no language gives a command."""
        finders: dict[str, Callable[[], list[str]]] = {
            "python": self._python,
            "node": self._node,
            "go": lambda: ["go", "test", "-v", "./..."] * self._has("go.mod"),
            "rust": lambda: ["cargo", "test"] * self._has("Cargo.toml"),
        }
        found = {language: command for language, find in finders.items() if (command := find())}
        if len(found) > 1:
            return {f"{language}-tests": command for language, command in found.items()}
        command = next(iter(found.values())) if found else self._make()
        return {"tests": command} if command else {}

    def areas(self) -> list[Area]:
        return [area for area in (self._migrations(), self._infrastructure()) if area.paths]

    def _python(self) -> list[str]:
        texts = "".join(map(self._text, ("pyproject.toml", "setup.cfg", "tox.ini", *self._named("requirements*.txt"))))
        tests = [path for path in self._files if re.fullmatch(r"test_.*\.py|.*_test\.py|tests\.py", path.name)]
        if "pytest" in texts or self._has("pytest.ini") or any(path.name == "conftest.py" for path in self._files):
            return [*self._in_environment("pytest"), "-q"]
        if "django" in self._text("manage.py"):
            return [*self._in_environment(_PYTHON), "manage.py", "test"]
        if tests and "unittest" in self._text(str(tests[0])):
            is_found = self._has(str(tests[0].parent / "__init__.py")) or not tests[0].parent.name
            where = [] if is_found else ["discover", str(tests[0].parent)]
            return [*self._in_environment(_PYTHON), "-m", "unittest", *where]
        return [*self._in_environment("pytest"), "-q"] if tests else []

    def _in_environment(self, program: str) -> list[str]:
        """With no path of this machine. A check finds the project's virtual environment by itself."""
        locks = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}
        return next(([tool, "run", program] for lock, tool in locks.items() if self._has(lock)), [program])

    def _node(self) -> list[str]:
        if "no test specified" in self._scripts().get("test", "no test specified"):
            return []
        return ["bun", "run", "test"] if (tool := self._package_manager()) == "bun" else [tool, "test"]

    def _package_manager(self) -> str:
        locks = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
        return next((tool for lock, tool in locks.items() if self._has(lock)), "npm")

    def _scripts(self) -> dict[str, str]:
        with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return {name: str(body) for name, body in json.loads(self._text("package.json"))["scripts"].items()}
        return {}

    def _targets(self, file: str) -> dict[str, str]:
        return dict(re.findall(r"^(\w[\w-]*)[^:=\n]*:(?!=).*((?:\n[ \t].*)*)", self._text(file), re.MULTILINE))

    def _make(self) -> list[str]:
        return next((["make", target] for target in ("test", "check") if target in self._targets("Makefile")), [])

    def _migrations(self) -> Area:
        paths: list[str] = []
        for name in _MIGRATION_FOLDERS:
            folders = [each for each in self._folders() if f"/{each}".lower().endswith(f"/{name}")]
            is_everywhere = len(folders) > _MOST_FOLDERS_NAMED
            paths += [f"**/{PurePosixPath(folders[0]).name}/**"] if is_everywhere else map(_inside, folders)
        commands = self._commands(_MIGRATION_COMMANDS)
        return Area("migrations", paths, [*commands, *self._migrating_tasks(commands)])

    def _migrating_tasks(self, commands: list[str]) -> Iterator[str]:
        """The project's own names for these commands. Where no tool is known, the name alone must tell."""
        manager = self._package_manager()
        runners = {
            f"{manager} run": self._scripts(),
            manager: {} if manager == "npm" else self._scripts(),
            "make": self._targets("Makefile"),
            "just": self._targets("justfile"),
        }
        for runner, tasks in runners.items():
            for name, body in tasks.items():
                if any(re.search(r"\b.*\b".join(map(re.escape, each.rstrip("*").split())), body) for each in commands):
                    is_migration = re.search(_TASK_ABOUT_A_DATABASE, name)
                else:
                    is_migration = None if commands else re.fullmatch(_TASK_THAT_MIGRATES, name)
                if is_migration:
                    yield f"{runner} {name}"

    def _infrastructure(self) -> Area:
        folders = [folder for folder in self._folders() if folder in _INFRASTRUCTURE_FOLDERS]
        for path in self._in_use:
            if path.name in ("Chart.yaml", "kustomization.yaml", "Pulumi.yaml") and path.parent.name:
                folders += [] if any(path.is_relative_to(each) for each in folders) else [str(path.parent)]
        terraform = ["*.tf", "*.tfvars"] * any(path.suffix == ".tf" for path in self._in_use)
        return Area("infrastructure", [*terraform, *map(_inside, folders)], self._commands(_INFRASTRUCTURE_COMMANDS))

    def _commands(self, by_sign: dict[str, list[str]]) -> list[str]:
        def is_there(sign: str) -> bool:
            name, _, word = sign.partition(":")
            return any(fnmatch(path.name, name) and word in self._text(str(path)) for path in self._in_use)

        return list(dict.fromkeys(line for sign, lines in by_sign.items() if is_there(sign) for line in lines))

    def _folders(self) -> list[str]:
        holders = {path.parent for path in self._in_use}
        return sorted({str(folder) for holder in holders for folder in (holder, *holder.parents)})

    def _named(self, pattern: str) -> list[str]:
        return [path.name for path in self._root.glob(pattern)]

    def _has(self, name: str) -> bool:
        return (self._root / name).is_file()

    def _text(self, name: str) -> str:
        with contextlib.suppress(OSError):
            if self._has(name):
                with (self._root / name).open(encoding="utf-8-sig", errors="replace") as file:
                    return file.read(_LONGEST_READ)
        return ""


def _inside(folder: str) -> str:
    """A pattern for all in it. A character that would mean something in a pattern becomes "any character"."""
    return re.sub(r"^[#!~ ]|[][*\\{]", "?", folder) + "/**"


def _files_of(project: str) -> list[str]:
    if git.is_under_git(project):
        return sorted(map(os.fsdecode, git.listed(project, "ls-files", "--cached", "--others", "--exclude-standard")))
    found: list[str] = []
    for _, (folder, folders, names) in zip(range(_MOST_FOLDERS_WALKED), os.walk(project), strict=False):
        folders[:] = [each for each in folders if each not in _NOT_ITS_OWN and not each.startswith(".")]
        found += [Path(folder, name).relative_to(project).as_posix() for name in names]
    return sorted(found)
