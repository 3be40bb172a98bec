"""think-cycle import"""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from think_cycle.cli import backup
from think_cycle.errors import Refusal
from think_cycle.service import backups, imports, indexes
from think_cycle.service.semantic import ModelUnavailable, semantic_of
from think_cycle.service.workspace import Workspace, open_workspace

_LINES_OF_PROGRESS = 10  # where there is no terminal to draw a bar on
_QUIET_BELOW = 200


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
def import_command(files: tuple[Path, ...]) -> None:
    """Import another server's data, an export or a backup.

    Each file is recognised by its content, checked whole, and left unchanged. Importing it again adds only what
    is new. An imported verdict is history and approves nothing.
    """
    failed = False
    with contextlib.closing(open_workspace()) as workspace:
        for path in files:
            try:
                click.echo(f"{click.format_filename(path)}: {_import(workspace, path)}")
            except Refusal as refusal:
                click.echo(f"Error: cannot import {click.format_filename(path)}: {refusal}", err=True)
                failed = True
        _prepare_recall(workspace)
    sys.exit(failed)


def _prepare_recall(workspace: Workspace) -> None:
    """Index now, so that the agent's next call does not wait for it."""
    indexes.ask_insights(workspace, lambda db: None)
    if semantic := semantic_of(workspace):
        try:
            with _progress("vectors") as progress:
                semantic.compute_all(workspace, progress)
        except ModelUnavailable as unavailable:
            click.echo(str(unavailable), err=True)


def _import(workspace: Workspace, path: Path) -> str:
    with _progress(click.format_filename(path.name)) as progress:
        if backups.is_backup(path):
            return backup.describe(backups.restore(workspace, path, progress))
        outcome = imports.import_file(workspace, path, progress=progress)
    return (
        f"{outcome.sessions} session(s) and {outcome.insights} insight(s) imported from {outcome.source}, "
        f"{outcome.unchanged} already here"
    )


@contextlib.contextmanager
def _progress(label: str) -> Iterator[imports.Progress]:
    console = Console(stderr=True)
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=None)

        shown: set[int] = set()

        def report(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)
            if (
                not console.is_terminal
                and total >= _QUIET_BELOW
                and (part := done * _LINES_OF_PROGRESS // total) not in shown
            ):
                shown.add(part)
                click.echo(f"{label}: {done}/{total}", err=True)

        yield report
