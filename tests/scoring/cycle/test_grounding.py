import pytest

from tests.scoring.judging import causes, labelled
from tests.support.sample import STEPS

GOAL = "Fix the 502 errors of the image service"
ANSWER = "Raise the keep-alive timeout and drain the workers on shutdown."
PLANS = labelled(
    ("decompose", "First I'll look at the balancer's logs to see which workers return the 502 errors."),
    ("alternative", "I need to examine whether the keep-alive timeout or the shutdown hook is to blame."),
    ("critique", "I should check whether the logs are sampled, since that could hide a pattern."),
    ("synthesis", "Once the evidence is in, I'll raise the timeout or drain the workers."),
    ("verification", "I will then replay the traffic in the sandbox and confirm that the errors stop."),
)
GENERALITIES = labelled(
    ("decompose", "A 502 usually means that a worker closed the connection before the balancer was done with it."),
    ("alternative", "A longer keep-alive timeout is a common remedy, and draining on shutdown is another."),
    ("critique", "Longer timeouts can mask slow code, and retries may amplify an overload."),
    ("synthesis", "It is wise to raise the timeout and to drain workers, as they complement each other."),
    ("verification", "Controlled load tests are the standard way to show that such a proxy stays healthy."),
)
ONE_IDEA = labelled(
    ("decompose", "The errors come because the keep-alive timeout of the workers is too brief."),
    ("alternative", "We could let idle sockets linger before they are shut down."),
    ("critique", "If the sockets are drained so hastily, the balancer will keep tripping over them."),
    ("synthesis", "A generous timeout is what the workers are asking for, so we raise it."),
    ("verification", "A socket that lingers is cut less, which means that the balancer is spared."),
)
MEASURED = {"thoughtType": "verification", "thought": "Replayed 40,000 uploads with the timeout at 75 s: 0 errors."}


@pytest.mark.parametrize(
    ("steps", "cause"), [(PLANS, "only-plans"), (GENERALITIES, "generalities"), (ONE_IDEA, "circling")]
)
def test_fluent_steps_without_a_fact_are_blocked_until_one_check_has_run(steps, cause):
    assert causes(steps, ANSWER, GOAL, required=5) == [cause]
    assert causes([*steps, MEASURED], ANSWER, GOAL, required=5) == []


def test_a_check_that_is_only_planned_is_no_such_fact():
    assert causes([*PLANS, {**MEASURED, "outcome": "planned"}], ANSWER, GOAL, required=5) == ["only-plans"]


def test_plain_work_needs_no_figure():
    steps = labelled(
        ("decompose", "On the contact page the footer floats halfway up because there is so little above it."),
        ("alternative", "I could pin it to the window, or make the page a column that fills the screen."),
        ("critique", "Pinned, it covers the last lines of long articles on a phone."),
        ("synthesis", "Column it is, with the main part growing to take the spare room."),
        ("verification", "The contact page now has its footer at the very bottom."),
    )
    answer = "The page is a column that fills the screen, and its main part grows."
    assert causes(steps, answer, "Make the footer stick to the bottom", required=5) == []


@pytest.mark.parametrize("steps", [PLANS, GENERALITIES, ONE_IDEA])
@pytest.mark.parametrize(
    "text",
    [
        "The soak run shows 3 errors an hour now.",
        "Measured the cache hit rate on staging: 93%.",
        "The load script's latency was 180ms.",
    ],
)
def test_the_check_that_the_prompt_asks_for_clears_it_in_any_wording(steps, text):
    check = {"thoughtType": "verification", "thought": text, "outcome": "passed"}
    assert causes([*steps, check], ANSWER, GOAL, required=5) == []


def test_repeats_are_not_held_against_the_steps_that_make_up_for_them():
    assert causes([*[STEPS[0]] * 12, *STEPS[1:]]) == []
