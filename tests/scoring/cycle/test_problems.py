import pytest

from tests.scoring.judging import causes, labelled
from tests.support.sample import STEPS

FAILED = {"thoughtType": "verification", "thought": "Ran the cutover on a copy: FAILED, 300 sessions were destroyed."}
RED = ("verification", "Ran pytest on the export module: 3 failed, 209 passed.")


@pytest.mark.parametrize("place", [7, 8, 9, 10])
def test_a_failure_blocks_whatever_cheerful_steps_follow(place):
    assert causes([*STEPS[:place], FAILED, *STEPS[place:]]) == ["failure"]


def test_a_failure_is_answered_by_a_revision_or_by_the_work_that_it_starts():
    revision = "The copy destroyed sessions without a TTL, so the backfill will now skip the expiry filter."
    assert causes([*STEPS, FAILED, *labelled(("revision", revision))]) == []
    assert causes([FAILED, *STEPS]) == []


@pytest.mark.parametrize(
    "sequel",
    [
        [("verification", "Ran pytest on the export module: 0 failed, 212 passed.")],
        [("critique", "Stashed my change and the export tests fail in the same way on clean main.")],
        [
            ("critique", "The failing ones share a fixture whose clock is frozen in 2022."),
            ("verification", "With a live clock in the fixture the whole suite is green."),
        ],
        [
            ("critique", "Those three fail on main too, because they need the network."),
            ("verification", "Last run before merging: only the same 3 failed, 214 passed."),
        ],
    ],
)
def test_a_pasted_failure_is_answered_by_a_rerun_or_by_showing_that_it_is_older(sequel):
    assert causes([*STEPS, *labelled(RED, *sequel)]) == []


@pytest.mark.parametrize(
    "sequel",
    [
        [("verification", "Ran pytest on the cookie parser alone: 5 passed.")],
        [("verification", "Lint and the type check pass, and the container starts in 2 seconds.")],
        [("verification", "I will rerun the export module under pytest tomorrow, and it must pass.")],
        [("critique", "The failing export tests are probably just flaky on this laptop.")],
        [("revision", "Renamed the helper to write_rows and tidied the imports.")],
        [("verification", "Ran pytest on the export module: 0 failed, 212 passed."), RED],
    ],
)
def test_it_is_not_answered_by_another_check_a_promise_or_a_guess(sequel):
    assert causes([*STEPS, *labelled(RED, *sequel)]) == ["failure"]


def test_a_failure_told_in_words_is_answered_by_the_decision_that_it_leads_to():
    told = ("verification", "The failover test failed in all three attempts, with stale cookies for five minutes.")
    assert causes([*STEPS, *labelled(told)]) == ["failure"]
    assert (
        causes([*STEPS, *labelled(told, ("synthesis", "With stale reads that long, only the blog moves today."))]) == []
    )


def test_failing_output_is_not_hidden_by_another_label():
    output = "So the store is done:\n--- FAIL: TestExpire (0.31s)\nFAIL\tgate/session\t1.204s"
    assert causes([*STEPS, *labelled(("synthesis", output))]) == ["failure"]


def test_outcomes_open_and_close_a_failure_in_a_language_without_word_lists():
    failed = {"thought": "Nilijaribu kuingia kwenye seva ya majaribio, watumiaji 30 walitolewa.", "outcome": "failed"}
    passed = {"thought": "Baada ya marekebisho watumiaji wote 500 walibaki ndani salama.", "outcome": "passed"}
    assert causes([*STEPS, failed]) == ["failure"]
    assert causes([*STEPS, failed, {**passed, "outcome": "planned"}]) == ["failure"]
    assert causes([*STEPS, failed, passed]) == []


@pytest.mark.parametrize(
    "output",
    [
        "$ redis-cli --pipe < sessions.resp\nerror: could not read the session dump\n$ echo $?\n1",
        "$ ./backfill --check\nbackfill: the check of the Postgres session table failed",
    ],
)
def test_any_programs_output_from_trying_an_option_is_no_symptom_and_needs_a_further_check(output):
    assert causes([*STEPS[:4], *labelled(("verification", output)), *STEPS[5:]]) == ["failure"]


def test_what_fails_only_if_the_code_is_broken_is_no_failure():
    mutation = "Both session tests are fine on Postgres, and one fails if I remove the dual write."
    assert causes([*STEPS, *labelled(("verification", mutation))]) == []


def test_an_early_failure_is_the_symptom_only_if_the_work_takes_it_up():
    red = labelled(("verification", "Suite output:\nFAIL test/rounding.test.ts\nTests: 1 failed, 143 passed"))
    assert causes([STEPS[0], *red, *STEPS[1:]]) == []
    assert causes([*STEPS[:2], *red, *STEPS[2:]]) == ["failure"]


def test_a_summary_that_sounds_like_a_pass_does_not_answer_a_pasted_failure():
    summary = ("synthesis", "With the headcount matched and the date corrected, the batch is ready.")
    assert causes([*STEPS, *labelled(RED, summary)]) == ["failure"]


def test_a_rerun_answers_a_failure_though_its_program_passes_quietly():
    red = ("verification", "go test ./units\n--- FAIL: TestParse (0.00s)\nFAIL\tingest/units\t0.2s")
    quiet = ("verification", "go test ./...\nok  ingest/units  0.41s\nok  ingest/queue  6.02s")
    assert causes([*STEPS, *labelled(red, quiet)]) == []
