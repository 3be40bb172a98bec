import json
import os
import subprocess
import sys

import pytest

from tests.support.guarded import MIGRATION, UNSAFE, UPGRADE, Conversation, Project


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
@pytest.mark.parametrize(("line", "key"), [(UPGRADE, "hookSpecificOutput"), ("ls", "systemMessage")])
def test_a_hook_that_runs_out_of_time_denies_only_what_may_be_guarded(user, line, key):
    Project(user, trusted=False)
    (user.project / ".git/index").unlink()
    os.mkfifo(pipe := user.project / ".git/index")  # git waits on it for ever
    script = "from think_cycle.hooks import entry, exchange; exchange.COMMAND_SECONDS = 8; entry.main()"
    payload = {"hook_event_name": "PreToolUse", "session_id": "c", "tool_name": "Bash", "tool_input": {"command": line}}
    options = {"cwd": user.project, "env": user.environment(), "capture_output": True, "text": True}
    done = subprocess.run([sys.executable, "-c", script, "claude-code"], input=json.dumps(payload), **options)
    os.close(os.open(pipe, os.O_RDWR))
    assert done.returncode == 0 and list(json.loads(done.stdout)) == [key] and "over 8 s" in done.stdout


def test_a_line_past_the_limit_is_denied_only_where_something_is_guarded(user):
    ours, line = Conversation(user), "echo " + "x" * 5_000_000
    assert ours.denial(line) is None
    Project(user, trusted=False)
    assert "cannot be read" in ours.denial(line)


def test_damaged_trust_and_a_damaged_baseline_are_reported_and_still_guard(user):
    project = Project(user)
    ours = Conversation(user)
    ours.send("SessionStart")
    project.write(MIGRATION, UNSAFE)
    (baseline,) = user.home.glob(".cache/think-cycle/conversations/*-*.json")
    baseline.write_text("[]")
    refusal = ours.stop()["reason"]
    assert MIGRATION in refusal and "was damaged" in refusal and "was damaged" in ours.stop()["systemMessage"]

    (copy,) = user.home.glob(".config/think-cycle/trusted/*")
    copy.write_text("{")
    (project.path / ".think-cycle.toml").unlink()
    told = ours.send("PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
    assert list(told) == ["systemMessage"] and "trust again" in ours.denial(UPGRADE)
    for compiled in user.home.glob(".cache/think-cycle/guards/*"):
        compiled.unlink()
    assert "What it guards is not known" in ours.denial("ls")
