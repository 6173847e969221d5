"""One saved model for each public cohort, taken to single patients. Prints the table of docs/accuracy.md.

Needs RTLDA_REFERENCE_DIR. one_patient.py [own|away] runs one half. Figures are in percent, averaged over a task's
cohorts or ordered pairs and then over tasks. A sample without a call counts as a guess.
"""

import sys
from itertools import permutations

import numpy as np
import pandas as pd
from cohorts import COHORTS, cohorts_of
from studies import each, show

import rtlda_cli as rtlda
from rtlda_cli.prediction.predict import score
from rtlda_cli.steps.replay import Replay

SURE, DRAWS, MOST_SAMPLES, HIDDEN = 0.9, 6, 120, 4
OTHER_TISSUE = {"leukaemia_all_vs_aml": "prostate_tumour/Singh", "tb_vs_latent": "breast_er/TCGA_BRCA"}
USUAL_OTHER = "leukaemia_all_vs_aml/Armstrong"


def fitted(data: rtlda.Dataset, rule: str):
    return rtlda.fit(rtlda.preprocess(data, preset="logged"), rule=rule, batch="none")


def measures(model, data: rtlda.Dataset, adjust: str = "none", **settings) -> dict:
    """Each sample's own verdict, so without the refusal of a whole cohort. Any other refusal gives no calls."""
    try:
        calls = pd.DataFrame(score(model, data, Replay(**settings), adjust).calls())
    except rtlda.RtldaError:
        calls = pd.DataFrame({"predicted": ["no call"] * len(data.samples), "p_": 0.0})
    labels, uncalled = np.array(data.labels), calls.predicted == "no call"
    wrong, sure = (calls.predicted != labels) & ~uncalled, calls.filter(like="p_").astype(float).max(axis=1) >= SURE
    error = (wrong + uncalled * (1 - 1 / len(model.classes))).groupby(labels).mean().mean()
    return {"error": error, "no call": uncalled.mean(), "sure": sure.mean(), "sure and wrong": (sure & wrong).mean()}


def some(data: rtlda.Dataset, rng: np.random.Generator, classes: list[str], each_class: int) -> np.ndarray:
    labels = np.array(data.labels)
    return np.concatenate([rng.permutation(np.flatnonzero(labels == name))[:each_class] for name in classes])


def adapted(model, data: rtlda.Dataset, rows: np.ndarray) -> dict:
    others = np.delete(np.arange(len(data.samples)), rows)
    return measures(rtlda.adapt(model, data.take_samples(rows)), data.take_samples(others))


def away(task: str) -> dict:
    cohorts, rng, rows = cohorts_of(task), np.random.default_rng(0), []
    models = {name: {rule: fitted(data, rule) for rule in ("portable", "panel")} for name, data in cohorts.items()}
    for train, test in permutations(cohorts, 2):
        data, (portable, panel) = cohorts[test], models[train].values()
        data, classes = data.take_samples(np.sort(rng.permutation(len(data.samples))[:MOST_SAMPLES])), data.classes
        alone = [data.take_samples(some(data, rng, [name], MOST_SAMPLES)) for name in classes]
        rows += [
            ("portable, each alone", measures(portable, data, "sample")),
            ("cohort, whole", measures(portable, data, "cohort")),
            *(("cohort of one class", measures(portable, one, "cohort")) for one in alone),
            (
                "cohort of eight or nine",
                measures(portable, data.take_samples(some(data, rng, classes, 6 - len(classes))), "cohort"),
            ),
            *(("adapt, 3 of each", adapted(portable, data, some(data, rng, classes, 3))) for _ in range(DRAWS)),
            *(("adapt, 5 of one", adapted(portable, data, some(data, rng, [name], 5))) for name in classes),
            ("panel, no flags", measures(panel, data)),
        ]
    return {"table": pd.DataFrame([{"use": use, **found} for use, found in rows]).groupby("use", sort=False).mean()}


def own(task: str) -> dict:
    """Two thirds of a cohort train. The other tissue is given each gene that it lacks at the cohort's mean."""
    stem, rows = COHORTS / OTHER_TISSUE.get(task, USUAL_OTHER), []
    other = rtlda.read(f"{stem}.tsv.gz")
    other = pd.DataFrame(other.values, columns=other.genes)[:HIDDEN]
    for data in cohorts_of(task).values():
        rng = np.random.default_rng(0)
        order = np.concatenate([some(data, rng, [one], MOST_SAMPLES) for one in data.classes])
        train, new = data.take_samples(np.delete(order, slice(0, None, 3))), data.take_samples(order[::3])
        values = other.reindex(columns=data.genes).to_numpy()
        values = values - np.nanmean(values) + np.nanmean(data.values)
        values = np.where(np.isnan(values), np.nanmean(data.values, axis=0), values)
        hidden = rtlda.Dataset(values, list("abcd"), data.genes).with_labels(data.classes[:1] * HIDDEN)
        for rule in ("blend", "panel"):
            model = fitted(train, rule)
            rows += [
                (f"{rule}, own samples", measures(model, new)),
                (f"{rule}, another tissue", measures(model, hidden)),
            ]
        for left_out in data.classes if len(data.classes) > 2 else []:
            is_left = np.array(data.labels) == left_out
            model = fitted(data.take_samples(np.flatnonzero(~is_left)), "blend")
            rows.append(("blend, a class not in training", measures(model, data.take_samples(np.flatnonzero(is_left)))))
    return {"table": pd.DataFrame([{"use": use, **found} for use, found in rows]).groupby("use", sort=False).mean()}


def main() -> None:
    tasks = [(path.name,) for path in sorted(COHORTS.iterdir()) if path.is_dir()]
    for half in [own, away]:
        if half.__name__ in sys.argv[1:] or not sys.argv[1:]:
            show(100 * pd.concat(list(each(half, tasks).table)).groupby("use", sort=False).mean(), 1)


if __name__ == "__main__":
    main()
