"""How often patients and batches are found where they are, and where they are not: the tables of benchmarks/README.md.

patients.py [NAME] runs one of the functions in STUDIES.
"""

import sys
from itertools import product

import numpy as np
from studies import each, show

from rtlda_cli.data.dataset import Dataset, numbered
from rtlda_cli.findings.confounding import find_confounding
from rtlda_cli.findings.grouping import group_samples

GENES = 1000
SEEDS = range(40)
# The number of samples, and each row's patient, class and treatment.
DESIGNS = {
    "6 patients, 2 arrays each": (12, lambda row: (row // 2, row // 6, 0)),
    "10 patients, 4 arrays each": (40, lambda row: (row // 4, row // 20, 0)),
    "5 pairs of tumour and normal": (10, lambda row: (row // 2, row % 2, 0)),
    "10 pairs of tumour and normal": (20, lambda row: (row // 2, row % 2, 0)),
    "20 patients, treated and not": (40, lambda row: (row // 2, row // 20, row % 2)),
    "3 repeated patients in 100 samples": (100, lambda row: (row // 2 if row < 6 else row, row // 50, 0)),
}
# Ids that look structured, though each sample is a patient. i counts all samples, and j those of the class y.
HARMLESS_IDS = ["GSM{gsm}", "{y}_{j}", "patient{third}_rep{rep}", "TCGA-A{rep}-{gsm}-01A", "plate{plate}_{well}"]
# Samples of each class in each batch.
LEANS = {
    "2 batches of 30, 83 to 17": [(25, 5), (5, 25)],
    "2 batches of 30, 70 to 30": [(21, 9), (9, 21)],
    "2 batches of 12, 83 to 17": [(10, 2), (2, 10)],
    "4 batches of 15, 80 to 20": [(12, 3), (3, 12)] * 2,
    "3 batches of 20, 3 classes, 80 to 20": [(16, 2, 2), (2, 16, 2), (2, 2, 16)],
}


def expression(rng: np.random.Generator, samples: int, *effects: tuple[np.ndarray, float]) -> np.ndarray:
    """Noise and five shared programmes. Each effect is the samples' levels, and the spread of a level's profile."""
    values = rng.normal(size=(samples, GENES)) + 0.3 * rng.normal(size=(samples, 5)) @ rng.normal(size=(5, GENES))
    return values + sum(size * rng.normal(size=(levels.max() + 1, GENES))[levels] for levels, size in effects)


def table(values: np.ndarray, y: np.ndarray, ids: list[str] | None = None, **columns: np.ndarray) -> Dataset:
    info = {name: list(map(str, cells)) for name, cells in columns.items()}
    return Dataset(values, ids or numbered(len(y)), numbered(GENES), info).with_labels(list(map(str, y)))


def acted_on(data: Dataset) -> dict[str, bool]:
    """Whether samples are held out together, and whether a batch is to be allowed for."""
    grouping = group_samples(data, None, None)
    batch = any(found.learnable for found in find_confounding(data, grouping.groups))
    return {"patients": bool(grouping.shared), "batch": batch, "either": batch or bool(grouping.shared)}


def _harmless_case(class_effect: float, batch_effect: float, seed: int) -> dict:
    rng = np.random.default_rng([seed, int(10 * class_effect), int(10 * batch_effect)])
    n = rng.choice([24, 40, 60, 120])
    y = rng.permutation(np.arange(n) % rng.choice([2, 2, 3]))
    batch, day, sex = (rng.integers(levels, size=n) for levels in (rng.integers(2, 7), 12, 2))
    plate = np.arange(n) // 12
    form = HARMLESS_IDS[seed % len(HARMLESS_IDS)]
    ids = [
        form.format(
            gsm=1000 + i, y="ABC"[y[i]], j=np.sum(y[:i] == y[i]), third=i // 3, rep=i % 3, plate=plate[i], well=i % 12
        )
        for i in range(n)
    ]
    effects = [(y, class_effect), (batch, batch_effect), (day, batch_effect / 2), (plate, batch_effect / 2), (sex, 0.2)]
    dates = np.array([f"2019-{1 + one // 4:02}-{1 + one:02}" for one in day])
    others = {"age": rng.integers(30, 80, n), "stage": rng.integers(4, size=n), "site": rng.integers(3, size=n)}
    data = table(expression(rng, n, *effects), y, ids, batch=batch, scanned=dates, sex=sex, **others)
    return {"class effect": class_effect, "batch effect": batch_effect, "studies": 1, **acted_on(data)}


def harmless() -> None:
    """Studies that are acted on, though they have no replicates, and batches are independent of the class."""
    counts = each(_harmless_case, product([0.0, 0.5], [0.0, 0.5, 1.0], range(1000, 1200)))
    counts = counts.groupby(["class effect", "batch effect"]).sum()
    show(counts, 1)
    print(f"{counts.either.sum()} of {counts.studies.sum()}\n")


def _patient_case(design: str, share: float, named_in: str, seed: int) -> dict:
    rng, (samples, describe) = np.random.default_rng(seed), DESIGNS[design]
    patient, y, arm = np.array([describe(row) for row in range(samples)]).T
    values = expression(rng, samples, (patient, (share / (1 - share)) ** 0.5), (y, 1), (arm, 2))
    ids = [f"P{one}-{np.sum(patient[:row] == one) + 1}" for row, one in enumerate(patient)]
    data = table(values, y, ids, arm=arm) if named_in == "ids" else table(values, y, code=patient, arm=arm)
    found = group_samples(data, None, None).holds(patient)
    return {"design": design, "share": f"{named_in}, {share}", "found": 100 * found}


def patients() -> None:
    """Percent of studies whose patients are held together, by the patient's share of a gene's own variance."""
    found = each(_patient_case, product(DESIGNS, [0.1, 0.3, 0.5], ["column", "ids"], SEEDS))
    show(found.pivot_table("found", "design", "share"), 0)


def _batch_case(design: str, effect: float, seed: int) -> dict:
    mixes = LEANS[design]
    y = np.concatenate([np.repeat(range(len(mix)), mix) for mix in mixes])
    batch = np.repeat(range(len(mixes)), np.sum(mixes, axis=1))
    data = table(expression(np.random.default_rng(seed), len(y), (batch, effect)), y, batch=batch)
    return {"design": design, "effect": str(effect), "found": 100 * acted_on(data)["batch"]}


def batches() -> None:
    """Percent of studies whose leaning batch is found, by its effect in standard deviations of the noise."""
    show(each(_batch_case, product(LEANS, [0.0, 0.15, 0.25, 0.5], SEEDS)).pivot_table("found", "design", "effect"), 0)


STUDIES = [harmless, patients, batches]

if __name__ == "__main__":
    for study in STUDIES:
        if sys.argv[1:] in ([], [study.__name__]):
            print(f"{study.__name__}: {study.__doc__}\n")
            study()
