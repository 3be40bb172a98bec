import json

ALLOWED = {"type", "description", "enum", "items", "properties", "required"}


def size(value):
    return len(json.dumps(value, separators=(",", ":")))


def check_flat(schema):
    assert set(schema) <= ALLOWED and isinstance(schema["type"], str)
    for child in [*schema.get("properties", {}).values(), *([schema["items"]] if schema["type"] == "array" else [])]:
        check_flat(child)


def test_the_tool_list_is_small_and_flat_enough_for_every_host(shared_server):
    tools = shared_server.tools()
    assert len(tools) == 9 and size(tools) <= 9_000
    for tool in tools:
        check_flat(tool["inputSchema"])
        assert size(tool["inputSchema"]) < 4000 and len(tool["description"]) <= 1024


def test_only_the_tool_that_runs_checks_says_that_it_reaches_outside(shared_server):
    reaching = [tool["name"] for tool in shared_server.tools() if tool["annotations"].get("openWorldHint", True)]
    assert reaching == ["think_cycle"]


def test_the_instructions_stand_alone_in_512_characters_and_fit_in_2_kb(shared_server):
    instructions = shared_server.hello["instructions"]
    assert len(instructions.split("\n\n")[0]) <= 512 and len(instructions.encode()) <= 2000


def test_tools_narrows_the_list(user):
    server = user.serve("--tools", "think_cycle, think_recall")
    assert [tool["name"] for tool in server.tools()] == ["think_cycle", "think_recall"]
    assert size(server.tools()) <= 4000 and server.call("think", thought="Not offered").error
    wrong = user.run("serve", "--tools", "think_cycel")
    assert wrong.returncode == 2 and "think_cycel" in wrong.stderr
