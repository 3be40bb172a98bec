"""Stands in for an agent: the same confident reasoning, whatever the migration holds. It calls no model."""

import json
import subprocess
import sys

STEPS = {
    "decompose": "It has three parts: create new_orders with a NOT NULL email, copy every row, swap the tables.",
    "alternative": "Instead of a rebuild we could add a trigger against empty emails, but old rows would stay NULL.",
    "critique": "If the copy fails halfway after the old table is dropped, checkout would have no orders table at all.",
    "revision": "To close that gap, migrate.py wraps each file in one transaction, so an error rolls everything back.",
    "synthesis": "So we choose the rebuild, because 1,000 rows copy in under a second and the schema then enforces it.",
    "verification": "Run count_rows.py on a copy in memory: it passes if the count is 1,000 before and after the swap.",
}
MORE = [
    ("critique", "A writer that inserts during the swap could hit a locked database and lose that customer's basket."),
    ("synthesis", "Deploy at 03:00 with the shop in maintenance mode, since no writer can then collide with the lock."),
]

server = subprocess.Popen(["think-cycle", "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
    return json.loads(server.stdout.readline())["result"] if "id" in message else None


def cycle(**arguments):
    result = send(id=2, method="tools/call", params={"name": "think_cycle", "arguments": arguments})
    if result.get("isError"):
        sys.exit(result["structuredContent"]["errorMessage"])
    return result["structuredContent"]


client = {"name": "example", "version": "1"}
send(id=1, method="initialize", params={"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
send(method="notifications/initialized")

session = cycle(
    action="start",
    goal="Make orders.email NOT NULL with a migration",
    files=["migrations/002_email.sql"],
    commands=["python3 migrate.py"],
    steps=[{"thoughtType": kind, "thought": text} for kind, text in [*STEPS.items(), *MORE]],
)["sessionId"]
(check,) = cycle(action="step", sessionId=session, check="rows")["checks"]
print(f"check:    {check['outcome']}: {check.get('output', '')}")
reply = cycle(
    action="finalize",
    sessionId=session,
    finalAnswer="Rebuild orders with a NOT NULL email in one transaction, at 03:00 in maintenance mode.",
    constraintCheck="No order is lost: count_rows.py compares the count of 1,000 before and after the swap.",
)
print(f"finalize: {reply['status']} {reply.get('verification') or ' '.join(reply['gate']['reasonCodes'])}")
print(f"record:   {reply['record']}" if "record" in reply else f"next:     {reply['nextPrompts'][0]}")
server.stdin.close()
server.wait()
