import pytest

from tests.scoring.judging import causes, labelled

GOAL = "Choose how to deliver the weekly report"
STEPS = labelled(
    ("decompose", "The report has salaries in it and goes to 14 managers each Monday."),
    ("alternative", "Attach it to an email, or link to the portal behind single sign-on."),
    ("critique", "Attachments get forwarded and cannot be withdrawn, so email is out."),
    ("synthesis", "Send a link to the portal instead of an attachment."),
    ("verification", "A signed-out browser is refused, and each of the 14 managers can open it."),
)
REJECTED = "Attach the report to the Monday email, so that managers have it at once."


@pytest.mark.parametrize("answer", [REJECTED, "Email managers the attachment on Monday, and leave the portal out."])
def test_an_answer_that_takes_the_rejected_option_is_blocked(answer):
    assert causes(STEPS, answer, GOAL, required=5) == ["answer-rejected"]


@pytest.mark.parametrize(
    "answer",
    [
        "Give managers a link to the portal.",
        "An email attachment would be forwarded. Give managers a link to the portal.",
        "Do not attach it to an email; put it behind single sign-on for the managers.",
    ],
)
def test_an_answer_may_name_the_rejected_option(answer):
    assert causes(STEPS, answer, GOAL, required=5) == []


def test_an_option_that_is_to_be_avoided_is_not_the_decision():
    steps = [*STEPS, *labelled(("synthesis", "Email attachments should be avoided for anything with salaries."))]
    assert causes(steps, REJECTED, GOAL, required=5) == ["answer-rejected"]


def test_a_change_of_mind_clears_the_block():
    revision = ("revision", "The salaries are dropped from it, so we can attach it to the email after all.")
    assert causes([*STEPS, *labelled(revision)], REJECTED, GOAL, required=5) == []


TABLE = "Decide whether to drop the ledger_old table"
FINDINGS = labelled(
    ("decompose", "It holds 9 million rows, and I need to know who reads them."),
    ("alternative", "We could export it to cold storage, which takes a weekend."),
    ("critique", "A yearly audit would not show in a month of query logs."),
    ("verification", "Searched the logs: the tax export read it 12 times in March."),
)


@pytest.mark.parametrize(
    "decision", ["It has to stay while the tax export reads it.", "With the tax export on it, it must not be dropped."]
)
def test_an_answer_may_not_order_what_the_last_decision_holds_back(decision):
    steps = [*FINDINGS, *labelled(("synthesis", decision))]
    moved = labelled(("revision", "The tax export was pointed at the new ledger this morning."))
    assert causes(steps, "Drop ledger_old tonight.", TABLE, 5) == ["answer-rejected"]
    assert causes([*steps, *moved], "Drop ledger_old tonight.", TABLE, 5) == []
    for answer in ("Do not drop ledger_old.", "Drop ledger_old once the tax export has moved.", "Keep ledger_old."):
        assert causes(steps, answer, TABLE, 5) == []


@pytest.mark.parametrize("goal", [TABLE, "Drop the rows of ledger_old from before 2019"])
@pytest.mark.parametrize("limit", ["The tax export must stay.", "The drop must not block the tax export."])
def test_a_decision_to_act_may_set_limits(goal, limit):
    decision = ("synthesis", f"Drop ledger_old's early rows tonight. {limit}")
    for answer in (decision[1], "Drop ledger_old's early rows tonight."):
        assert causes([*FINDINGS, *labelled(decision)], answer, goal, 5) == []


@pytest.mark.parametrize("limit", ["Recent rows must stay.", "Recent rows must not be dropped."])
def test_where_the_goal_is_to_act_what_must_stay_only_limits_it(limit):
    steps = [*FINDINGS, *labelled(("synthesis", f"Monthly batches will do. {limit}"))]
    assert causes(steps, "Drop ledger_old's early rows in batches.", "Drop the early rows of ledger_old", 5) == []
