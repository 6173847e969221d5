"""How often the 95% intervals of `validate` cover the truth. cohort_coverage.py [DRAWS] sets the cohorts in a setting.

The model is fixed, so its scores are drawn directly: normal, with a part that a patient's samples share.
"""

import sys
from itertools import product

import numpy as np
import pandas as pd
from studies import show

from rtlda_cli.metrics.cohort import as_cohort, cohort_measures
from rtlda_cli.metrics.logistic import softmax

DRAWS, SEED, PATIENTS_FOR_TRUTH = 200, 1, 20_000
MIXES = [(0.5, 0.5), (0.8, 0.2), (0.4, 0.3, 0.3)]
PATIENTS, SIGNALS = [20, 100], [0.0, 1.2, 3.0]
DESIGNS = ["one sample", "three samples", "one to six samples", "a sample in each class"]
SHARED = 0.9  # of the noise's variance


def cohort(rng: np.random.Generator, design: str, mix: tuple, patients: int, signal: float) -> dict:
    classes = len(mix)
    samples = {"one sample": 1, "three samples": 3, "a sample in each class": classes}
    patient = np.arange(patients).repeat(samples.get(design) or rng.integers(1, 7, patients))
    if design == "a sample in each class":
        codes = np.tile(np.arange(classes), patients)
    else:
        codes = np.repeat(np.arange(classes), np.round(patients * np.array(mix)).astype(int))[patient]
    noise = np.sqrt(SHARED) * rng.normal(size=(patients, classes))[patient]
    noise += np.sqrt(1 - SHARED) * rng.normal(size=noise.shape)
    strength = rng.gamma(4, 1 / 4, (patients, 1))[patient]  # some patients show their class more clearly
    scores = 2 * (signal * strength * np.eye(classes)[codes] + noise)
    return cohort_measures(as_cohort(scores, codes, patient), softmax(scores), list("abc")[:classes], 1)


def coverage(draws: int) -> pd.DataFrame:
    """In percent, with a row for each setting."""
    rng, rows = np.random.default_rng(SEED), []
    for design, mix, signal in product(DESIGNS, MIXES, SIGNALS):
        truth = cohort(rng, design, mix, PATIENTS_FOR_TRUTH, signal)
        for patients in PATIENTS:
            found = [cohort(rng, design, mix, patients, signal)["intervals"] for _ in range(draws)]
            covered = [{name: low <= truth[name] <= high for name, (low, high) in one.items()} for one in found]
            rows.append({"design": design, **(100 * pd.DataFrame(covered).mean())})
    return pd.DataFrame(rows)


if __name__ == "__main__":
    table = coverage(int(sys.argv[1]) if sys.argv[1:] else DRAWS).groupby("design", sort=False)
    show(table.mean().map("{:.1f} / ".format) + table.min().map("{:.0f}".format))
