"""What a conversation really ran: its test runs, and checksums of the figures that any command printed.

A hook writes it after every command, so this imports no library. No output is kept.
"""

import json
import os
import time
import zlib

from think_cycle.guard import places
from think_cycle.project import git_root, is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from think_cycle.core.events import RunOutcome

KINDS = ("runs", "figures", "offered")
KEPT_SECONDS = 24 * 3600

_MOST_BYTES = {"runs": 64_000, "figures": 400_000}
_MOST_RUNS = 20
_MOST_CONVERSATIONS = 5


class Seen:
    """One test run."""

    def __init__(self, at: float, folder: str, command: str, outcome: "RunOutcome", failing: list[str]) -> None:
        self.at, self.folder, self.command, self.outcome, self.failing = float(at), folder, command, outcome, failing

    def bears_on(self, tree: str) -> bool:
        """It ran in that tree, or in a folder that holds it; not in another worktree, even one that lies within."""
        root = git_root(self.folder)
        is_related = is_within(self.folder, tree) or is_within(tree, self.folder)
        is_apart = (
            root and root != git_root(tree) and not (is_within(root, tree) and tree in places.policy_folders(root))
        )
        return is_related and not is_apart


class Figures:
    def __init__(self, conversations: "Iterable[str]") -> None:
        self._files = [_file(each, "figures") for each in conversations]
        self._kept: str | None = None

    def __contains__(self, figure: object) -> bool:
        if self._kept is None:
            self._kept = "".join(map(places.read, self._files))
        return _checksum(str(figure)) in self._kept


def note_run(conversation: str, run: Seen) -> None:
    _add(conversation, "runs", json.dumps(vars(run)))


def note_figures(conversation: str, figures: "Iterable[str]") -> None:
    _add(conversation, "figures", " ".join(map(_checksum, figures)))


def link(session_id: str, conversation: str, is_witnessed: bool) -> None:
    """A server cannot tell which conversation calls it, so the hook leaves word under the cycle's id."""
    earlier, name = conversations_of(session_id), places.file_name(conversation)
    now = [each for each in earlier if each != name] + [name] * is_witnessed
    if now != earlier:
        places.replace(places.cycle_file(session_id, "witness"), " ".join(now[-_MOST_CONVERSATIONS:]))


def conversations_of(session_id: str) -> list[str]:
    """By the names of their files."""
    return [name for name in places.read(places.cycle_file(session_id, "witness")).split() if name.isalnum()]


def is_told(conversations: list[str]) -> bool:
    """Whether their host tells what ran. Hooks that an earlier release installed are not told."""
    return any(
        os.path.exists(_file(each, "figures")) or not os.path.exists(_file(each, "offered")) for each in conversations
    )


def runs_of(conversations: list[str], tree: str) -> list[Seen]:
    """The last few that bear on a tree, oldest first."""
    runs = []
    for line in (line for each in conversations for line in places.read(_file(each, "runs")).splitlines()):
        try:
            runs.append(Seen(**json.loads(line)))
        except (ValueError, TypeError):
            runs.append(Seen(runs[-1].at if runs else time.time(), tree, "a run whose note is damaged", "unknown", []))
    recent = sorted((run for run in runs if run.at > time.time() - KEPT_SECONDS), key=lambda run: run.at)
    bears = {folder: run.bears_on(tree) for folder, run in {run.folder: run for run in recent}.items()}
    return [run for run in recent if bears[run.folder]][-_MOST_RUNS:]


def _add(conversation: str, kind: str, line: str) -> None:
    path = places.conversation_file(conversation, kind)
    places.append(path, f"{line}\n")
    if os.path.getsize(path) > _MOST_BYTES[kind]:
        places.replace(path, places.read(path)[-_MOST_BYTES[kind] // 2 :].partition("\n")[2] or f"{line}\n")


def _file(name: str, kind: str) -> str:
    return os.path.join(places.conversations_folder(), f"{name}.{kind}")


def _checksum(figure: str) -> str:
    return f"{zlib.crc32(figure.encode()):08x}"
