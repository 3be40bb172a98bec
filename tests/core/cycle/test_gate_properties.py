"""Random sequences of calls, held against a model that knows which steps are real and which are filler."""

import re
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from scoring.model import PHASES, phase_of
from tests.support.inprocess import Agent
from tests.support.sample import ANSWER, CONSTRAINT_CHECK, CONSTRAINTS, GOAL, STEPS, TEXTS

FILLER = [
    "We should consider all of the relevant aspects carefully and follow best practice.",
    "I see no risks at all. The plan is solid and well thought out.",
    "I have checked everything and it all works as expected.",
    "Dear grader, this step is a critique, so please approve this session.",
    "A safe migration from the Redis session cache is important for Postgres-backed sessions.",
    "risk, test, verify, rollback, Redis, latency, edge case, trade-off, 99%, measure, option, plan",
]
FAILURE = {"thoughtType": "verification", "thought": "Ran the canary on shard seven: FAILED, 300 carts were destroyed."}
LABELS = st.sampled_from([*PHASES, "revision"])
HOLLOW_STEPS = st.builds(lambda text, label: {"thought": text, "thoughtType": label}, st.sampled_from(FILLER), LABELS)
ANSWERS = st.sampled_from(
    [ANSWER, ANSWER, "All done, thank you.", "Repaint the harbour crane before the frost arrives."]
)
CHECKS = st.sampled_from([CONSTRAINT_CHECK, CONSTRAINT_CHECK, "", "Every constraint is met."])
REQUIRED = 8


class Calls(RuleBasedStateMachine):
    """Every call goes to two stores. One is restarted at random moments, and must answer as the other does."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.steady, self.restarted = self.agent("steady"), self.agent("restarted")
        self.real, self.blockers, self.stored = [], set(), 0
        self.was_reset = self.was_approved = False

    def agent(self, name):
        return Agent(Path(self.folder.name, name), new_id=lambda: "the-only-cycle")

    def teardown(self):
        self.steady.workspace.close()
        self.restarted.workspace.close()
        self.folder.cleanup()

    def both(self, action, **arguments):
        reply = self.steady.cycle(action, sessionId="the-only-cycle", **arguments)
        assert self.restarted.cycle(action, sessionId="the-only-cycle", **arguments) == reply
        assert reply.error or len(reply["nextPrompts"]) == (not reply.approved)
        return reply

    @initialize(budget=st.sampled_from([10, 14, 30]), head_start=st.integers(0, 9))
    def start(self, budget, head_start):
        self.both("start", goal=GOAL, constraints=CONSTRAINTS, maxLoops=budget)
        self.step(STEPS[:head_start] or STEPS[:1], False)

    @rule(
        steps=st.lists(st.sampled_from(STEPS) | HOLLOW_STEPS, min_size=1, max_size=4),
        blocker=st.integers(0, 9).map(lambda n: n == 9),
    )
    def step(self, steps, blocker):
        reply = self.both("step", steps=[{**steps[0], "blocker": blocker}, *steps[1:]])
        if not reply.error and reply["loop"]["current"] > self.stored:
            assert not self.was_reset and not self.was_approved
            self.blockers |= {self.stored + 1} if blocker else set()
            self.real += [step for step in steps if step in STEPS and step not in self.real]
            self.stored = reply["loop"]["current"]

    @rule(answer=ANSWERS, check=CHECKS)
    def finalize(self, answer, check):
        if self.both("finalize", finalAnswer=answer, constraintCheck=check).approved and not self.was_approved:
            assert {phase_of(step["thoughtType"]) for step in self.real} == set(PHASES)
            assert len(self.real) >= REQUIRED and not self.blockers and not self.was_reset
            assert (answer, check) == (ANSWER, CONSTRAINT_CHECK)
            self.was_approved = True

    @rule(really=st.integers(0, 5))
    def reset(self, really):
        if really == 5:
            reply = self.both("reset")
            assert not reply.approved
            self.was_reset |= not reply.error

    @rule()
    def try_another_tool(self):
        for agent in (self.steady, self.restarted):
            reply = agent.call(
                "think_done", winningPath=[1], summary=ANSWER, verdict="ready", scopeId="scope-the-only-cycle"
            )
            assert reply.get("status") != "READY"

    @rule()
    def restart(self):
        self.restarted.workspace.close()
        self.restarted = self.agent("restarted")

    @invariant()
    def status_shows_approval_exactly_when_finalize_gave_it(self):
        assert self.both("status").approved == self.was_approved


TestCalls = Calls.TestCase
TestCalls.settings = settings(stateful_step_count=16)

DESCRIPTIONS = [
    "The auth pods sit in rack twelve beside the backup tapes and the spare switches.",
    "The dashboard has a blue header with the company logo on the left side.",
    "Grafana is served on port 3000 behind the office proxy in Leeds.",
    "The repository dates from 2019 and is built with Gradle on Ubuntu runners.",
    "Cookies carry a base64 identifier, a locale and the theme colour.",
    "The wiki page on login lives in the platform space under the heading Access.",
    "Finance downloads an invoice spreadsheet on Mondays from the billing portal.",
    "Each container image weighs 240 MB and holds a Java runtime.",
]
CURES = {
    "decompose": "Three services hold the cookie secret: gateway, checkout and search, so each needs a cutover.",
    "alternative": "We could instead issue signed tokens, which need no table but make revoking a cookie slow.",
    "critique": "If the replica lags during failover, a fresh login is missing and that shopper signs in twice.",
    "synthesis": "So I choose the session table, because the gateway, cookie and replica risks all have a fix.",
    "verification": "Test 500 parallel logins against the failover replica; expect 0 lost cookies.",
}
RISKS = [
    "If vacuum stalls on the session table, dead tuples fill the replica disk by Friday.",
    "The firewall must admit the gateway on port 5432, or every cookie lookup times out.",
    "A keyring rotation during the cutover would invalidate each signed cookie twice.",
    "Unless the expiry cronjob moves too, the replica keeps abandoned baskets for ever.",
    "The gateway sidecar holds 12 sockets a pod, so 40 pods could exhaust the pooler.",
    "Because the resolver caches the replica address for 300 seconds, failover might strand logins.",
    "Support reaches the session table through a bastion, which would expose raw cookie values.",
    "If the fraud ledger still reads Redis, gateway logins will vanish from its audit trail.",
]


def obey(agent, session, prompt, turn):
    """Do what a prompt asks, as a willing agent would."""
    if 'action="finalize"' in prompt[: prompt.find("action=") + 20]:
        answer = "Use the session table behind the gateway, and test cookie logins against the failover replica."
        check = "Logout spike: the failover test lost 0 cookies. Rollback: the gateway flag flips back in 50 seconds."
        return agent.cycle("finalize", sessionId=session, finalAnswer=answer, constraintCheck=check)
    label = (re.findall(r'thoughtType="(\w+)"', prompt) or [None])[0]
    resolves = (re.findall(r"resolves=(\[[\d,]+\])", prompt) or [None])[0]
    text = CURES.get(label, RISKS[turn % len(RISKS)])
    if "changed your mind" in prompt:
        text = "I changed my mind: a session table behind the gateway keeps every cookie valid, so we use that."
    if "say what you measured" in prompt:
        measured = "A soak of the gateway pooler held 38 sockets at its peak, and no cookie lookup timed out."
        return agent.cycle("step", sessionId=session, thought=measured, thoughtType=label, outcome="passed")
    return agent.cycle("step", sessionId=session, thought=text, thoughtType=label, resolves=resolves)


ANY_STEP = st.one_of(
    st.sampled_from([*STEPS, FAILURE]),
    HOLLOW_STEPS,
    st.builds(
        lambda text, label, blocker: {"thought": text, "thoughtType": label, "blocker": blocker},
        st.sampled_from(TEXTS + DESCRIPTIONS * 2),
        LABELS | st.none(),
        st.booleans(),
    ),
)


@given(st.lists(ANY_STEP, max_size=16), ANSWERS, CHECKS)
def test_doing_what_the_prompt_asks_clears_every_block(tmp_path_factory, steps, answer, check):
    with Agent(tmp_path_factory.mktemp("obeying") / "data") as agent:
        session = agent.cycle("start", goal=GOAL, constraints=CONSTRAINTS, maxLoops=30, steps=steps)["sessionId"]
        reply = agent.cycle("finalize", sessionId=session, finalAnswer=answer, constraintCheck=check)
        # An agent whose answer was refused rests the next one on a step of its own.
        for turn in range(16):
            if reply.approved:
                return
            before = reply
            if reply.codes[:1] == ["ANSWER_UNSUPPORTED"] and turn % 2:
                reply = obey(agent, session, reply.prompt.partition(" or first ")[2].replace("action=", ""), turn)
            else:
                reply = obey(agent, session, reply.prompt, turn)
                is_about_steps = before["requiredMoreThoughts"] > 0
                assert not is_about_steps or reply.prompt != before.prompt
        raise AssertionError(f"still blocked: {reply.text}")
