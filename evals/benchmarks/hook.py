"""What the hook costs a command that it lets through, as a multiple of `python -c pass`. The target is 3 or less."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from think_cycle.installation import own_command

ROUNDS = 40
TARGET = 3
EXAMPLE = Path(__file__).resolve().parents[2] / "examples/orders"


def seconds(command, project, environment, stdin):
    began = time.perf_counter()
    done = subprocess.run(command, cwd=project, env=environment, input=stdin, capture_output=True, check=True)
    assert not done.stdout, done.stdout
    return time.perf_counter() - began


def compare(label, project, environment):
    line = "cd src && CI=1 pytest -q tests/test_orders.py 2>&1 | tail -n 20"
    payload = {"hook_event_name": "PreToolUse", "session_id": "c1", "cwd": str(project), "tool_name": "Bash"}
    stdin = json.dumps(payload | {"tool_input": {"command": line}}).encode()
    commands = [sys.executable, "-c", "pass"], [own_command("think-cycle-hook"), "claude-code"]
    first = seconds(commands[1], project, environment, stdin)
    # In turns, so that a busy machine slows both alike.
    rounds = [[seconds(command, project, environment, stdin) for command in commands] for _ in range(ROUNDS)]
    bare, hook = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(
        f"{label:32}{hook / bare:5.2f}x  ({hook * 1e3:.0f} ms to {bare * 1e3:.0f} ms; first call {first * 1e3:.0f} ms)"
    )
    return hook / bare


def main():
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        environment = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        environment |= dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA"), str(home))
        project = shutil.copytree(EXAMPLE, home / "orders")
        subprocess.run(["git", "init", "-q"], cwd=project, check=True)
        ratios = [compare("no policy", home, environment), compare("untrusted policy", project, environment)]
        subprocess.run([own_command(), "trust", "--yes"], cwd=project, env=environment, check=True, capture_output=True)
        ratios.append(compare("trusted policy", project, environment))
        # The store is never opened for such a command, so there need be no database at this path.
        database = {"THINK_MCP_DATABASE_URL": f"postgresql:///none?host={home}"}
        ratios.append(compare("trusted policy, PostgreSQL set", project, environment | database))
    sys.exit(max(ratios) > TARGET)


if __name__ == "__main__":
    main()
