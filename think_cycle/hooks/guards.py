"""A policy, or the user's settings, as plain data that the hook reads without a TOML parser or a model."""

import json
import os

from think_cycle.guard import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from think_cycle.guard.shell.command import Command
    from think_cycle.guard.shell.matching import Patterns


class Guards:
    """Those of the folder "" are the user's own."""

    def __init__(self, folder: str, kept: "dict[str, Any]", is_new: bool) -> None:
        self.folder, self.is_new = folder, is_new  # new: the files changed since the last event
        self.rules: list[tuple[str, list[str], list[str]]] = kept["rules"]  # name, commands and exceptions
        self._programs: set[str] = set(kept.get("programs", ["*"]))  # an older cache has none
        self.watch: dict[str, list[str]] = kept["watch"]
        self.packs: list[str] = kept["packs"]
        self.confirm: list[str] = kept["confirm"]
        self.witness: bool = kept["witness"]
        self.fault: str = kept["fault"]
        self.is_blind: bool = kept["blind"]  # it is damaged, and nothing is left to tell what it guarded
        self._patterns: list[tuple[str, Patterns]] | None = None
        self._any: Patterns | None = None

    @property
    def notice(self) -> str:
        return f"think-cycle: {self.fault}. Until that is mended, nothing can be approved."

    def holding(self, command: "Command") -> list[str]:
        """The names of the rules that hold it."""
        if "*" not in self._programs and self._programs.isdisjoint(command.names):
            return []
        from think_cycle.guard.shell.matching import Patterns

        if self._any is None:
            self._any = Patterns([pattern for _, patterns, _ in self.rules for pattern in patterns])
        if not self._any.fitting(command):
            return []
        if self._patterns is None:
            self._patterns = [(name, Patterns(patterns, excepted)) for name, patterns, excepted in self.rules]
        return [name for name, patterns in self._patterns if patterns.matches(command)]


def load(folder: str) -> Guards:
    if folder:
        sources = [os.path.join(folder, places.POLICY_FILE), places.trusted_copy(places.trusted_as(folder))]
        name, key = folder, repr([(os.path.lexists(path), places.read(path)) for path in sources])
    else:
        # No password may go into a name, not even mangled.
        given = [
            item for item in sorted(os.environ.items()) if item[0].startswith("THINK_MCP_") and "URL" not in item[0]
        ]
        config = os.path.join(places.config_folder(), "config.toml")
        name, key = repr(given), stamp(config)
        if not (given or key):
            return Guards("", NOTHING, False)
    path = os.path.join(places.cache_folder(), "guards", f"{places.file_name(name)}.json")
    key = places.file_name(key + stamp(__file__))  # another release may compile it otherwise
    last_known = NOTHING
    try:
        kept = json.loads(places.read(path))
        guards, last_known = Guards(folder, kept, False), kept
        if kept["key"] == key:
            return guards
    except (ValueError, LookupError, TypeError):
        pass
    from think_cycle.hooks.compiling import compile_and_keep

    return Guards(folder, compile_and_keep(folder, last_known, path, key), True)


def packs_named(names: list[str]) -> "dict[str, Any]":
    path = os.path.join(places.cache_folder(), "guards", f"{'-'.join(sorted(names))}.json")
    try:
        kept: dict[str, Any] = json.loads(places.read(path))
        if kept["key"] == stamp(__file__):
            return kept
    except (ValueError, LookupError, TypeError):
        pass
    from think_cycle.hooks.compiling import compile_packs

    return compile_packs(names, path, stamp(__file__))


def stamp(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"


NOTHING: "dict[str, Any]" = {
    **{name: [] for name in ("rules", "programs", "packs", "confirm")},
    **{"watch": {"patterns": []}, "witness": False, "fault": "", "blind": False},
}
