"""Take one blend for each public cohort to the task's other cohorts, and print the tables of benchmarks/README.md.

Needs RTLDA_REFERENCE_DIR. Errors are balanced, in percent, averaged over a task's ordered pairs and then over tasks.
"""

from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
from studies import REFERENCE, each, show

import rtlda_cli as rtlda

COHORTS = REFERENCE / "data/cohorts"
HALVES = 6


def cohorts_of(task: str) -> dict[str, rtlda.Dataset]:
    stems = [str(path).removesuffix(".tsv.gz") for path in sorted((COHORTS / task).glob("*.tsv.gz"))]
    return {stem: rtlda.read(f"{stem}.tsv.gz", labels=f"{stem}.labels.tsv") for stem in stems}


def blend(data: rtlda.Dataset):
    return rtlda.fit(rtlda.preprocess(data, preset="logged"), rule="blend")


def error(model, data: rtlda.Dataset, **settings) -> float:
    calls = rtlda.predict(model, data, **settings).to_frame()
    wrong = (calls.predicted != calls["class"]) - (calls.predicted == "no call") / len(model.classes)  # as a guess
    return 100 * wrong.groupby(calls["class"]).mean().mean()


def is_refused(model, data: rtlda.Dataset) -> bool:
    """As a whole, or for most of its samples."""
    try:
        return rtlda.predict(model, data).no_call > 0.5
    except rtlda.RtldaError:
        return True


def _pairs(task: str) -> dict:
    """For the model as it is, each pair is first cut to its shared genes, so that only a shift can be refused."""
    cohorts = cohorts_of(task)
    models, rows = {name: blend(data) for name, data in cohorts.items()}, []
    for train, test in permutations(cohorts, 2):
        data = cohorts[test]
        subsets = pd.read_csv(f"{test}.subsets.tsv", sep="\t", index_col=0).loc[data.samples]
        lopsided = [data.take_samples(np.flatnonzero(subsets[name])) for name in subsets]
        shared = blend(cohorts[train].take_genes(np.flatnonzero(pd.Index(cohorts[train].genes).isin(data.genes))))
        row = {"whole": error(models[train], data, adjust="cohort"), "as it is": error(shared, data, any_scale=True)}
        row["lopsided"] = np.mean([error(models[train], some, adjust="cohort") for some in lopsided])
        row["silently wrong"] = row["as it is"] >= row["whole"] + 10 and not is_refused(shared, data)
        rows.append(row)
    table = pd.DataFrame(rows)
    return {"task": task, "pairs": len(table), **table.mean(), "silently wrong": table["silently wrong"].sum()}


def _halves(task: str) -> dict:
    refused = []
    for data in cohorts_of(task).values():
        for seed in range(HALVES):
            order = np.random.default_rng(seed).permutation(len(data.samples))
            train, test = data.take_samples(order[::2]), data.take_samples(order[1::2])
            if min(train.class_sizes.values()) > 1:
                refused.append(is_refused(blend(train), test))
    return {"halves": len(refused), "refused": sum(refused)}


def _pooled(task: str) -> dict:
    cohorts = {Path(name).name: data for name, data in cohorts_of(task).items()}
    frames = [pd.DataFrame(data.values, columns=data.genes).assign(batch=name) for name, data in cohorts.items()]
    labels = [label for data in cohorts.values() for label in data.labels]
    data = rtlda.preprocess(pd.concat(frames, join="inner", ignore_index=True), labels, preset="logged")
    (result,) = rtlda.evaluate(data, rule="blend", batch="batch").to_dict()["results"]
    return {"task": task, "`--batch`": 100 * np.mean([one["balanced_error"] for one in result["by_batch"].values()])}


def main() -> None:
    tasks = [(path.name,) for path in sorted(COHORTS.iterdir()) if path.is_dir()]
    ours = each(_pairs, tasks).set_index("task")
    peers = pd.read_csv(REFERENCE / "expected/peer-transfer.tsv", sep="\t")
    combat = 100 * peers[peers.peer == "combat.enet"].groupby("task")[["whole", "lopsided"]].mean()
    table = ours[["as it is", "whole", "lopsided"]].join(combat.add_prefix("ComBat and glmnet, "))
    table.loc["mean"] = table.mean()
    show(table, 1)
    pooled = each(_pooled, [(task,) for task, pairs in ours.pairs.items() if pairs > 2]).set_index("task")
    pooled.loc["mean"] = pooled.mean()
    show(pooled, 1)
    halves = each(_halves, tasks).sum()
    print(f"Accepted as it is, though ten points worse: {ours['silently wrong'].sum()} of {ours.pairs.sum()} pairs.")
    print(f"Refused by a model of the other half: {halves.refused} of {halves.halves} halves.")


if __name__ == "__main__":
    main()
