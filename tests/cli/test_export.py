import contextlib
import json
import sqlite3

from tests.support import stories
from tests.support.host import User
from tests.support.sample import ANSWER


def test_a_report_goes_to_standard_output_or_a_file(user):
    with stories.workspace_of(user) as workspace:
        session_id = stories.chinese(workspace).id
    report = user.run("export", session_id[:8], LANG="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0").stdout
    assert report.startswith("# 把订单表迁移到分区表")

    (user.project / "old.md").write_text("old")
    for name, start in {"old.md": report, "a.HTML": "<!doctype html>", "a.mmd": "graph TD"}.items():
        assert user.run("export", session_id, "-o", name).stdout == ""
        assert (user.project / name).read_text(encoding="utf-8").startswith(start)

    log = user.log(session_id).read_bytes()
    mistakes = [
        (["nope", "-o", "old.md"], 1, "nope"),
        ([session_id, "-o", "missing/a.md"], 1, "cannot write"),
        ([session_id, "-o", user.log(session_id)], 1, "among the session logs"),
        ([session_id, "--format", "pdf"], 2, "markdown"),
        ([session_id, "--all"], 2, "not both"),
        (["--all"], 2, "of one session"),
    ]
    for arguments, code, cause in mistakes:
        done = user.run("export", *arguments)
        assert (done.returncode, done.stdout) == (code, "") and cause in done.stderr
    assert (user.project / "old.md").read_text(encoding="utf-8") == report
    assert user.log(session_id).read_bytes() == log


def test_json_imports_again_without_loss_but_approves_nothing(user, tmp_path):
    with stories.workspace_of(user) as workspace:
        ids = [write(workspace).id for write in (stories.observed, stories.waived, stories.branched, stories.awkward)]
    one, every = tmp_path / "one.json", tmp_path / "every.jsonl"
    user.run("export", ids[0], "-o", one)
    user.run("export", "--all", "-o", every)

    other = User(tmp_path / "other")
    assert other.run("import", one, every).returncode == 0
    before, after = (
        {export["id"]: export for export in map(json.loads, text.rstrip("\n").split("\n"))}
        for text in (every.read_text(encoding="utf-8"), other.run("export", "--format", "json").stdout)
    )
    assert sorted(before) == sorted(after) == sorted(ids)
    for session_id in ids:
        start, *events = before[session_id]["events"]
        *again, import_mark = after[session_id]["events"]
        assert again == [start | {"project": str(other.project)}, *events] and import_mark["imported"]
        assert after[session_id]["thoughts"] == before[session_id]["thoughts"]
    assert [after[ids[0]][name] for name in ("outcome", "approved", "answer")] == ["imported", False, ANSWER]


def test_sqlite_holds_every_readable_session(user):
    with stories.workspace_of(user) as workspace, stories.workspace_of(user, user.home) as elsewhere:
        chain, cycle, broken = (write(workspace).id for write in (stories.branched, stories.observed, stories.claimed))
        stories.awkward(elsewhere)
    assert user.run("export", "--all", "--format", "sqlite", "-o", "all.db").returncode == 0
    user.log(broken).write_text("not a log\n")
    done = user.run("export", "--all", "-o", "all.db")
    assert done.returncode == 1 and broken in done.stderr and "leaves out 1" in done.stderr

    assert "only for browsing" in user.run("import", "all.db").stderr
    with contextlib.closing(sqlite3.connect(user.project / "all.db")) as db:

        def rows(query, *values):
            return db.execute(query, values).fetchall()

        assert rows("SELECT outcome, approved FROM sessions") == [("ungated", 0), ("observed", 1), ("thinking", 0)]
        assert rows("SELECT thought_number FROM thoughts WHERE session_id = ? AND NOT counted", cycle) == [(8,)]
        assert rows("SELECT thought_number, revises_thought FROM thoughts WHERE revises_thought") == [(7, 1)]
        assert rows("SELECT id, origin_thought, status FROM branches WHERE session_id = ? ORDER BY id", chain) == [
            ("plan B (fast)", 2, "closed"),
            ("tax client", 2, "merged"),
        ]
        tagged = "SELECT thought FROM tags JOIN thoughts USING (session_id, position) WHERE tag = ?"
        assert rows(tagged, stories.AWKWARD[8]) == [(stories.AWKWARD[8],)]
        assert rows("PRAGMA foreign_key_check") == []
    assert user.run("export", cycle, "--format", "sqlite", stdin=b"").stdout.startswith(b"SQLite format 3\0")
