"""Print the table of docs/methods.md: how often a patient column is found, by the patient's share of variance."""

import numpy as np

from rtlda_cli.data.dataset import Dataset, numbered
from rtlda_cli.findings.patients import find_patients

GENES = 1000
STUDIES = {0: 200, 0.1: 40, 0.3: 40, 0.5: 40}
# The number of samples, and each row's patient, class and treatment.
DESIGNS = {
    "6 patients, 2 arrays each": (12, lambda row: (row // 2, row // 6, 0)),
    "10 patients, 4 arrays each": (40, lambda row: (row // 4, row // 20, 0)),
    "5 pairs of tumour and normal": (10, lambda row: (row // 2, row % 2, 0)),
    "10 pairs of tumour and normal": (20, lambda row: (row // 2, row % 2, 0)),
    "20 patients, treated and not": (40, lambda row: (row // 2, row // 20, row % 2)),
    "3 repeated patients in 100 samples": (100, lambda row: (row // 2 if row < 6 else row, row // 50, 0)),
}


def study(design: np.ndarray, share: float, seed: int) -> Dataset:
    rng, (patient, y, arm), n = np.random.default_rng(seed), design.T, len(design)
    values = share**0.5 * rng.normal(size=(n, GENES))[patient] + (1 - share) ** 0.5 * rng.normal(size=(n, GENES))
    values += 0.3 * rng.normal(size=(n, 5)) @ rng.normal(size=(5, GENES))
    values += rng.normal(size=(2, GENES))[y] + 2 * rng.normal(size=(2, GENES))[arm]
    info = {"code": list(map(str, patient)), "arm": list(map(str, arm))}
    return Dataset(values, numbered(n), numbered(GENES), info).with_labels(list(map(str, y)))


if __name__ == "__main__":
    for name, (samples, describe) in DESIGNS.items():
        design = np.array([describe(row) for row in range(samples)])
        rates = [
            np.mean([bool(find_patients(study(design, share, seed))) for seed in range(runs)])
            for share, runs in STUDIES.items()
        ]
        print(f"| {name} | " + " | ".join(f"{rate:.1%}" for rate in rates) + " |")
