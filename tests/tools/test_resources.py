import json

from tests.support import stories
from tests.support.sample import ANSWER, CONSTRAINTS, GOAL, STEPS, conclude


def test_the_prompt_starts_a_cycle_that_is_then_a_resource(user, server):
    with stories.workspace_of(user) as workspace:
        older = [stories.Writer(workspace, "chain", f"Queue {number}").id for number in range(55)]
        others = stories.Writer(workspace.of_owner("someone else"), "chain", "Private").id

    assert "error" in server.request("prompts/get", {"name": "gated_cycle", "arguments": {"goal": " "}})
    arguments = {"goal": GOAL, "constraints": "; ".join(CONSTRAINTS)}
    (message,) = server.request("prompts/get", {"name": "gated_cycle", "arguments": arguments})["result"]["messages"]
    call = json.loads(message["content"]["text"].split("\n\n")[1])
    assert call == {"action": "start", "goal": GOAL, "constraints": CONSTRAINTS}
    session_id = server.call("think_cycle", **call, steps=STEPS)["sessionId"]
    reply = conclude(server, session_id, exportReport="json")
    assert json.loads(reply["exportedReport"])["answer"] == ANSWER and '"events"' not in reply["exportedReport"]

    first = server.request("resources/list")["result"]
    second = server.request("resources/list", {"cursor": first["nextCursor"]})["result"]
    listed = first["resources"] + second["resources"]
    assert [each["uri"].rpartition("/")[2] for each in listed] == [session_id, *reversed(older)]
    assert "nextCursor" not in second and listed[0]["description"] == "Approved, claimed; 10 steps"

    for template in server.request("resources/templates/list")["result"]["resourceTemplates"]:
        uri = template["uriTemplate"].format(id=session_id)
        (contents,) = server.request("resources/read", {"uri": uri})["result"]["contents"]
        assert ANSWER in contents["text"] and contents["mimeType"] == template["mimeType"]

    for uri in (f"think-cycle://sessions/{others}", "think-cycle://sessions/../x", listed[0]["uri"] + "/pdf", "x:y"):
        assert server.request("resources/read", {"uri": uri})["error"]["code"] == -32602
    assert "cursor" in server.request("resources/list", {"cursor": "-1"})["error"]["message"]
