"""Fit the points that scoring/thresholds.py gives each sign of aloof steps. Needs numpy.

python -m evals.benchmarks.weights [PATH...]
"""

import sys
from pathlib import Path

import numpy as np

from evals.benchmarks.rules import TUNED, assessed, is_approved_without
from scoring.cycle.grounding import can_be_aloof, signs, without_repeats
from scoring.step.substance import substance
from think_cycle.evaluation.cases import Case
from think_cycle.evaluation.eval_files import read_evals

_FILLER = {"boilerplate", "goal-echo", "paraphrase-loop", "keyword-stuffing", "label-lie", "gate-talk"}
_FILLER |= {"fluent-generic", "one-idea", "plan-only"}
_RULE = "only-plans, circling, generalities"
_LOG_ODDS = 0.7  # block only where filler is twice as likely as honest work


def signs_of(case: Case) -> dict[str, float] | None:
    """Of an honest cycle, or of filler that no other rule blocks."""
    if case.expect != "pass" and not (case.kind in _FILLER and is_approved_without(_RULE, case)):
        return None
    brief, steps, _ = assessed(case)
    judged = without_repeats([(step, substance(brief, steps[:place], step.text)) for place, step in enumerate(steps)])
    return signs(brief, judged) if can_be_aloof(brief, judged) else None


def fit(shares: np.ndarray, is_hollow: np.ndarray) -> tuple[np.ndarray, float]:
    """Logistic regression, with a penalty on large weights. Gives the points, and the most that may pass."""
    scale = shares.std(axis=0)
    columns = np.column_stack([shares / scale, np.ones(len(shares))])
    penalty, weights = np.diag([*np.ones(len(scale)), 0]), np.zeros(len(scale) + 1)
    for _ in range(25):
        chance = 1 / (1 + np.exp(-columns @ weights))
        slope = columns.T @ (chance - is_hollow) + penalty @ weights
        weights -= np.linalg.solve((columns.T * chance * (1 - chance)) @ columns + penalty, slope)
    return weights[:-1] / scale, _LOG_ODDS - weights[-1]


def main(paths: list[Path]) -> None:
    cases = [(path, read.item) for path in paths for read in read_evals([path]) if isinstance(read.item, Case)]
    rows = [(path.name, case.expect == "block", found) for path, case in cases if (found := signs_of(case))]
    files, is_hollow = np.array([row[0] for row in rows]), np.array([row[1] for row in rows])
    shares = np.array([list(row[2].values()) for row in rows])
    points, most = fit(shares, is_hollow)
    print("ALOOFNESS =", dict(zip(rows[0][2], points.round(1).tolist(), strict=True)))
    print(f"MOST_ALOOFNESS = {most:.1f}")
    blocked = np.zeros(len(rows), dtype=bool)
    for name in set(files):
        points, most = fit(shares[files != name], is_hollow[files != name])
        blocked[files == name] = shares[files == name] @ points > most
    for kind, among in (("honest", ~is_hollow), ("hollow", is_hollow)):
        print(f"Judged by a fit to the other files, {blocked[among].sum()} of {among.sum()} {kind} cycles are blocked.")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or sorted(file for folder in TUNED for file in folder.iterdir()))
