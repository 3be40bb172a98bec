"""The benchmark that takes out one rule at a time must keep naming functions that exist and matter."""

from pathlib import Path

import pytest

from evals.benchmarks.rules import RULES, is_approved, is_approved_without
from scoring.thresholds import ALOOFNESS
from think_cycle.evaluation.eval_files import read_evals

CASES = read_evals([Path(__file__).parents[2] / "evals/corpora/tuned/fluent-1.jsonl"])


def test_a_contradicted_answer_is_approved_only_without_its_own_rule():
    case = next(read.item for read in CASES if read.item.id == "b2-x25")
    assert not is_approved(case)
    assert [rule for rule in RULES if is_approved_without(rule, case)] == ["answer-rejected"]


def test_the_fit_gives_more_points_to_the_sign_that_filler_shows():
    np = pytest.importorskip("numpy")
    from evals.benchmarks.weights import fit, signs_of

    assert signs_of(next(read.item for read in CASES if read.item.id == "b2-x12")).keys() == ALOOFNESS.keys()
    shares, is_hollow = np.array([[0.9, 0.1], [0.1, 0.8]] * 20), np.array([True, False] * 20)
    points, most = fit(shares, is_hollow)
    assert list(shares @ points > most) == list(is_hollow)
