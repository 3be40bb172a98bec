import pytest

from scoring.step.results import Result, result_of

FAILURES = [
    "Ran the migration on a copy: FAILED, 300 orders were destroyed.",
    "The row counts do not match: the copy is missing 18 rows.",
    "No warnings were printed, but the checksum test failed on shard 3.",
    "Der Abgleich der Zeilen ist fehlgeschlagen, es fehlen 18 Bestellungen.",
    "在测试环境回放了一小时流量，校验失败，丢失了 18 行。",
    # Beside a word that might have excused it
    "I made a copy of staging and ran pytest: 3 failed, 209 passed.",
    "Ran pytest on the dependency injection module: 3 failed, 209 passed; it expected 200 and got 500.",
    "Ran the login test on staging and it failed for every account.",
    "When I ran the login test for expired sessions it failed.",
    "The retry test with the mock gateway failed on staging.",
    "The test that rejects invalid tokens failed.",
    "On the branch 3 failed due to a timeout.",
    "The page renders as expected, but pytest gives 3 failed.",
    "Ran the fixed backfill without the flag and it crashed halfway.",
    "Tests: 2 failed, 16 passed. I will fix them later.",
    "On the copy, 14 of the 31 files were corrupted and could not be read.",
    "The checkout test failed on Safari, though the others pass.",
    "Ran the login test on staging with Dvořák and Дворжак and it failed.",
    "I compared the file with the register and they do not agree; the file is 14,300 higher.",
    # Harm, which no check means to bring about
    "When I edited one report on two tablets, the first one's notes disappeared, and a retry did not help.",
    "Killed the job and restored the dump, which stopped partway, so two tables are empty.",
    # Output
    "cargo check printed:\n  error[E0658]: use of an unstable feature\n   --> src/lib.rs:4:5",
    "The load test:\n  ✗ requests 23.4% (threshold 1%)",
    "$ rclone check raw archive:raw\nERROR : a.mov: sizes differ",
    "跑了测试：3 failed, 209 passed",
    "Ran the backfill script against the staging copy and it exited with code 1.",
    "$ python eval.py --compare\nobserved_drop=0.222\nexit status 1",
    "--- FAIL: TestExpire (0.31s)\nFAIL\tgate/session\t1.204s",
    "$ ./check_export.sh\nmake: *** [check] Error 1",
    "```\n$ cargo build\nerror[E0382]: borrow of moved value\n```",
    "```\n$ ./smoke.sh\nSegmentation fault (core dumped)\n```",
    "The rehearsal printed:\nERROR: deadlock detected",
    "12 examples, 2 failures",
    "pytest: 209 passed, 2 errors in 3.1s",
]
INNOCENT = [
    "pytest gives 42 passed, 0 failed on the branch.",
    "Tests run: 412, Failures: 0, Errors: 0",
    "Replayed the peak hour and no session was lost.",
    "The flaky test failed 0 times in 500 runs.",
    "Throughput exceeded the target: 1,400 a second against 1,000.",
    "If more than 3 fail, we stop the rollout.",
    # Meant
    "The expired-cookie test failed as expected, with a 401.",
    "Will test that the store fails the login when the session row has expired.",
    "Login with a wrong password fails and no session row is written.",
    "Running it on a malformed file gives exit code 2 and a one-line message.",
    "Blocked the carrier. The first 5 calls timed out, then the breaker opened.",
    "Reverted my fix and the new test failed, so it does cover the bug.",
    "I wrote the test first and it failed on the old rule, as it should:\nFAILED: expected 0 alerts, got 1",
    "Replayed the day and no order disappeared.",
    # Over, or not this work's
    "The new regression test fails before the fix and passes after it.",
    "The first replay failed on a bad fixture. Fixed that and reran: 40 of 40 pass.",
    "The index build failed on 37 duplicates. With those merged, it builds.",
    "The laptops can also reach the printer, which timed out before.",
    "原先失败的登录用例现在通过了。",
    "Before: 9 of 100 runs failed. After: 0 of 500.",
    "npm test: 301 passed, 2 failed. Both are red on main too.",
    # Only a name
    "Paused the cache in staging with the limiter set to fail-open: 900 requests served.",
    "Ten failed logins gave the same reply for a real name and a made-up one.",
    "Totals of the import:\nrows: 412\nERRORS: 0",
    "After 5 failed login attempts the account locks.",
    "The test_failed_login case passes along with the other 211.",
]


@pytest.mark.parametrize("text", FAILURES)
def test_a_failure_is_seen_whatever_stands_beside_it(text):
    assert result_of(text).outcome == "failed"


@pytest.mark.parametrize("text", INNOCENT)
def test_speaking_of_failure_is_no_failure(text):
    assert result_of(text).outcome != "failed"


@pytest.mark.parametrize(
    "text",
    [
        "Filled the disk and the export failed, leaving no partial file.",
        "Tried the old key after rotation: authentication failed. The new key works.",
        "Rollback failed on staging, leaving the schema half converted.",
    ],
)
def test_a_failure_that_may_have_been_meant_is_left_to_the_outcome(text):
    assert result_of(text).is_unclear and result_of(text).outcome != "failed"
    assert [result_of(text, each) for each in ("passed", "failed")] == [Result("passed"), Result("failed")]


@pytest.mark.parametrize(
    ("text", "declared", "outcome"),
    [
        ("Ran pytest on the login suite: 3 failed, 209 passed.", "passed", "failed"),
        ("$ ./backfill.sh\nexit status 1", "planned", "failed"),
        ("Ran pytest on the login suite: 212 passed.", "failed", "passed"),
        ("Ran pytest on the login suite: 212 passed.", "planned", "passed"),
        ("pytest: 212 passed. Majaribio ya kuingia hayakufaulu.", "failed", "failed"),
        ("pytest: 212 passed, but the login on staging failed.", None, "failed"),
        ("Sent a forged cookie and the login failed.", "passed", "passed"),
        ("Majaribio ya kuingia hayakufaulu kwenye seva.", "failed", "failed"),
        ("I will replay the peak hour, which must pass.", None, "planned"),
    ],
)
def test_output_outranks_the_outcome_which_outranks_prose(text, declared, outcome):
    assert result_of(text, declared).outcome == outcome
