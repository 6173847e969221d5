"""How often genes are said to add to age, and the interval covers their true gain. clinical.py [SEED [DRAWS]]"""

import sys
from dataclasses import replace
from itertools import product

import numpy as np
from studies import each, show

import rtlda_cli as rtlda
from rtlda_cli.io.frames import as_dataset
from rtlda_cli.metrics.auc import auc
from rtlda_cli.metrics.held_out import HeldOut
from rtlda_cli.stages.base import Cases

NEW, SIZES, GENES = 1000, [(45, 45), (60, 30)], [1000, 2000, 3000]


def _draw(rng, codes: np.ndarray, genes: int, shift: float) -> tuple[np.ndarray, np.ndarray]:
    """Age differs by one standard deviation between the classes, and 100 genes follow it. 40 others are shifted."""
    age, X = codes + rng.normal(size=len(codes)), rng.standard_normal((len(codes), genes), dtype=np.float32)
    X[:, :100] += 0.7 * age[:, None]
    X[:, 100:140] += shift * codes[:, None]
    return 55 + 10 * age, X.astype(float)


def _truth(result, age: np.ndarray, X: np.ndarray, codes: np.ndarray) -> np.ndarray:
    cases = Cases({"age": list(map(str, age))}, np.arange(NEW))
    scores = result.final.scores(X[:, result.final.genes], cases).ratios
    wrong = np.bincount(codes, scores.argmax(axis=1) != codes) / np.bincount(codes)
    return np.array([wrong.mean(), auc(HeldOut(scores[None], codes, np.arange(NEW), np.zeros((1, NEW), dtype=int)))])


def _case(seed: int, shift: float, draw: int) -> dict:
    rng, genes = np.random.default_rng([seed, int(100 * shift), draw]), GENES[draw % len(GENES)]
    y, codes = np.repeat([0, 1], SIZES[draw % len(SIZES)]), np.arange(NEW) % 2
    age, X = _draw(rng, y, genes, shift)
    data = as_dataset(X, y)
    data = replace(data, sample_info=data.sample_info | {"age": [f"{one:.1f}" for one in age]})
    evaluation = rtlda.evaluate(data, clinical="age")
    new = _draw(rng, codes, genes, shift)
    clinical, both = (_truth(result, *new, codes) for result in evaluation.results[::2])
    row = {"shift": shift, "genes": genes, "said to add": 100.0 * evaluation.to_dict()["genes_add"]}
    for true, (name, (low, high)) in zip(both - clinical, evaluation.differences[1]["intervals"].items()):
        row |= {f"true {name} gain": 100 * true, f"{name} covered": 100.0 * (low <= true <= high)}
    return row


if __name__ == "__main__":
    seed, draws = (int(sys.argv[i]) if sys.argv[i:] else default for i, default in [(1, 2), (2, 144)])
    table = each(_case, product([seed], [0.0, 0.75], range(draws)))
    show(table.groupby(["shift", "genes"]).mean(), 2)
    show(table.drop(columns="genes").groupby("shift").mean(), 2)
