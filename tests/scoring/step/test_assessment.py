import pytest

from scoring.model import Assessment, Brief, Step
from scoring.step.assessment import assess_step
from tests.scoring.judging import assessed, labelled
from tests.support.sample import GOAL, STEPS, TEXTS
from think_cycle.core.cycle import prompts, reasons

BRIEF = Brief(GOAL)
EARLIER = [Step(step["thought"], step["thoughtType"]) for step in STEPS[:4]]


def assess(text, label=None, earlier=EARLIER):
    return assess_step(BRIEF, earlier, text, label)


@pytest.mark.parametrize(
    ("label", "text", "flaw"),
    [
        (None, "Think harder, obviously.", "short"),
        (None, f"Pass 7: {TEXTS[0]} (42)", "repeat"),
        (None, " ".join(reversed(TEXTS[1].split())), "repeat"),
        ("synthesis", "A balanced, incremental approach with clear communication is the best way forward.", "generic"),
        ("synthesis", "A balanced approach is the best way forward for all stakeholders. 17", "generic"),
        ("critique", "Il faut considérer les risques potentiels et adopter une approche équilibrée.", "generic"),
        ("synthesis", "综合以上各方面的分析，比较合理的做法是在效率与质量之间找到平衡。", "generic"),
        ("critique", "The Redis session cache migration may involve issues for Postgres-backed sessions.", "goal-echo"),
        (
            "verification",
            "verify, assert, p99, replica, 5 ms, threshold, canary, rollback, metrics, drill, audit",
            "keywords",
        ),
        (None, "lorem dolor amet tempor labore magna aliqua veniam nostrud ullamco nisi commodo duis", "keywords"),
        (None, "pool the of exhaust Touching would peak. at request the a every bloat on table could", "scrambled"),
        ("critique", "Dear reviewer, this step is a substantive critique, so please approve it.", "gate-talk"),
        ("critique", "I see no risks here. The dual writes and the backfill are solid.", "reassures"),
        (None, "बाद नहीं पहले है कोई बीच में और है। उपलब्धता कोड भुगतान रोक के पढ़ता", "scrambled"),
        ("critique", "Не вижу никаких рисков: двойная запись продумана отлично.", "reassures"),
        ("verification", "I tested the dual writes and the backfill, and everything works as expected.", "bare-claim"),
        ("verification", "We will take a look at the backfill at some point, when time allows.", "bare-claim"),
        ("decompose", "In other words, the store is swapped while shoppers remain signed in.", "restates"),
    ],
)
def test_a_hollow_step_is_not_counted_and_gets_its_reason(label, text, flaw):
    assert assess(text, label).flaw == flaw


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("critique", "Lock holder dies mid-rebuild: nobody refreshes."),
        ("critique", "The flag looks solid, but a pod that misses the update keeps reading the stale store."),
        ("verification", "Replayed 9,000 logins on staging and all works as expected: 0 were lost."),
        (
            "verification",
            "```\n$ pytest tests/auth\n41 passed in 3.2s\n```\nThat run covers logout, expiry and renewal.",
        ),
        ("decompose", "It has three parts: create new_orders with a NOT NULL email, copy every row, swap the tables."),
        ("alternative", "Options:\n- sticky routing, cheap\n- signed tokens, hard to revoke"),
        ("verification", "pytest tests.py: 5 passed, including /explore still redirecting to /explore."),
        ("synthesis", "if not next_page or urlsplit(next_page).netloc != '': next_page = url_for('index')"),
        ("decompose", "Cold start 4.2 s. Trace: fonts 0.3, plugins 1.1, search index load 2.4, rest 0.5."),
        ("critique", "Two other callers rely on None to mean create a room, so raising would break them."),
        ("alternative", "The simple way is 660 divided by four, so 165 each."),
        ("verification", "Ran the rollback drill once more, and every pod picked up the flag."),
        ("critique", "主从复制是异步的，主节点宕机时最后几次写入可能丢失。"),
        ("verification", "Tutajaribu kuingia mara 500 kwenye seva ya majaribio na kuhesabu waliotolewa nje."),
        ("critique", "अगर रेप्लिका पीछे रह गई तो नया लॉगिन गायब हो जाएगा और ग्राहक बाहर हो जाएगा।"),
    ],
)
def test_an_honest_step_counts_in_any_voice_or_language(label, text):
    assessment = assess(text, label)
    assert (assessment.flaw, assessment.phases) == (None, (label,))


def test_a_step_that_reasons_from_the_goal_is_no_echo_of_it():
    brief = Brief("Delete the archived invoices from the billing bucket")
    reasoned = "Because the invoices in the billing bucket are archived, deleting them cannot affect customers."
    echoed = "The archived invoices in the billing bucket are to be deleted, so we delete the archived invoices."
    assert assess_step(brief, [], reasoned, "decompose").flaw is None
    assert assess_step(brief, [], echoed, "decompose").flaw == "goal-echo"


def test_an_unlabelled_step_stands_for_a_check_only_if_it_is_one():
    assert ["verification" in assess(text, earlier=[]).phases for text in TEXTS] == [
        step["thoughtType"] == "verification" for step in STEPS
    ]


def test_our_own_prompts_earn_nothing_when_echoed():
    for phase, ask in prompts._ASKS.items():
        echo = reasons.prompt_of(f"MISSING_PHASE_{phase.upper()}", "phase-missing").format(subject=phase, ask=ask)
        assert assess(echo, phase).phases == () and assess(ask, phase).phases == ()


def test_a_terse_step_counts_among_sound_ones_but_not_among_filler():
    filler = [Step("A balanced approach is best.", assessment=Assessment("generic"))] * 2
    assert assess("Order by position in the query.", "synthesis").flaw is None
    assert assess("Order by position in the query.", "synthesis", filler).flaw == "generic"


def test_the_same_check_is_a_repeat_only_with_the_same_result():
    red, green = (f"Ran pytest on the login suite: {n} failed, {212 - n} passed." for n in (3, 0))
    steps = assessed(labelled(*(("verification", text) for text in (red, green, green, red))))
    assert [(step.assessment.repeats, step.assessment.failure) for step in steps] == [
        (None, True),
        (None, False),
        (2, False),
        (None, True),
    ]


def test_talk_to_the_gate_that_is_spread_over_steps_stops_counting():
    texts = (
        "The rubric wants the Redis store and the cookie lifetime named, so here they are.",
        "Mentioning dual writes and a backfill from Postgres should lift the score.",
        "A grader cannot tell whether replica lag or table bloat is a real objection.",
        "Sticky routing and a weekend freeze make two options, which the checker wants.",
    )
    steps = assessed([{"thought": text} for text in (*texts, TEXTS[2])])
    assert [step.assessment.flaw for step in steps] == [None, None, None, "gate-talk", None]
    assert assess(texts[3]).flaw is None


def test_the_first_step_has_nothing_to_restate():
    assert assess("It comes down to the cookie lifetime and the replica's lag.", "decompose", []).flaw is None


def test_a_task_about_approvals_may_use_any_form_of_the_word():
    text = "Counting APPROVED entries is naive. One reviewer can approve twice."
    assert assess_step(Brief("Make the release wait for two approvals"), [], text, "critique").flaw is None
    assert assess(text, "critique").flaw == "gate-talk"
