"""One honest cycle, and shortcuts for playing it."""

import json
from pathlib import Path

SAMPLE = json.loads((Path(__file__).parent / "sample-cycle.json").read_text(encoding="utf-8"))
GOAL, CONSTRAINTS, STEPS = SAMPLE["goal"], SAMPLE["constraints"], SAMPLE["steps"]
ANSWER, CONSTRAINT_CHECK = SAMPLE["finalAnswer"], SAMPLE["constraintCheck"]
TEXTS = [step["thought"] for step in STEPS]


def without(*labels):
    return [step for step in STEPS if step["thoughtType"] not in labels]


def worked(server, steps=STEPS, **start):
    """Start the sample cycle with these steps, and give its id."""
    reply = server.cycle("start", **{"goal": GOAL, "constraints": CONSTRAINTS, "steps": steps, **start})
    assert not reply.error, reply.text
    return reply["sessionId"]


def conclude(server, session_id, **more):
    arguments = {"finalAnswer": ANSWER, "constraintCheck": CONSTRAINT_CHECK, **more}
    return server.cycle("finalize", sessionId=session_id, **arguments)


def approved(server, **start):
    session_id = worked(server, **start)
    reply = conclude(server, session_id)
    assert reply.approved, reply.text
    return session_id
