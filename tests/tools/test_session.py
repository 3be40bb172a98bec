import pytest

from tests.support.sample import CONSTRAINTS, GOAL, STEPS, TEXTS, approved, conclude, worked


def session(server, action, **arguments):
    return server.call("think_session", action=action, **arguments)


def test_one_call_gets_an_agent_back_to_work(user):
    before = user.serve()
    for number in range(1, 41):
        chain = before.call(
            "think", thought=f"{TEXTS[number % 10]} {'padding ' * 300}", thoughtNumber=number, goal=GOAL
        )
    after = user.serve()
    resumed = session(after, "resume")
    assert (resumed["goal"], resumed["thoughts"], resumed["next"]) == (GOAL, 40, "Call think with thoughtNumber=41.")
    assert len(resumed.text) < 3000
    assert after.call("think", thought=TEXTS[0])["sessionId"] == chain["sessionId"]

    cycle = worked(before, STEPS[:3])
    resumed = session(after, "resume", sessionId=cycle)
    assert resumed["constraints"] == CONSTRAINTS and 'thoughtType="critique"' in resumed["next"]
    approved(before)
    assert session(user.serve(), "resume")["sessionId"] == cycle
    assert [each["goal"] for each in session(after, "list")["sessions"]] == [GOAL] * 3


def test_resuming_an_older_chain_of_a_scope_makes_it_the_one_that_goes_on(shared_server):
    older = shared_server.call("think", thought=TEXTS[0], thoughtNumber=1)
    shared_server.call("think", thought=TEXTS[1], thoughtNumber=1, scopeId=older["scopeId"])
    session(shared_server, "resume", sessionId=older["sessionId"])
    assert shared_server.call("think", thought=TEXTS[2], thoughtNumber=2)["sessionId"] == older["sessionId"]


def test_tags_reflection_and_exports(shared_server):
    texts = [
        "Cache the rendered invoice totals in memory.",
        "Measure the database load first.",
        "Cache the rendered invoice totals in memory again.",
        "Do not measure the database load.",
    ]
    for number, text in enumerate(texts, 1):
        shared_server.call("think", thought=text, thoughtNumber=number, totalThoughts=8, confidence=2 * number)
    session(shared_server, "tag", thoughtNumber=2, tags=[" Risk ", "todo"])
    assert session(shared_server, "tag", thoughtNumber=2, removeTags="TODO")["tags"] == ["risk"]
    assert session(shared_server, "tag", thoughtNumber=9, tags="x").error

    reflected = session(shared_server, "reflect")
    assert (reflected["circular"], reflected["contradictions"]) == ([[1, 3]], [[2, 4]])
    assert reflected["gaps"] == ["No thought states its assumptions."]
    assert (reflected["progress"]["trend"], reflected["progress"]["percent"]) == ("rising", 50)
    for form in ("markdown", "json", "mermaid", "ascii"):
        assert "Measure the" in session(shared_server, "export", format=form)["content"]


def test_restoring_forks_and_never_rewinds(shared_server):
    original = shared_server.call("think", thought=TEXTS[0], thoughtNumber=1)["sessionId"]
    session(shared_server, "checkpoint", name="../план 1")
    shared_server.call("think", thought=TEXTS[1])
    fork = session(shared_server, "restore", name="../план 1")
    assert (fork["thoughts"], fork["forkedFrom"]) == (1, original)
    assert shared_server.call("think", thought=TEXTS[2])["sessionId"] == fork["sessionId"] != original
    assert session(shared_server, "resume", sessionId=original)["latest"][1].startswith("2: One option")
    assert "no checkpoint" in session(shared_server, "restore", name="unknown").text


def test_a_fork_of_an_approved_cycle_must_pass_the_gate_itself(shared_server):
    session(shared_server, "checkpoint", name="approved", sessionId=approved(shared_server))
    fork = session(shared_server, "restore", name="approved")["sessionId"]
    assert shared_server.cycle("status", sessionId=fork)["status"] == "ready"
    assert conclude(shared_server, fork, finalAnswer="All done, thank you.").codes == ["ANSWER_UNSUPPORTED"]


def test_the_method_deepens_and_takes_any_stack(shared_server):
    def method(**more):
        return shared_server.call("think_logic", target="The payment retry path", focus="reliability", **more).text

    quick, standard, deep = (method(depth=depth) for depth in ("quick", "standard", "deep"))
    assert "deadline" not in quick and "deadline" in standard and "production" in standard
    assert "refute" not in standard and "refute" in deep and "source evidence" in deep
    assert all(text in method(stack=["Next.js", "elixir"]) for text in ("server action", "- elixir: "))
    assert "root-cause" in method(strategy="guessing") and "# Analysis" not in method(strategy="guessing")


@pytest.mark.parametrize(
    "name", ["first-principles", "red-team", "convergent", "divergent", "root-cause", "decision-matrix"]
)
def test_each_strategy_adds_its_steps(shared_server, name):
    text = shared_server.call("think_logic", target="The payment retry path", strategy=name.replace("-", "_")).text
    assert f"## Strategy: {name}" in text and "\n6. " in text
