"""Which project a process works in. The hook runs this before every command, so it imports only `os`."""

import os


def find_project(named: str | None = None, working_directory: str | None = None) -> str:
    if chosen := named or os.environ.get("CLAUDE_PROJECT_DIR"):
        return os.path.realpath(os.path.expanduser(chosen))
    start = os.path.realpath(working_directory or os.getcwd())
    return git_root(start) or start


def git_root(folder: str) -> str | None:
    while not os.path.exists(os.path.join(folder, ".git")):
        folder, child = os.path.dirname(folder), folder
        if folder == child:
            return None
    return folder
