import json
from pathlib import Path

SAMPLES = Path(__file__).parent.parent / "support" / "samples"
URL = "postgres://app:hunter2-very-long@db/shop"


def stored(user):
    return b"".join(
        path.read_bytes() for path in user.data.rglob("*") if path.is_file() and "exports" not in path.parts
    )


def test_a_secret_is_not_cut_in_two_where_a_topic_is_shortened(user):
    saved = json.loads((SAMPLES / "deep-think" / "funicular.json").read_text())
    thought = {"thought": f"{'w' * 127} {URL} end", "thoughtNumber": 1, "nextThoughtNeeded": False}
    saved["thoughtHistory"] = [saved["thoughtHistory"][0] | thought]
    (user.project / "saved.json").write_text(json.dumps(saved))
    assert user.run("import", "saved.json").returncode == 0
    assert b"app:***@db" in stored(user) and b"hunter2" not in stored(user)


def test_the_worklog_dialects_own_import_masks_too(user):
    server = user.serve("--dialect", "worklog")
    saved = json.loads((SAMPLES / "worklog" / "exports" / "hangar.json").read_text())
    saved["thoughts"][0]["thought"] = f"Connected to {URL}"
    Path(server.call("export_session", file_path="x.json")["file_path"]).write_text(json.dumps(saved))
    assert server.call("import_session", file_path="x.json")["status"] == "success"
    assert b"app:***@db" in stored(user) and b"hunter2" not in stored(user)
