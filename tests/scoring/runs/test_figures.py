import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.runs.figures import MOST_FIGURES, claimed_figures, figures_in, unaccounted_figures


@pytest.mark.parametrize(
    ("step", "output"),
    [
        ("Migrated 12,480 users.", " count \n-------\n 12480"),
        ("Migrated 12480 users.", "users: 12,480"),
        ("It kept 480 rows.", "users,12,480"),
        ("It took 4.1s.", "212 passed in 4.10s"),
        ("Coverage is 87.5%, or 88%.", "TOTAL 87.53%"),
        ("It took 8.7 s.", "duration: 8,7s"),
        ("It wrote 100 rows.", "rows=100.0"),
    ],
)
def test_a_figure_is_found_however_it_is_spelt(step, output):
    assert claimed_figures(step) and set(claimed_figures(step)) <= figures_in(output)


def test_a_part_of_a_number_is_not_that_number():
    assert figures_in("124800 and 112480") == {"124800", "112480"}


@pytest.mark.parametrize(
    ("text", "figures"),
    [
        ("Ran it on a copy: 12,480 users, 0 rows lost, 12,480 after (340ms).", ["12480", "340"]),
        ("Ran 212 tests on Python 3.11 and PostgreSQL 15; p95 was 41.50 ms.", ["212", "41.5"]),
        ("As in step 12 and line 140 of 0042_users.sql, see #118, v2.14 and 1.2.3.", []),
        ("On 2025-03-14 at 10:30, and on 14 March 2025, from 10.0.0.12 to db:5432 on port 8080.", []),
        ("An expired token gets 401, and 500 rows stayed.", ["500"]),
        ("I will copy 5,000 rows. The target is 250 ms. It has about 12,000 users and 1.2 million rows.", []),
    ],
)
def test_only_what_is_given_as_measured_is_claimed(text, figures):
    assert claimed_figures(text) == figures


@pytest.mark.parametrize(
    ("text", "unaccounted"),
    [
        ("The copy had 1,200 rows and kept 1,183, so 17 rows went.", []),
        ("212 passed and 3 were skipped, 215 tests in all; it went from 4.5 s to 3.25 s, which saves 1.25 s.", []),
        ("The copy had 1,200 rows and kept 1,183, so 19 rows went.", ["19"]),
        ("The copy had 1,200 rows and kept 1,150, so 50 rows went.", ["1150", "50"]),
        ("Only 17 rows went.", ["17"]),
    ],
)
def test_a_step_may_add_and_subtract_figures_that_were_printed(text, unaccounted):
    printed = figures_in("before 1200, after 1183; 212 passed, 3 skipped in 3.25s, was 4.5")
    assert unaccounted_figures(text, printed.__contains__) == unaccounted


def test_a_flood_of_numbers_keeps_the_last():
    found = figures_in(" ".join(map(str, range(100_000))))
    assert len(found) == MOST_FIGURES and "99999" in found


@given(st.text("0123456789,._ %s\u00a0", max_size=40))
def test_whatever_a_text_claims_is_found_in_that_text(text):
    assert set(claimed_figures(text)) <= figures_in(text)
