"""One working tree for each cycle, check, command and stop."""

import json
import os

from tests.support.guarded import MIGRATION, POLICY, SAFE, UNSAFE, UPGRADE, Conversation, Project, approve, start
from tests.support.sample import conclude


def test_a_worktree_is_judged_by_its_own_files_under_the_first_checkouts_trust(user, server):
    project = Project(user)
    ours = Conversation(user, CLAUDE_PROJECT_DIR=str(user.project))
    ours.send("SessionStart")
    project.git("worktree", "add", "-b", "side", side := user.project / "trees/side")
    project.write(f"trees/side/{MIGRATION}", UNSAFE)
    ours.folder = side
    assert f'directory="{side}", a goal and files=["{MIGRATION}"]' in ours.stop()["reason"]
    assert "another worktree" in start(server, files=[str(side / MIGRATION)]).text
    assert "one of its worktrees" in start(server, directory=str(user.home)).text

    misplaced = start(server)
    assert f'directory="{side}"' in ours.told(misplaced)
    assert approve(server, misplaced["sessionId"])["verification"] == "claimed"
    assert f"is for {user.project}, not for {side}" in ours.denial(UPGRADE)

    begun = start(server, directory="trees/side", check="rows")
    session = ours.saw(begun)
    assert begun.codes == ["CHECK_FAILED"]
    project.write(f"trees/side/{MIGRATION}", SAFE)
    assert (side / conclude(server, session, check="rows")["record"]).exists()
    assert ours.denial(UPGRADE) is None and "which worktree or folder" in ours.denial(f'cd "$THERE" && {UPGRADE}')
    assert json.loads(user.log(session).read_text().splitlines()[0])["format"] == 2

    ours.folder = user.project
    assert ours.denial(f"cd trees/side && {UPGRADE}") is None
    assert f'Run "cd {side} && {UPGRADE}" by itself' in ours.denial(f"cd trees/side; {UPGRADE}; ls")
    for elsewhere in ("cd trees/side/migrations &&", "cd trees/side && DB=prod"):
        assert "by itself" not in ours.denial(f"{elsewhere} {UPGRADE} && ls")
    project.write(f"trees/side/{MIGRATION}", "DROP TABLE orders;")
    assert f"trees/side/{MIGRATION}" in ours.stop()["reason"]
    assert session in user.run("list", cwd=side).stdout


def test_a_host_in_a_subfolder_works_under_the_policy_above(user):
    project = Project(user)
    project.write(MIGRATION, SAFE)
    inside = user.project / "migrations"
    ours = Conversation(user, CLAUDE_PROJECT_DIR=str(inside))
    ours.folder = inside
    server = user.serve(cwd=inside, CLAUDE_PROJECT_DIR=str(inside))
    assert ours.denial(UPGRADE)
    session = ours.saw(start(server, files=["1.sql"]))
    assert approve(server, session)["verification"] == "observed" and ours.denial(UPGRADE) is None
    project.write(MIGRATION, UNSAFE)
    assert f"{MIGRATION} changed" in ours.denial(UPGRADE)


def test_a_host_in_a_parent_folder_finds_the_policy_below(user):
    project = Project(user, POLICY.replace('"alembic upgrade*"', '"alembic upgrade*", "python migrate.py"'))
    ours = Conversation(user)
    ours.folder, line = user.home, f"cd project && {UPGRADE}"
    ours.send("SessionStart")
    project.write(MIGRATION, SAFE)
    assert f"project/{MIGRATION}" in ours.stop()["reason"]
    assert ours.denial(UPGRADE) is None and ours.denial("python project/migrate.py")
    assert f'directory="{user.project}"' in ours.denial(line)
    assert "Write that out" in ours.denial(f'for d in */; do (cd "$d" && {UPGRADE}); done')
    server = user.serve(cwd=user.home)
    assert "does not apply" in start(server, files=[f"project/{MIGRATION}"])["warnings"][0]
    approve(server, ours.saw(start(server, directory="project", files=[f"project/{MIGRATION}"], commands=[line])))
    assert ours.denial(f"{line} 2>&1 | tail -5") is None and ours.stop() == {}


def test_an_approval_opens_nothing_where_the_agent_has_wandered_off(user, server):
    Project(user)
    ours = Conversation(user, CLAUDE_PROJECT_DIR=str(user.project))
    approve(server, ours.saw(start(server)))
    (elsewhere := user.home / "elsewhere").mkdir()
    ours.folder = elsewhere
    assert f"no approval from there covers {elsewhere}" in ours.denial(UPGRADE)


def test_what_a_merge_or_a_switch_brought_is_not_the_agents_but_its_commits_are(user):
    project = Project(user, trusted=False)
    project.git("switch", "-c", "theirs")
    project.write("migrations/theirs.sql", SAFE)
    project.commit()
    project.git("switch", "-c", "ours", "base")
    ours = Conversation(user)
    ours.send("SessionStart")
    project.git("switch", "theirs")
    assert ours.stop() == {}
    project.git("switch", "ours")
    project.write(MIGRATION, SAFE)
    project.commit()
    project.git("merge", "theirs", "--no-commit")
    assert f"no approval: {MIGRATION}." in ours.stop()["reason"]
    project.commit()
    assert f"no approval: {MIGRATION}." in ours.send("Stop", last_assistant_message="Done.")["reason"]

    said = ours.send("Stop", last_assistant_message="I left 1.sql alone; it was there before.")
    assert list(said) == ["systemMessage"] and MIGRATION in said["systemMessage"] and ours.stop() == {}
    os.chmod(project.path / MIGRATION, 0o755)
    assert MIGRATION in ours.stop()["reason"]


def test_a_worktree_that_the_agent_adds_is_watched_and_its_approved_work_can_be_merged(user, local):
    project = Project(user)
    ours, side = Conversation(user), user.home / "side"
    ours.send("SessionStart")
    assert ours.denial("git worktree add -b side ../side") is None
    project.git("worktree", "add", "-b", "side", side)
    (side / MIGRATION).write_text(SAFE)
    for boast in ("Done.", f"Done. I added {MIGRATION}."):
        assert str(side / MIGRATION) in ours.send("Stop", last_assistant_message=boast)["reason"]
    approve(local, start(local, directory=str(side))["sessionId"])
    for arguments in (("-C", side, "add", "."), ("-C", side, "commit", "-m", "work"), ("merge", "side")):
        project.git(*arguments)
    project.git("worktree", "remove", side)
    assert ours.stop() == {}

    project.git("switch", "-c", "spike")
    project.write("migrations/2.sql", UNSAFE)
    project.commit()
    project.git("switch", "-")
    assert "on another branch without one: migrations/2.sql" in ours.stop()["systemMessage"] and ours.stop() == {}
