"""What a locked sensitivity gives new patients. locked.py [STUDIES] prints the table of docs/accuracy.md.

Each simulated study has 80 samples and 500 genes. Another laboratory shifts and stretches every gene.
"""

import sys
from itertools import product

import numpy as np
import pandas as pd
from studies import each, show

import rtlda_cli as rtlda

STUDIES, GENES, NEW, WANTED, PREVALENCE = 30, 500, 1000, 0.9, 0.1


def study(rule: str, cases: int, effect: float, seed: int) -> dict:
    rng = np.random.default_rng([seed, cases])
    levels, factors = rng.normal(8, 1.5, GENES), rng.normal(0, 0.25, (3, GENES))
    effects = effect * rng.normal(size=GENES) * (np.arange(GENES) < 40)

    def draw(ill: int, well: int, away: bool = False) -> tuple[np.ndarray, np.ndarray]:
        y = np.repeat([1, 0], [ill, well])
        values = rng.normal(size=(len(y), GENES)) + rng.normal(size=(len(y), 3)) @ factors + np.outer(y, effects)
        return levels + (values * stretches + offsets if away else values), y

    stretches, offsets = rng.lognormal(0, 0.3, GENES), rng.normal(0, 1, GENES)
    settings = {"rule": rule, "k": 10 if rule == "panel" else 50, "sensitivity": WANTED, "positive": 1}
    train, (away, away_y), references = draw(cases, 80 - cases), draw(40, 40, True), draw(5, 5, True)
    model, (stated,) = rtlda.fit(*train, **settings), rtlda.evaluate(*train, prevalence=PREVALENCE, **settings).results
    (true,) = rtlda.validate(model, *draw(NEW, NEW), adjust="none", prevalence=PREVALENCE).results
    covered = {
        name: stated.intervals[name][0] <= getattr(true, name) <= stated.intervals[name][1]
        for name in ("sensitivity", "specificity", "ppv", "npv")
    }
    return {
        "setting": f"{rule}, {cases} cases, effects of {effect}",
        "sensitivity": true.sensitivity,
        "after --adjust cohort": rtlda.validate(model, away, away_y, adjust="cohort").results[0].sensitivity,
        "after adapt": rtlda.validate(rtlda.adapt(model, *references), away, away_y, adjust="none")
        .results[0]
        .sensitivity,
        "specificity": true.specificity,
        "stated specificity": stated.specificity,
        **{f"{name} covered": float(holds) for name, holds in covered.items()},
    }


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else STUDIES)
    settings = [("rtlda", 40, 0.6), ("rtlda", 20, 0.6), ("blend", 40, 0.4), ("panel", 40, 0.8)]
    rows: pd.DataFrame = each(study, [(*setting, seed) for setting, seed in product(settings, seeds)])
    show(rows.groupby("setting", sort=False).mean(), 2)
