import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.inprocess import Agent
from tests.support.sample import STEPS, approved, conclude, worked
from think_cycle.base.errors import Refusal
from think_cycle.importers.bundle import Bundle
from think_cycle.service.transfer.imports import import_file

SAMPLES = Path(__file__).parent.parent / "support" / "samples" / "think-mcp"
FILES = sorted(SAMPLES.iterdir())


def load(name):
    return json.loads((SAMPLES / name).read_text())


def listed(user):
    return json.loads(user.run("list", "--all", "--json").stdout)


def insights(server, query):
    return server.call("think_recall", query=query, scope="insights")["matches"]


def test_all_four_files_import_once_however_they_were_saved(user):
    chain = load("thought_session.json") | {
        "deadEnds": [{"path": [1, 2], "reason": "Blinds change nothing", "timestamp": "2026-12-25T09:00:00Z"}]
    }
    runtime = user.project / "runtime.json"
    runtime.write_text(json.dumps({"schemaVersion": 1, "scopes": [{"scopeId": "s"}, {"thinkState": chain}]}))
    assert user.run("import", *FILES, runtime).returncode == 0
    before = listed(user)
    assert len(before) == 3

    for sample in FILES:
        text = json.dumps(json.loads(sample.read_text()), indent="\t").replace("\n", "\r\n")
        (user.project / sample.name).write_bytes(text.encode("utf-8-sig"))
    again = user.run("import", *(sample.name for sample in FILES), runtime)
    assert again.stdout.count("0 session(s) and 0 insight(s)") == 4 and listed(user) == before

    server = user.serve()
    assert [match["standing"] for match in insights(server, "humidifier")] == ["ungated"]
    assert [match["standing"] for match in insights(server, "blinds")] == ["dead-end"]
    assert "humidifier" in server.cycle("start", goal="Why does the harpsichord lose its tuning").text
    found = server.call("think_recall", query="sunlight soundboard", scope="project")["matches"]
    assert [(match["thoughtNumber"], match["standing"]) for match in found] == [(1, "revised")]


def test_an_imported_cycle_is_history_and_never_an_approval(user):
    cycles = load("cycle_sessions.json")
    cycles["sessions"][0] |= {
        "finalApprovedAnswer": "Drip lines at dawn",
        "completedAt": 1798188879700,
        "insightPending": True,
    }
    (user.project / "cycles.json").write_text(json.dumps(cycles))
    assert user.run("import", "cycles.json").returncode == 0
    server = user.serve()
    for cycle in cycles["sessions"]:
        session = cycle["sessionId"]
        for reply in (conclude(server, session), server.cycle("step", sessionId=session, **STEPS[0])):
            assert (reply["status"], reply.codes) == ("blocked", ["IMPORTED"])
            assert reply["loop"]["current"] == len(cycle["thoughts"]) and "finalApprovedAnswer" not in reply
            assert reply.get("importedAnswer") == cycle.get("finalApprovedAnswer")
    assert server.cycle("status")["openCycles"] == []
    assert [(match["standing"], match["imported"]) for match in insights(server, "drip lines")] == [("ungated", True)]


def test_files_in_the_data_directory_are_picked_up_and_what_was_removed_stays_away(user):
    shutil.copytree(SAMPLES, user.data)
    server = user.serve()
    (found,) = insights(server, "humidifier")
    server.call("think_session", action="retract", sessionId=found["sessionId"])
    assert server.call("think", thought="Work of this project", thoughtNumber=2)["thoughtNumber"] == 1
    server.close()
    assert user.run("delete", "--yes", load("cycle_sessions.json")["sessions"][0]["sessionId"]).returncode == 0
    shutil.rmtree(user.data / "index")
    assert insights(user.serve(), "humidifier") == [] and len(listed(user)) == 3
    assert all((user.data / sample.name).read_bytes() == sample.read_bytes() for sample in FILES)


def test_an_export_comes_back_whole_but_approves_nothing_until_judged_here(user):
    server = user.serve()
    done, unfinished = approved(server), worked(server, STEPS[:7])
    for session in (done, unfinished):
        assert user.run("export", session, "--format", "json", "-o", f"{session}.json").returncode == 0
    user.data = user.home / "second"
    assert user.run("import", f"{done}.json", f"{unfinished}.json").returncode == 0
    original = json.loads((user.project / f"{done}.json").read_text())["events"]
    assert json.loads(user.run("export", done, "--format", "json").stdout)["events"][:-1] == original

    server = user.serve()
    assert conclude(server, done).codes == ["IMPORTED"]
    server.cycle("step", sessionId=unfinished, steps=STEPS[7:])
    assert conclude(server, unfinished).approved
    assert "1 already here" in user.run("import", f"{unfinished}.json").stdout
    assert conclude(server, unfinished).approved


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b'{"winningPaths": [\n{"summary": }]}', "line 2"),
        (b'{"name": "package"}', "none of the formats"),
        (b"\x89PNG\xff\xfe", "neither UTF-8"),
        (b'{"winningPaths": [{"summary": "a", "timestamp": 1798188879700}, {"summary": 3}]}', "winningPaths.1.summary"),
        (None, "256 MiB"),
    ],
)
def test_a_bad_file_is_named_with_its_cause_and_nothing_of_it_is_stored(user, content, cause):
    with (user.project / "bad.json").open("wb") as file:
        file.truncate((256 << 20) + 1) if content is None else file.write(content)
    done = user.run("import", "bad.json")
    assert done.returncode == 1 and "bad.json" in done.stderr and cause in done.stderr
    assert not list(user.data.rglob("*.jsonl"))


def test_a_file_just_under_the_limit_is_read(user):
    sample = (SAMPLES / "insights.json").read_bytes()
    (user.project / "padded.json").write_bytes(sample.ljust(256 << 20))
    assert "1 insight(s)" in user.run("import", "padded.json").stdout


def places(value):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [place for key, child in children for place in [(value, key), *places(child)]]


@given(st.sampled_from(FILES), st.integers(0), st.sampled_from([None, "", "x", -1, 1e30, 2**70, [], {}, [[]], True]))
def test_a_file_with_any_one_value_wrong_is_imported_or_refused_whole(tmp_path_factory, sample, choice, wrong):
    folder, document = tmp_path_factory.mktemp("spoilt"), json.loads(sample.read_text())
    holder, key = places(document)[choice % len(places(document))]
    holder[key] = wrong
    (folder / "file.json").write_text(json.dumps(document))
    with Agent(folder / "data") as agent:
        try:
            import_file(agent.workspace, folder / "file.json")
        except Refusal:
            assert not list(folder.rglob("*.jsonl"))
        for each in agent.call("think_session", action="list")["sessions"]:
            assert not agent.call("think_session", action="export", sessionId=each["sessionId"]).error


def with_a_secret(user):
    url = "postgres://app:hunter2-very-long@db/shop"
    cycles, lessons = load("cycle_sessions.json"), load("insights.json")
    cycle = cycles["sessions"][0]
    cycle |= {"goal": f"Move {url}", "finalApprovedAnswer": f"Use {url}", "completedAt": 1798188879700}
    cycle["thoughts"][0]["thought"] = f"Connected to {url}"
    lessons["winningPaths"][0]["summary"] = f"It was {url}"
    for name, content in (("cycles.json", cycles), ("lessons.json", lessons)):
        (user.project / name).write_text(json.dumps(content))
    return "cycles.json", "lessons.json"


def test_secrets_in_another_servers_files_are_not_stored(user):
    assert user.run("import", *with_a_secret(user)).returncode == 0
    stored = b"".join(path.read_bytes() for path in user.data.rglob("*") if path.is_file())
    assert b"app:***@db" in stored and b"hunter2" not in stored


def test_what_was_imported_with_its_secrets_is_not_imported_again(user):
    files = with_a_secret(user)
    with Agent(user.data) as agent:
        with pytest.MonkeyPatch.context() as as_released:
            as_released.setattr(Bundle, "masked", lambda bundle: bundle)
            assert import_file(agent.workspace, user.project / files[0]).sessions == 2
        assert import_file(agent.workspace, user.project / files[0]).unchanged == 2


def test_a_secret_that_is_no_longer_known_does_not_come_in_with_a_second_import(user):
    cycles = load("cycle_sessions.json")
    cycles["sessions"][0] |= {"finalApprovedAnswer": "Log in with Zq8xLm42pTr9", "completedAt": 1798188879700}
    (user.project / "cycles.json").write_text(json.dumps(cycles))
    (user.project / ".env").write_text("DB_PASSWORD=Zq8xLm42pTr9\n")
    assert "2 session(s)" in user.run("import", "cycles.json").stdout
    (user.project / ".env").unlink()
    assert "0 session(s)" in user.run("import", "cycles.json").stdout
    assert not any(b"Zq8xLm42pTr9" in path.read_bytes() for path in user.data.rglob("*") if path.is_file())
