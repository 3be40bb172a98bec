"""Where the guard's files are. The hook reads this before every command, so it imports no library."""

import os
import sys

from think_cycle.project import checkouts, find_project, git_root, is_linked_worktree, is_within, main_checkout

POLICY_FILE = ".think-cycle.toml"
OWN_FOLDER = ".think-cycle"
RECORDS_FOLDER = f"{OWN_FOLDER}/records"

_APP = "think-cycle"
_PRIME = 2**128 - 159


def config_folder() -> str:
    """As platformdirs gives it."""
    return _user_folder("XDG_CONFIG_HOME", "~/Library/Application Support", "~/.config", "")


def cache_folder() -> str:
    """As platformdirs gives it."""
    return _user_folder("XDG_CACHE_HOME", "~/Library/Caches", "~/.cache", "Cache")


def trusted_copy(project: str) -> str:
    return os.path.join(config_folder(), "trusted", f"{file_name(project)}.json")


def conversations_folder() -> str:
    return os.path.join(cache_folder(), "conversations")


def conversation_file(conversation: str, kind: str = "json") -> str:
    return os.path.join(conversations_folder(), f"{file_name(conversation)}.{kind}")


def baseline_file(conversation: str, project: str) -> str:
    return os.path.join(conversations_folder(), f"{file_name(conversation)}-{file_name(project)}.json")


def cycle_file(session_id: str, kind: str) -> str:
    return os.path.join(conversations_folder(), f"{session_id}.{kind}")


def trusted_as(project: str) -> str:
    """Worktrees share the trust of the first, unless one was trusted by itself under release 0.1."""
    first = main_checkout(project)
    return project if first == project or os.path.lexists(trusted_copy(project)) else first


def has_policy(project: str) -> bool:
    if not project:
        return False
    return os.path.lexists(os.path.join(project, POLICY_FILE)) or os.path.lexists(trusted_copy(trusted_as(project)))


def policy_folders(folder: str) -> list[str]:
    """Those that have a policy, from here up to the repository's root and on out of a submodule."""
    found = []
    while True:
        found += [folder] if has_policy(folder) else []
        marker = os.path.join(folder, ".git")
        if os.path.isdir(marker) or is_linked_worktree(folder) or folder == os.path.dirname(folder):
            return found
        folder = os.path.dirname(folder)


def tree_of(folder: str, project: str) -> str:
    """The root of the work that is done in `folder`, by an agent that was started in `project`."""
    if found := policy_folders(folder):
        return found[0]
    root = git_root(folder)
    same = (each for each in checkouts(project) if is_within(folder, each))
    if is_linked_worktree(root or folder) or not git_root(project):
        same = (each for each in same if git_root(each) == root)
    return next(same, root or folder)


def policy_project(working_directory: str | None = None) -> str:
    """The project as the server finds it or, if that has no policy, the nearest folder up from here that has."""
    project = find_project(None, working_directory)
    if has_policy(project) or os.environ.get("CLAUDE_PROJECT_DIR"):
        return project
    folder = os.path.realpath(working_directory or os.getcwd())
    top = git_root(folder)
    while not has_policy(folder):
        if folder in (top, os.path.dirname(folder)):
            return project
        folder = os.path.dirname(folder)
    return folder


def file_name(text: str) -> str:
    """Safe whatever `text` holds. Importing hashlib would cost the hook more than all its work."""
    return f"{int.from_bytes(text.encode(errors='surrogatepass')) % _PRIME:032x}"


def read(path: str) -> str:
    """A file's bytes as Latin-1 text. Empty if there is no file to read."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return file.read().decode("latin-1")
    except OSError:
        return ""


def mark(conversation: str, kind: str) -> None:
    """Leave an empty file, which says something by being there."""
    if not os.path.exists(path := conversation_file(conversation, kind)):
        append(path, "")


def append(path: str, line: str) -> None:
    """One write, so that hooks which run at the same time need no lock."""
    _write(path, line, os.O_APPEND)


def replace(path: str, text: str) -> None:
    """Whole or not at all. Unlike the store's files, the hooks' are not synced: that would cost every command."""
    temporary = f"{path}.{os.urandom(4).hex()}.tmp"
    _write(temporary, text, os.O_EXCL)
    os.replace(temporary, path)


def _write(path: str, text: str, how: int) -> None:
    os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | how, 0o600), "wb") as file:
        file.write(text.encode())


def _user_folder(variable: str, on_macos: str, elsewhere: str, windows_child: str) -> str:
    if sys.platform == "win32":
        base = os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/AppData/Local")
        return os.path.normpath(os.path.join(base, _APP, windows_child))
    base = os.environ.get(variable, "").strip()
    if not os.path.isabs(base):
        base = os.path.expanduser(on_macos if sys.platform == "darwin" else elsewhere)
    return os.path.join(base, _APP)
