import json

import pytest

from tests.support.sample import ANSWER, GOAL, STEPS, TEXTS, worked

BLOCKER = {"type": "critique", "content": "A revoked session stays valid.", "impact": "blocker"}


class Chain:
    def __init__(self, server, **first):
        self.server, self.sent = server, 0
        self.first = self.think(1, goal=GOAL, **first)

    def think(self, number, more=True, **extra):
        self.sent += 1
        text = TEXTS[self.sent - 1] if self.sent <= len(TEXTS) else f"{TEXTS[self.sent % 10]} Variant {self.sent}."
        arguments = {"thought": text, "thoughtNumber": number, "totalThoughts": 5, "nextThoughtNeeded": more}
        return self.server.call("think", **arguments | extra)

    def done(self, path, **extra):
        return self.server.call("think_done", **{"winningPath": path, "summary": ANSWER, "verdict": "ready", **extra})


@pytest.fixture
def chain(shared_server):
    return Chain(shared_server)


def markers(reply):
    return [warning.partition(":")[0] for warning in reply.get("warnings", reply.get("issues"))]


@pytest.mark.parametrize("number", [None, 0, -3, "two", 2.5, 9])
def test_a_missing_or_unusable_number_is_assigned_and_said(chain, number):
    reply = chain.think(number)
    assert (reply["thoughtNumber"], reply["sessionId"]) == (2, chain.first["sessionId"]) and "assigned" in reply.text


def test_taken_numbers_and_dangling_references_never_trap(chain):
    chain.think(2)
    assert chain.think(2)["thoughtNumber"] == 3
    dangling = chain.think(4, isRevision=True, revisesThought=77, branchFromThought=88)
    assert dangling["status"] == "WARNING" and dangling.text.count("was dropped") == 2
    assert chain.think(5, branchId="no origin")["thoughtNumber"] == 5
    chain.think(6, more=False)
    after_the_end = chain.think(7)
    assert (after_the_end["sessionId"], after_the_end["totalThoughts"]) == (chain.first["sessionId"], 7)
    assert chain.done([1])["status"] == "BLOCKED"


def test_number_one_starts_a_new_chain_and_keeps_the_old(chain):
    new = chain.think(1)
    assert new["scopeId"] != chain.first["scopeId"]
    assert chain.think(2, scopeId=chain.first["scopeId"])["sessionId"] == chain.first["sessionId"]
    beside = chain.think(1, scopeId=chain.first["scopeId"])
    assert beside["scopeId"] == chain.first["scopeId"] and beside["sessionId"] != chain.first["sessionId"]
    assert "ERR_SCOPE_NOT_FOUND" in chain.think(2, scopeId="scope-nowhere-at-all").text


def test_empty_shallow_and_circular_thoughts_are_refused(chain):
    chain.think(2)
    for text, marker in (("  ", "ERR_EMPTY_THOUGHT"), (TEXTS[1], "SHALLOW"), (TEXTS[0], "CIRCULAR")):
        reply = chain.think(3, thought=text, isRevision=True, revisesThought=2)
        assert reply.error and marker in reply.text
    assert chain.think(3)["thoughtNumber"] == 3


def test_coaching_speaks_once_and_gives_one_action(chain):
    said = [markers(chain.think(number, confidence=8, totalThoughts=30)) for number in range(2, 18)]
    assert [marker for each in said for marker in each] == [
        *("NO CRITIQUE", "LINEAR", "WARNING LINEAR", "LONG SESSION"),
        *("CRITICAL", "BUDGET", "OVER BUDGET", "PARALYSIS"),
    ]


def test_coaching_notices_stagnation_sinking_confidence_and_a_forgotten_branch(shared_server):
    stuck = Chain(shared_server)
    last = [stuck.think(number, thought=TEXTS[0]) for number in (2, 3, 4)][-1]
    assert last["status"] == "BLOCKED" and "STAGNATION" in markers(last) and "branchFromThought" in last["next"]

    sinking = Chain(shared_server, confidence=5)
    said = [markers(sinking.think(n, confidence=c, totalThoughts=9)) for n, c in ((2, 4), (3, 3), (4, 2))]
    assert [[marker for marker in each if "CONFIDENCE" in marker] for each in said] == [
        ["LOW CONFIDENCE"],
        ["CONFIDENCE DROP"],
        [],
    ]

    forgetful = Chain(shared_server)
    forgetful.think(2, branchFromThought=1, branchId="night copy")
    assert ["FORGOTTEN BRANCH" in markers(forgetful.think(n)) for n in (3, 4, 5, 6)] == [False, False, True, False]


def test_the_audit_at_the_end_can_be_cleared(shared_server):
    chain = Chain(shared_server, subSteps=["Count the keys"])
    audited = chain.think(2, more=False)
    assert audited["status"] == "BLOCKED" and "Count the keys" in audited.text
    assert chain.think(3, more=False)["next"].startswith("Call think_done")


def test_done_names_each_fault_and_its_cure(chain):
    chain.think(2)
    chain.think(3, quickExtension=BLOCKER)
    assert markers(chain.done([1, 3], summary=" ")) == [
        *("ERROR SESSION INCOMPLETE", "ERROR SUMMARY REQUIRED"),
        *("ERROR PATH DISCONTINUITY", "ERROR UNADDRESSED BLOCKERS"),
    ]
    chain.think(4, more=False, isRevision=True, revisesThought=3)
    assert chain.done([1, 2, 3])["next"] == "Call think_done with 4 on winningPath."
    assert chain.done([1, 9]).error
    ready = chain.done([1, 2, 3, 4], exportReport="json")
    assert ready["status"] == "READY" and len(json.loads(ready["exportedReport"])["thoughts"]) == 4


def test_a_path_may_pass_a_branch_and_one_warning_is_tolerated(chain):
    chain.think(2, branchFromThought=1, branchId="aside")
    chain.think(3, confidence=3)
    chain.think(4, more=False)
    assert chain.done([1, 3, 4])["status"] == "READY"
    assert chain.done([4])["status"] == "BLOCKED"


def test_a_dead_end_is_recorded_and_warned_of(chain):
    chain.think(2, more=False)
    given_up = chain.done([1, 2], verdict="needs_more_work", summary="A night copy loses sessions")
    assert given_up["status"] == "BLOCKED" and markers(given_up) == ["ACKNOWLEDGED"]
    assert "A night copy loses sessions" in chain.think(3).text
    assert "DEAD END" not in chain.think(4, branchFromThought=1, branchId="other way").text


def test_done_points_an_open_cycle_to_finalize(chain):
    chain.think(2, more=False)
    cycle = worked(chain.server, STEPS[:2], scopeId=chain.first["scopeId"])
    reply = chain.done([1, 2])
    assert reply["status"] == "BLOCKED" and "finalize" in reply["next"] and cycle in reply["next"]


def test_a_batch_lists_every_fault_and_stores_nothing(server):
    thoughts = [{"thoughtNumber": number, "thought": text} for number, text in enumerate(TEXTS[:3], 1)]
    broken = [
        *thoughts,
        {"thoughtNumber": 3, "thought": "Brief."},
        {"thoughtNumber": 9, "thought": TEXTS[4], "branchFromThought": 20, "extensions": [BLOCKER]},
        {"thoughtNumber": 6, "thought": TEXTS[5], "isRevision": True, "revisesThought": 30},
    ]
    ending = {"winningPath": [1, 5], "summary": " ", "verdict": "ready"}
    rejected = server.call("think_batch", goal=GOAL, thoughts=broken, consolidation=ending)
    assert rejected.error and rejected["status"] == "REJECTED"
    for marker in ("DUPLICATE", "SEQUENCE", "under 50", "INVALID_BRANCH", "INVALID_REVISION", "SUMMARY", "BLOCKERS"):
        assert marker in rejected.text
    assert server.call("think_session", action="list")["sessions"] == []

    long = " ".join(f"shard{number}" for number in range(500))
    ending = {"winningPath": [1, 2, 3, 4], "summary": ANSWER, "verdict": "ready"}
    accepted = server.call(
        "think_batch", goal=GOAL, thoughts=[{"thoughtNumber": 4, "thought": long}, *thoughts], consolidation=ending
    )
    assert accepted["status"] == "ACCEPTED"
    assert long in server.call("think_session", action="export", format="json")["content"]
    (found,) = server.call("think_recall", query="redis sessions", scope="insights")["matches"]
    assert (found["sessionId"], found["standing"]) == (accepted["sessionId"], "ungated")


def test_a_new_process_continues_the_latest_chain_but_never_resets_it(user):
    first = Chain(user.serve())
    second = user.serve()
    assert second.call("think_reset")["abandoned"] == []
    assert second.call("think", thought=TEXTS[1], thoughtNumber=2)["sessionId"] == first.first["sessionId"]
    cycle = worked(second, STEPS[:1], scopeId=first.first["scopeId"])
    assert second.call("think_reset")["abandoned"] == [first.first["sessionId"], cycle]
    assert second.cycle("status", sessionId=cycle).codes == ["ABANDONED"]
    assert second.call("think_session", action="resume", sessionId=first.first["sessionId"])["thoughts"] == 2
    assert first.think(3)["sessionId"] != first.first["sessionId"]


def test_branches_are_listed_compared_closed_and_merged(chain):
    def branch(action, **more):
        return chain.server.call("think_branch", action=action, **more)

    chain.think(2, thought="The rollback is safe while both stores are written.", branchFromThought=1, branchId="a")
    chain.think(3, thought="The rollback is not safe while both stores are written.", branchFromThought=1, branchId="b")
    chain.think(4, branchId="b")
    compared = branch("compare", branchId="a", otherBranchId="b")
    assert [len(compared[part]) for part in ("agreements", "disagreements", "onlyInBranch", "onlyInOther")] == [
        0,
        1,
        0,
        1,
    ]
    assert branch("close", branchId="a", conclusion="Too hopeful")["status"] == "closed"
    merged = branch("merge", branchId="b", strategy="full_integration")
    assert merged["thoughtNumber"] == 5 and "not safe" in merged["text"]
    assert [(each["branchId"], each["status"]) for each in branch("list")["branches"]] == [
        ("a", "closed"),
        ("b", "merged"),
    ]
    assert branch("merge", branchId="b").error and "'a', 'b'" in branch("close", branchId="c").text
    assert "main line" in chain.think(6, more=False, branchId="a").text
    assert chain.done([1, 3, 4, 5, 6])["status"] == "READY"


def test_without_numbers_only_another_goal_starts_another_chain(shared_server):
    def chain_of(goal):
        return shared_server.call("think", thought=TEXTS[0], goal=goal)["sessionId"]

    first = chain_of("Fix the export.\nKeep  the schema.")
    shared_server.call("think_session", action="save", name="Export")
    assert chain_of("Fix the export.\nKeep  the schema.") == first != chain_of("Speed up the import")


def test_a_revision_may_simply_reverse_its_target(chain):
    claim = "The migration is safe to run on production during business hours."
    chain.think(2, thought=claim)
    assert not chain.think(3, thought=claim.replace("is safe", "is not safe"), revisesThought=2).error


def test_a_new_window_cannot_replace_the_answer_of_a_finished_chain(user):
    chain = Chain(user.serve(), nextThoughtNeeded=False)
    assert chain.done([1])["status"] == "READY"
    assert user.serve().call("think_done", winningPath=[1], summary="Something else", verdict="ready").error
