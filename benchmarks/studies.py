"""Measure accuracy and honesty, and print the tables of docs/accuracy.md.

studies.py [NAME] runs one of the functions in STUDIES. The public studies need RTLDA_REFERENCE_DIR, and the
comparison with klaR needs RSCRIPT_KLAR.
"""

import os
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from rtlda_cli.evaluation.study import Study
from rtlda_cli.method import Method
from scipy import signal, stats

import rtlda_cli as rtlda
from rtlda_cli.rules import rtlda as ridge_rule

REFERENCE = Path(os.environ.get("RTLDA_REFERENCE_DIR", "missing"))


def show(table: pd.DataFrame, digits: int = 3) -> None:
    table = table.reset_index()
    rows = [table.columns, ["---"] * table.shape[1], *table.to_numpy(dtype=object)]
    for row in rows:
        print("| " + " | ".join(f"{v:.{digits}f}" if isinstance(v, float) else str(v) for v in row) + " |")
    print(flush=True)


def each(function, cases) -> pd.DataFrame:
    return pd.DataFrame(Parallel(-1)(delayed(function)(*case) for case in cases))


def public():
    for path in sorted((REFERENCE / "data/accuracy").glob("*.tsv.gz")):
        stem = str(path).removesuffix(".tsv.gz")
        folds = pd.read_csv(f"{stem}.folds.tsv", sep="\t", index_col=0)
        yield Path(stem).name, rtlda.read(path, labels=f"{stem}.labels.tsv"), folds


def accuracy() -> None:
    """Error / balanced error in percent, on the fixed folds."""
    rows = pd.read_csv(REFERENCE / "expected/peer-accuracy.tsv", sep="\t").to_dict("records")
    alarms = 0
    for name, data, folds in public():
        for rule, settings in {"blend": {"rule": "blend"}, "RTLDA, k = 500": {"k": 500}}.items():
            report = rtlda.evaluate(data, folds=folds, **settings).to_dict()
            rows.append({"set": name, "peer": rule, **report["results"][0]})
        alarms += len(report["warnings"])
    table = (
        pd.DataFrame(rows).pivot(index="set", columns="peer", values=["error", "balanced_error"]).astype(float) * 100
    )
    table.loc["mean"] = table.mean()
    show(table["error"].map("{:.1f} / ".format) + table["balanced_error"].map("{:.1f}".format))
    print(f"Warnings of a leak: {alarms}\n")


def calibration() -> None:
    """Held-out log loss, with a model fitted and calibrated on each training set of the first repeat."""
    rows = []
    for (name, data, folds), rule, calibrate in product(list(public()), ["rtlda", "rda", "blend"], [True, False]):
        losses, fold_of = [], folds.loc[data.samples].iloc[:, 0].to_numpy()
        for fold in set(fold_of):
            train, test = (data.take_samples(np.flatnonzero((fold_of == fold) == held)) for held in (False, True))
            model = rtlda.fit(train, rule=rule, k=None if rule == "blend" else 500, calibrate=calibrate)
            out = rtlda.predict(model, test).columns
            losses += [-np.log(max(out[f"p_{label}"][i], 1e-15)) for i, label in enumerate(test.labels)]
        rows.append(
            {
                "rule": rule,
                "set": name,
                "kind": "calibrated" if calibrate else "plug-in",
                "loss": np.mean(losses),
            }
        )
    show(pd.DataFrame(rows).pivot_table("loss", "rule", "kind"))


def starting_point(X: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    """The plain blend: corrected RTLDA at six k, each scaled by its spread on the training samples."""
    study, total = Study.of(X, y), 0
    for k in (20, 50, 150, 500, 1500, X.shape[1]):
        genes = study.best_genes(study.rows, k)
        rule = ridge_rule.fit(study.samples(study.rows, genes), Method(k=k, cutoff="corrected"))
        own, other = (
            (Z - study.matrix.centre)[:, genes] @ rule.weights.T + rule.intercept + rule.correction for Z in (X, new)
        )
        total = total + other / (own - own.mean(axis=1, keepdims=True)).std()
    return total.argmax(axis=1)


def _blend_case(kind: str, seed: int) -> dict:
    rng, p = np.random.default_rng(1000 + seed), 3000
    sizes = [(20, 20), (39, 21), (40, 40), (24, 21, 15)][seed % 4]
    marked, effect = {"sparse": (10, 1.0), "medium": (100, 0.5), "dense": (1000, 0.25)}[kind]
    means = np.zeros((len(sizes), p))
    for mean in means[1:]:
        mean[rng.choice(p, marked, replace=False)] = rng.normal(0, effect, marked)
    loadings = rng.normal(size=(8, p)) * np.linspace(0.4, 0.1, 8)[:, None] * [0, 1, 1.4][seed // 4 % 3]
    sd = np.exp(rng.normal(0, [0.15, 0.35, 0.55][seed % 3], p))

    def draw(times: int) -> tuple[np.ndarray, np.ndarray]:
        y = np.repeat(np.arange(len(sizes)), np.array(sizes) * times)
        noise = signal.lfilter([0.87], [1, -0.5], rng.standard_t(6, size=(len(y), p)) / 1.22)
        return (noise + rng.normal(size=(len(y), 8)) @ loadings + means[y]) * sd, y

    (X, y), (new, truth) = draw(1), draw(8)
    ours = np.array(rtlda.predict(rtlda.fit(X, y, rule="blend", calibrate=False), new).columns["predicted"], dtype=int)
    calls = {"blend": ours, "starting point": starting_point(X, y, new)}
    return {"signal": kind} | {
        n: 100 * np.mean(np.bincount(truth, c != truth) / np.bincount(truth)) for n, c in calls.items()
    }


def blend() -> None:
    """Balanced error in percent on new samples, over 96 simulated studies of each kind."""
    table = each(_blend_case, product(["sparse", "medium", "dense"], range(96)))
    gain = (table["starting point"] - table["blend"]).groupby(table.signal)
    show(table.groupby("signal", sort=False).mean().assign(**{"standard error of the gain": gain.sem()}), 1)


def _coverage_case(extra: str, classes: int, N: int, effect: float, equal: bool, correlated: bool) -> dict:
    rng, p, draws = np.random.default_rng([1, classes, N, int(100 * effect), equal, correlated]), 1000, 200
    shares = np.ones(classes) / classes if equal else np.array([0.75, 0.25] if classes == 2 else [0.4, 0.25, 0.2, 0.15])
    y = np.repeat(np.arange(classes), np.round(shares * N).astype(int))
    means = np.hstack([rng.normal(0, effect, (classes, 50)), np.zeros((classes, p - 50))])
    loadings = rng.normal(size=(5, p)) * 0.4 * correlated

    def draw(codes: np.ndarray) -> np.ndarray:
        return means[codes] + rng.normal(size=(len(codes), p)) + rng.normal(size=(len(codes), 5)) @ loadings

    fitting = {"k": 50} | {
        "priors": {"priors": {str(c): 4.0 if c == classes - 1 else 1.0 for c in range(classes)}},
        "blend": {"rule": "blend", "k": None},
        "RDA": {"rule": "rda", "lam": 0.5, "nu": 0.5},
    }.get(extra, {})
    scheme = {} if extra == "leave-one-out" else {"cv": min(5, int(np.bincount(y).min()))}
    arrays = 3 if extra == "groups" else 1  # for each patient
    truth = np.tile(y, 4000 // N)
    new, covered, widths = draw(truth) + (arrays > 1) * 0.5 * rng.normal(size=(len(truth), p)), [], []
    for _ in range(draws):
        X = draw(y).repeat(arrays, axis=0) + (arrays > 1) * 0.5 * rng.normal(size=(len(y) * arrays, p))
        given = {"labels": y.repeat(arrays), "group": np.arange(len(y)).repeat(arrays), **fitting}
        (result,) = rtlda.evaluate(X, **given, **scheme).results
        calls = np.add(*result.final.scores(new[:, result.final.genes])).argmax(axis=1)
        low, high = result.interval
        covered.append(low <= np.mean(calls != truth) <= high)
        widths.append(high - low)
    return {
        "kind": extra,
        "classes": classes,
        "N": N,
        "covered": np.mean(covered),
        "width": np.mean(widths),
    }


def coverage() -> None:
    """How often the 95% interval covers the true error: 200 studies in each setting."""
    both = [True, False]
    cases = list(product(["leave-one-out", "5-fold"], [2, 4], [20, 40, 100], [0, 0.35, 0.6, 1.0], both, both))
    cases += product(["groups", "priors", "blend", "RDA"], [2, 4], [20, 40], [0, 0.35, 0.6], both, [True])
    table = each(_coverage_case, cases)
    summary = table.groupby(["kind", "classes"], sort=False).agg(
        settings=("covered", "size"),
        worst=("covered", "min"),
        median=("covered", "median"),
        width=("width", "mean"),
    )
    show(summary.astype({"settings": object}))


NOISE = {
    "leave-one-out": {"k": 100},
    "`--cv 5 --repeats 3`": {"k": 100, "cv": 5, "repeats": 3},
    "`--folds`": {"k": 100, "folds": np.arange(40) % 4},
    "`--k auto`": {"k": "auto", "cv": 5},
    "tuned RDA": {"k": 100, "rule": "rda", "cv": 5},
    "blend": {"rule": "blend", "cv": 5},
    "`--cutoff equal-error`, 28 and 12": {"k": 100, "cutoff": "equal-error", "cv": 5},
    "tuned growth curves, 4 visits": {"k": 20, "rule": "growth", "cv": 5},
    "10 patients with 4 arrays, leave-one-out": {"k": 100},
    "20 patients with 2 arrays, leave-one-out": {"k": 100},
    "20 patients with 2 arrays, `--cv 5`": {"k": 100, "cv": 5},
}


def _noise_case(name: str, seed: int) -> dict:
    rng = np.random.default_rng(seed)
    X, y, more = rng.normal(size=(40, 3000)), np.arange(40) < (28 if "28" in name else 20), {}
    if "patients" in name:
        patient = np.arange(40) * int(name[:2]) // 40
        X, more = X + rng.normal(size=(20, 3000))[patient], {"patient": patient}
    if "growth" in name:
        X, y, more = (
            X.reshape(160, -1),
            y.repeat(4),
            {"subject": np.arange(160) // 4, "time": np.arange(160) % 4},
        )
    shuffles = 19 if name in ("leave-one-out", "`--folds`") or "patients" in name else 0
    (result,) = rtlda.evaluate(
        pd.DataFrame(X).assign(**more), y, **NOISE[name], permutations=shuffles, seed=seed
    ).results
    found = {"balanced error": result.class_errors.mean(), "EPMC": result.epmc.mean(), "AUC": result.auc}
    return {"setting": name, **found, "p": result.p_value}


def noise() -> None:
    """Means over 200 studies with no signal, and a chi-squared test that their p-values are uniform."""

    def uniform(p: pd.Series) -> object:
        return stats.chisquare(np.histogram(p, np.linspace(0.01, 1.01, 11))[0]).pvalue if p.notna().all() else ""

    groups = each(_noise_case, product(NOISE, range(200))).groupby("setting", sort=False)
    show(groups.mean(numeric_only=True).drop(columns="p").assign(**{"uniform, P": groups.p.apply(uniform)}))


def klar() -> None:
    """With classes of size h, our C(lambda) is (h - 1)/h times klaR's at w = K lambda / (1 - lambda + K lambda)."""
    data = rtlda.select(rtlda.load_dataset("leukemia"), k=30)
    rows = [i for name in data.classes for i in np.flatnonzero(np.array(data.labels) == name)[:20]]
    X, y, worst = data.values[rows][:, data.shown], np.repeat([0, 1], 20), 0.0
    for lam, nu in [(0, 0.5), (0.3, 0.2), (0.5, 0.5), (1, 0.1)]:
        command = [
            os.environ["RSCRIPT_KLAR"],
            Path(__file__).with_name("peers.R"),
            "agree",
            str(nu),
            str(2 * lam / (1 + lam)),
        ]
        table = pd.DataFrame(np.column_stack([y, X])).to_csv(index=False)
        theirs = np.array(subprocess.check_output(command, input=table, text=True).split(), dtype=float)
        model = rtlda.fit(X, y, rule="rda", lam=lam, nu=nu)
        logs = np.subtract(*(C.log_det for C in model.classifier.rule.covariances[::-1]))
        # The factor scales the distances, and cancels in the ratio of determinants.
        ours = ((np.array(rtlda.predict(model, X).columns["score"]) - logs) * 19 / 20 + logs) / 2
        worst = max(worst, np.abs(ours - theirs).max())
    print(f"Largest difference from klaR's log odds: {worst:.1e}\n")


STUDIES = [accuracy, blend, calibration, noise, coverage, klar]

if __name__ == "__main__":
    for study in STUDIES:
        lacking = (
            not REFERENCE.is_dir()
            if study in (accuracy, calibration)
            else study is klar and "RSCRIPT_KLAR" not in os.environ
        )
        if sys.argv[1:] in ([], [study.__name__]) and not lacking:
            print(f"{study.__name__}: {study.__doc__}\n")
            study()
