"""Plant faults in public studies, count those that `check` finds, and print the tables of benchmarks/README.md.

faults.py [NAME] runs one of the functions in STUDIES. All but `noise` need RTLDA_REFERENCE_DIR.
"""

import sys
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from studies import REFERENCE, each, public, show

import rtlda_cli as rtlda

GOOD = ("golub", "khan", "singh")  # the studies whose error is under 10%
SEEDS = range(200, 224)  # none of those on which the limits were adjusted
COHORTS_WITH_SEX = ["TCGA_CRC", "Golub", "GSE55457", "GSE112104", "GSE19439"]


def cohort(name: str) -> rtlda.Dataset:
    (path,) = (REFERENCE / "data/cohorts").glob(f"*/{name}.tsv.gz")
    return rtlda.read(path, labels=path.with_name(f"{name}.labels.tsv"), label_column="class")


def annotated(data: rtlda.Dataset, **columns: list[str]) -> rtlda.Dataset:
    return replace(data, sample_info=data.sample_info | columns)


def _planted_case(name: str, data: rtlda.Dataset, seed: int) -> dict:
    """The noise is as large as the array's own spread, or twice that. Half the time the array is then rescaled."""
    rng, labels, values = np.random.default_rng(seed), list(data.labels), data.values.copy()
    first, drowned, *others = rng.permutation(len(labels))
    second = next(row for row in others if labels[row] != labels[first])
    labels[first], labels[second] = labels[second], labels[first]
    array = values[drowned]
    noisy = array + rng.normal(0, (1 + seed % 2) * array.std(), len(array))
    values[drowned] = (noisy - noisy.mean()) / noisy.std() * array.std() + array.mean() if seed % 4 > 1 else noisy

    result = rtlda.check(replace(data, values=values).with_labels(labels), seed=seed)
    swapped, failed = {data.samples[first], data.samples[second]}, {data.samples[drowned]}
    labels_found = len(swapped & set(result.samples_of("mislabelled")))
    array_found = len(failed & set(result.samples_of("outlier")))
    flagged = {sample for finding in result.findings for sample in finding.samples}
    return {
        "study": name,
        "swapped labels found": 100 * labels_found / 2,
        "drowned arrays found": 100.0 * array_found,
        "all faults found": 100 * (labels_found + array_found) / 3,
        "untouched samples flagged": 100 * len(flagged - swapped - failed) / (len(labels) - 3),
    }


def planted() -> None:
    """Two labels swapped and one array drowned in noise. In percent, over 24 seeds."""
    cases = [(name, data, seed) for name, data, _ in public() if name in GOOD for seed in SEEDS]
    table = each(_planted_case, cases).groupby("study").mean()
    table.loc["mean"] = table.mean()
    show(table, 1)


def untouched() -> None:
    """What is found in the eight public studies as they are."""
    rows = []
    for name, data, _ in public():
        result = rtlda.check(data)
        doubted = "not checked" if "mislabelled" in result.skipped else len(result.samples_of("mislabelled"))
        found = {"outliers": len(result.samples_of("outlier")), "labels in doubt": doubted}
        rows.append({"study": name, "samples": len(data.samples), **found, "warnings": len(rtlda.fit(data).warnings)})
    show(pd.DataFrame(rows).set_index("study"))


def _noise_case(sizes: tuple[int, ...], seed: int) -> dict:
    rng = np.random.default_rng([seed, *sizes])
    result = rtlda.check(rng.normal(size=(sum(sizes), 1000)), np.repeat(range(len(sizes)), sizes))
    return {"classes": " + ".join(map(str, sizes)), "studies": 1, "findings": len(result.findings)}


def noise() -> None:
    """Pure noise, with 1,000 genes."""
    cases = product([(6, 6), (10, 10), (20, 20), (45, 15), (15, 15, 15)], range(40))
    show(each(_noise_case, cases).groupby("classes", sort=False).sum())


def _sex_case(name: str, data: rtlda.Dataset, row: int) -> dict:
    recorded = list(data.sample_info["sex"])
    recorded[row] = "male" if recorded[row] == "female" else "female"
    found = data.samples[row] in rtlda.check(annotated(data, sex=recorded)).samples_of("sex")
    return {"cohort": name, "swaps": 1, "found": int(found)}


def sex() -> None:
    """The record of each of 20 samples is swapped in turn. Samples that are flagged already are not used."""
    cases, already = [], {}
    for name in COHORTS_WITH_SEX:
        data = cohort(name)
        data = replace(data, sample_info={"sex": data.sample_info["sex"]}, classes=[])  # which is quicker
        result = rtlda.check(data)
        already[name], flagged = len(result.samples_of("sex")), result.samples_of("sex", "outlier")
        rows = [row for row, cell in enumerate(data.sample_info["sex"]) if cell and data.samples[row] not in flagged]
        cases += [(name, data, row) for row in np.random.default_rng(0).permutation(rows)[:20]]
    show(each(_sex_case, cases).groupby("cohort").sum().assign(**{"flagged as published": pd.Series(already)}))


def _library_case(name: str, data: rtlda.Dataset, seed: int) -> dict:
    """Libraries of about 30 million reads are drawn from the cohort's log2 counts per million."""
    rng, shares = np.random.default_rng(seed), (2**data.values - 1).clip(0)
    depths = rng.lognormal(np.log(3e7), 0.4, (len(shares), 1))
    counts, row = rng.poisson(depths * shares / shares.sum(axis=1, keepdims=True)), rng.integers(len(shares))
    counts[row] = rng.binomial(counts[row], 0.001)
    codes = np.unique(data.labels, return_inverse=True)[1]
    strays = rng.permutation(len(codes)) < len(codes) // 10
    raw = annotated(replace(data, values=counts.astype(float)), batch=[f"b{code}" for code in codes ^ strays])
    table, thinned = rtlda.preprocess(raw), data.samples[row]
    result = rtlda.check(raw)
    return {
        "cohort": name,
        "seeds": 1,
        "library, raw": int(thinned in result.samples_of("outlier")),
        "preprocessed": int(thinned in rtlda.check(table).samples_of("outlier")),
        "warning in fit": int(any(f"{thinned} is a gross outlier" in note for note in rtlda.fit(table).notes)),
        "batch": int(any(finding.column == "batch" for finding in result.findings)),
    }


def libraries() -> None:
    """A library thinned a thousandfold, and a batch that follows the class in nine samples of ten."""
    cohorts = {name: cohort(name) for name in ("TCGA_CRC", "GSE107991", "GSE101705")}
    show(each(_library_case, [(*one, seed) for one in cohorts.items() for seed in range(4)]).groupby("cohort").sum())


STUDIES = [planted, untouched, noise, sex, libraries]

if __name__ == "__main__":
    for study in STUDIES:
        if sys.argv[1:] in ([], [study.__name__]) and (study is noise or REFERENCE.is_dir()):
            print(f"{study.__name__}: {study.__doc__}\n")
            study()
