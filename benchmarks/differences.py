"""How often the interval for the difference between two rules covers the true one. differences.py [SEED]"""

import sys
from itertools import product

import numpy as np
from studies import each, show

import rtlda_cli as rtlda
from rtlda_cli.metrics.auc import auc
from rtlda_cli.metrics.held_out import HeldOut

GENES, NEW, DRAWS = 400, 1500, 30
SIZES = [(10, 10), (30, 12), (45, 45), (16, 14, 10)]


def _truth(result, new: np.ndarray, codes: np.ndarray) -> np.ndarray:
    scores = result.final.scores(new[:, result.final.genes]).ratios
    wrong = np.bincount(codes, scores.argmax(axis=1) != codes) / np.bincount(codes)
    return np.array([wrong.mean(), auc(HeldOut(scores[None], codes, np.arange(NEW), np.zeros((1, NEW), dtype=int)))])


def _case(seed: int, sizes: tuple[int, ...], effect: float, scheme: str, draw: int) -> dict:
    """RTLDA on 10 genes and on all, and a panel of 10. 30 genes differ, and all share five factors."""
    rng = np.random.default_rng([seed, sum(sizes), int(10 * effect), draw])
    means = rng.normal(0, effect, (len(sizes), GENES)) * (np.arange(GENES) < 30)
    loadings = rng.normal(0, 0.3, (5, GENES))
    y, codes = np.repeat(np.arange(len(sizes)), sizes), np.arange(NEW) % len(sizes)
    X, new = (means[c] + rng.normal(size=(len(c), GENES)) + rng.normal(size=(len(c), 5)) @ loadings for c in (y, codes))
    rules = {"k": [10, "all"]} if draw % 2 else {"k": 10, "rule": "rtlda,panel"}
    evaluation = rtlda.evaluate(X, y, **rules, **({"cv": 5} if scheme == "`--cv 5`" else {}))
    second, first = (_truth(result, new, codes) for result in evaluation.results)
    row = {"scheme": scheme, "sizes": " + ".join(map(str, sizes))}
    for true, (name, (low, high)) in zip(first - second, evaluation.differences[0]["intervals"].items()):
        row |= {f"{name} covered": 100.0 * (low <= true <= high), f"{name} width": 100 * (high - low)}
    return row


if __name__ == "__main__":
    seeds = [int(sys.argv[1]) if sys.argv[1:] else 1]
    table = each(_case, product(seeds, SIZES, [0, 0.35, 0.6], ["default", "`--cv 5`"], range(DRAWS)))
    show(table.groupby(["scheme", "sizes"], sort=False).mean(), 1)
