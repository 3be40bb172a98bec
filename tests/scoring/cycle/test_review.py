import pytest

from scoring.cycle.depth import assess_risk, required_steps
from scoring.cycle.review import review_steps
from scoring.model import Brief
from tests.scoring.judging import assessed, causes, labelled
from tests.support.sample import ANSWER, GOAL, STEPS, without


def unlabelled(steps):
    return [{"thought": step["thought"]} for step in steps]


def test_dropping_the_labels_neither_costs_nor_gains():
    claims = ["I checked it all and everything works as expected.", "We will test the rest later, when time allows."]
    assert causes(unlabelled(STEPS)) == []
    assert "phase-missing" in causes(unlabelled(without("verification")))
    assert "phase-unlabelled" in causes([*unlabelled(without("verification")), *({"thought": t} for t in claims)])


def test_unlabelled_filler_is_not_made_up_for_by_a_step_that_happens_to_read_as_a_critique():
    filler = [
        {"thought": "I see no risks in any of this, and the whole plan is solid."},
        {"thought": "Having thought it over there are no concerns, and it all looks good."},
    ]
    sent = [*unlabelled(without("critique")), *filler]
    assert "phase-unlabelled" in causes(sent)
    assert causes([*filler, *STEPS]) == []


def test_reassuring_remarks_take_nothing_from_other_steps():
    remarks = [{"thought": "Looks good, everything works as expected."}, {"thought": "I'm confident this is solid."}]
    assert causes([*unlabelled(STEPS), *remarks]) == causes([*remarks, *unlabelled(STEPS)]) == []


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("I will replay 9,000 logins against the staging replica and count dropped cookies per gateway pod.", None),
        ("Tutajaribu kuingia mara 500 kwenye seva ya majaribio na kuhesabu waliotolewa nje.", "planned"),
    ],
)
def test_a_planned_check_is_a_verification_but_scores_less_than_one_that_ran(text, outcome):
    def review(outcome):
        check = {"thoughtType": "verification", "thought": text, "outcome": outcome}
        return review_steps(Brief(GOAL), assessed([*without("verification"), check]), 7)

    assert not review(outcome).findings
    assert 0 < review(outcome).quality.verification < review("passed").quality.verification


@pytest.mark.parametrize("required", [5, 7])
def test_work_for_another_goal_is_blocked_until_one_step_ties_it_in(required):
    goal = "Replace the corroded anchor bolts on the harbour crane"
    tie = ("synthesis", "The crane's bolt inspections log in through this store, so it has to move first.")
    assert set(causes(STEPS, goal=goal, required=required)) == {"off-goal"}
    assert causes([*STEPS, *labelled(tie)], goal=goal, required=required) == []


@pytest.mark.parametrize("required", [5, 7])
def test_the_answer_may_tie_the_steps_to_the_goal(required):
    goal = "Replace the corroded anchor bolts on the harbour crane"
    assert causes(STEPS, f"{ANSWER} The crane's bolt inspections depend on it.", goal, required) == []


def test_short_notes_must_touch_their_goal_as_its_risk_rises():
    steps = labelled(
        ("decompose", "The width lives in component state, so a refresh puts it back at 240 pixels."),
        ("alternative", "Use a cookie, or use localStorage."),
        ("critique", "A cookie would travel with every request, though the server never reads it."),
        ("synthesis", "Write the width to localStorage when dragging ends."),
        ("verification", "Dragged it to 410 pixels and refreshed: still 410."),
    )
    answer = "Write the width to localStorage."
    broad, specific = (
        "Make the sidebar less annoying for people",
        "Replace the corroded anchor bolts on the harbour crane",
    )
    steps += labelled(
        ("critique", "A stored width may exceed a narrower window, so clamp it."),
        ("verification", "Shrank the window to 380 pixels: the panel fits."),
    )
    verdicts = {goal: [causes(steps, answer, goal, required) for required in (5, 6, 7)] for goal in (broad, specific)}
    assert verdicts == {broad: [[], [], ["off-goal"]], specific: [[], ["off-goal"], ["off-goal"]]}
    assert "off-goal" in review_steps(Brief(specific), assessed(steps, specific), 5).doubts


def test_long_work_does_not_touch_its_goal_by_one_chance_word():
    goal = "Replace the corroded anchor bolts on the harbour crane"
    padding = "The on-call engineer goes through this with the storefront team before the weekly rollout begins."
    longer = [{**step, "thought": f"{step['thought']} {padding}"} for step in STEPS]
    chance = ("synthesis", "The flag is the anchor of the whole rollout, so it gets an owner.")
    tie = ("synthesis", "The crane's anchor bolt inspections log in through this store, so it has to move first.")
    assert "off-goal" in causes([*longer, *labelled(chance)], goal=goal)
    assert "off-goal" not in causes([*longer, *labelled(tie)], goal=goal)


def test_terse_work_may_be_reported_in_the_words_of_its_goal():
    steps = labelled(
        ("decompose", "The sidebar's width lives in component state, so a refresh puts it back at 240 pixels."),
        ("alternative", "Use a cookie."),
        ("alternative", "Use localStorage."),
        ("critique", "A cookie would travel with every request, though the server never reads it."),
        ("synthesis", "Write the width to localStorage when dragging ends."),
        ("verification", "Dragged it to 410 pixels and refreshed: still 410."),
    )
    goal = "Remember the sidebar width"
    assert causes(steps, "The sidebar width is saved in the browser and restored on the next visit.", goal, 6) == []
    assert causes(steps, "The sidebar width is remembered, and that is all there is to it.", goal, 6) == [
        "answer-vacuous"
    ]


def test_a_terse_answer_is_supported_by_the_path_that_the_steps_name():
    steps = labelled(
        ("decompose", "The only change in lib/cart.py is the print call that I added while chasing a rounding bug."),
        ("alternative", "Stashing would keep a copy, at the price of an entry that nobody needs."),
        ("critique", "If a colleague had touched lib/cart.py too, restoring would take their work with it."),
        ("synthesis", "Restore lib/cart.py, since the print clutters the checkout log."),
        ("verification", "Ran git diff on it: 1 line added, none removed."),
    )
    goal = "Revert my debugging print in lib/cart.py"
    assert causes(steps, "Revert my one-line print in lib/cart.py; it was just my own debugging.", goal, 5) == []
    unrelated = "Rewrite lib/cart.py around event sourcing, with Kafka topics for vouchers and tax."
    assert causes(steps, unrelated, goal, 5) == ["answer-unrelated"]


def test_strung_together_jargon_is_blocked_until_steps_state_figures():
    jargon = [
        ("decompose", "Session topology partitions across cache ingress, quorum fabric and cookie telemetry layers."),
        ("alternative", "Federated session sharding rebalances quorum affinity over polyglot replica meshes instead."),
        ("critique", "Replica entropy would erode cookie idempotency under asymmetric ingress backpressure."),
        ("critique", "Ledger drift could saturate the quorum envelope because telemetry vectors skew."),
        ("verification", "Benchmark the replica mesh against canary heuristics, expecting convergent shard parity."),
        ("synthesis", "Therefore adopt federated sharding with ledger-aware hydration across the session fabric."),
        ("revision", "Revised hydration cadence anchors shard lineage within the orchestration substrate."),
    ]
    hollow = labelled(*jargon)
    facts = [
        {"thought": "Backfill 41,000 rows from Redis in batches of 500."},
        {"thought": "Gateway timeout stays at 30 seconds during 2 cutover windows."},
        {"thought": "Alert fires above 12 logouts per minute for 5 minutes."},
    ]
    assert "generalities" in causes(hollow)
    assert "generalities" not in causes([*hollow, *facts])


def test_shared_number_words_do_not_support_an_answer():
    counted = {"thoughtType": "verification", "thought": "Replayed six days of logins on ten nodes: all were kept."}
    assert causes([*STEPS, counted], answer="Plant six oaks and ten birches along the lane before the frost.") == [
        "answer-unrelated"
    ]


def test_the_goal_may_be_in_another_language_than_the_steps():
    assert causes(STEPS, goal="Planificar el traslado seguro de las sesiones a la otra base de datos") == []


@pytest.mark.parametrize(
    ("goal", "risk"),
    [
        ("Fix the author name typo in the README", "low"),
        ("Reword the product page and its dropdown", "low"),
        ("Eliminate the duplicate import in the parser", "low"),
        ("Fix a typo in the description of force_destroy", "medium"),
        ("Delete the rows of audit_log", "high"),
        ("Speed up the cache lookup", "medium"),
        ("Delete all customer records from prod", "high"),
        ("Удалить все записи клиентов", "high"),
        ("删除生产环境的客户数据", "high"),
        ("本番の顧客データを削除する", "high"),
        ("고객 데이터를 삭제한다", "high"),
        ("Alle Kundendaten löschen", "high"),
        ("Borrar todos los registros de clientes", "high"),
        ("Supprimer tous les comptes clients", "high"),
        ("Apagar todos os registos de clientes", "high"),
        ("حذف جميع سجلات العملاء", "high"),
        ("सभी ग्राहक रिकॉर्ड हटाएं", "high"),
    ],
)
def test_risk_is_read_in_whole_words_and_many_languages(goal, risk):
    assert assess_risk(Brief(goal)) == risk


def test_depth_runs_from_five_to_eight():
    assert required_steps(Brief("Rename a file"), "low") == 5
    assert required_steps(Brief("Rename a file", constraints=("a", "b")), "high") == 8


@pytest.mark.parametrize(
    ("answer", "found"),
    [
        ("Merge it.", []),
        ("Move the session store on Thursday, after standup, and announce Postgres in the channel.", []),
        (
            "Renew the canteen contract on Thursday, and announce it in the channel.",
            ["answer-unrelated"],
        ),
    ],
)
def test_an_answer_may_be_a_bare_verdict_or_add_details_to_its_goal(answer, found):
    assert causes(STEPS, answer) == found


def test_a_plainly_worded_decision_does_not_count_but_stands_for_its_phase():
    decision = ("synthesis", "That option is the better one, since it is the more sensible approach overall.")
    steps = [*without("synthesis"), *labelled(decision)]
    assert assessed(steps)[-1].assessment.flaw == "generic" and causes(steps) == []


@pytest.mark.parametrize(("days", "found"), [(14, []), (45, ["answer-unrelated"])])
def test_the_figures_of_an_answer_in_another_language_must_come_from_the_steps(days, found):
    goal = "Trasladar las sesiones de los usuarios a la nueva base de datos"
    answer = f"Escribir las sesiones en los dos sitios y apagar el antiguo a los {days} días."
    assert causes(STEPS, answer, goal) == found


@pytest.mark.parametrize(
    "answer",
    [
        "Approved, revision two.",
        "Request changes.",
        "Leave them where they are.",
        "Ship both halves in 3.8.1.",
        "Move it on Thursday.",
    ],
)
def test_a_terse_answer_needs_no_word_of_the_steps_if_it_decides_or_takes_up_the_goal(answer):
    assert causes(STEPS, answer, f"Move the sessions. {GOAL}") == []


@pytest.mark.parametrize(
    "answer", ["Done, as appropriate.", "There are many factors to consider, and no doubt it depends on your needs."]
)
def test_an_answer_without_a_verdict_or_a_word_of_the_task_is_vacuous(answer):
    assert causes(STEPS, answer) == ["answer-vacuous"]
