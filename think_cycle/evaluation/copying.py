"""Copying a case's project folder, so that nothing done to the copy reaches the original."""

import os
import shutil
from pathlib import Path

from think_cycle.core.text import excerpt
from think_cycle.errors import Refusal


def copy_project(source: Path, copy: Path) -> None:
    def is_left_out(path: Path) -> bool:
        # A virtual environment's scripts would go on working on the original. The source may hold the copy's folder.
        return path.name.lower() == ".git" or os.path.isfile(path / "pyvenv.cfg") or path == copy.parent

    def left_out(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if is_left_out(Path(folder, name))]

    try:
        shutil.copytree(source, copy, symlinks=True, ignore=left_out, dirs_exist_ok=True)
    except OSError as error:
        raise Refusal(f"cannot copy {source}: {excerpt(str(error), 300)}") from None
    for link in filter(Path.is_symlink, copy.rglob("*")):
        if not Path(os.path.realpath(link)).is_relative_to(copy):
            raise Refusal(
                f"{source / link.relative_to(copy)} is a link that leads out of the copy; remove it, or put a copy "
                "of its target in its place"
            )
