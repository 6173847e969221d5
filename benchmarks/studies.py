"""Measure accuracy and honesty, and print the tables of benchmarks/README.md.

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
from scipy import signal, stats

import rtlda_cli as rtlda

REFERENCE = Path(os.environ.get("RTLDA_REFERENCE_DIR", "missing"))
JOBS = int(os.environ.get("JOBS", -1))


def show(table: pd.DataFrame, digits: int = 3) -> None:
    table = table.reset_index()
    rows = [table.columns, ["---"] * table.shape[1], *table.to_numpy(dtype=object)]
    for row in rows:
        print("| " + " | ".join(f"{v:.{digits}f}" if isinstance(v, float) else str(v) for v in row) + " |")
    print(flush=True)


def each(function, cases) -> pd.DataFrame:
    return pd.DataFrame(Parallel(JOBS)(delayed(function)(*case) for case in cases))


def public():
    for path in sorted((REFERENCE / "data/accuracy").glob("*.tsv.gz")):
        stem = str(path).removesuffix(".tsv.gz")
        folds = pd.read_csv(f"{stem}.folds.tsv", sep="\t", index_col=0)
        yield Path(stem).name, rtlda.read(path, labels=f"{stem}.labels.tsv"), folds


OURS = {
    "blend": {"rule": "blend"},
    "blend, `--priors sample`": {"rule": "blend", "priors": "sample"},
    "RTLDA, k = 500": {"k": 500},
    "the defaults": {},
    "panel of 10": {"rule": "panel", "k": 10},
    "panel of 30": {"rule": "panel", "k": 30},
    "panel, `--k auto`": {"rule": "panel", "k": "auto"},
}


def accuracy() -> None:
    """Error / balanced error in percent, on the fixed folds."""
    rows = pd.read_csv(REFERENCE / "expected/peer-accuracy.tsv", sep="\t").to_dict("records")
    alarms = 0
    for name, data, folds in public():
        for rule, settings in OURS.items():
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
            out = rtlda.predict(model, test, any_scale=True).columns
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


def class_errors(model, new: np.ndarray, truth: np.ndarray) -> np.ndarray:
    calls = np.array(rtlda.predict(model, new, any_scale=True).columns["predicted"], dtype=int)
    return np.bincount(truth, calls != truth) / np.bincount(truth)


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
    rules = {"blend": {"rule": "blend"}, "RTLDA, `--k auto`": {"k": "auto"}}
    errors = {name: 100 * class_errors(rtlda.fit(X, y, **rule), new, truth).mean() for name, rule in rules.items()}
    return {"signal": kind, **errors}


def blend() -> None:
    """Balanced error in percent on new samples, over 96 simulated studies of each kind."""
    table = each(_blend_case, product(["sparse", "medium", "dense"], range(96)))
    gain = (table["RTLDA, `--k auto`"] - table["blend"]).groupby(table.signal)
    show(table.groupby("signal", sort=False).mean().assign(**{"standard error of the gain": gain.sem()}), 1)


def _lean_case(sizes: tuple[int, ...], rule: str, k: int, cutoff: str, seed: int) -> dict:
    """Each class but the first has 50 of 3,000 genes shifted by 0.8."""
    rng, classes = np.random.default_rng(500 + seed), np.arange(len(sizes))
    means = 0.8 * (np.arange(3000) // 50 == classes[:, None] - 1)
    y, truth = np.repeat(classes, sizes), np.repeat(classes, 100)
    X, new = (means[codes] + rng.normal(size=(len(codes), 3000)) for codes in (y, truth))
    errors = class_errors(rtlda.fit(X, y, rule=rule, k=k, cutoff=cutoff, calibrate=False), new, truth)
    return {"classes": " + ".join(map(str, sizes)), "rule": rule, "cutoff": cutoff, "k": k, "errors": errors}


def _drawn_case(values: np.ndarray, y: np.ndarray, rule: str, cutoff: str, large: int, seed: int) -> dict:
    """A public study, of which four to one are drawn for training. The rest is the test set."""
    rng, small = np.random.default_rng(500 + seed), min(10, int(0.75 * np.sum(y == large)) // 4)
    y = (y != large).astype(int)
    train = np.concatenate([rng.permutation(np.flatnonzero(y == c))[:n] for c, n in enumerate([4 * small, small])])
    model = rtlda.fit(values[train], y[train], rule=rule, k=500, cutoff=cutoff, calibrate=False)
    errors = class_errors(model, np.delete(values, train, axis=0), np.delete(y, train))
    return {"classes": "public, 4 to 1", "rule": rule, "cutoff": cutoff, "k": 500, "errors": errors}


def lean() -> None:
    """True error of each class in percent, the largest class first."""
    rules, cutoffs = ["rtlda", "rda", "blend"], ["corrected", "priors"]
    cases = [*product([(30, 10), (30, 12, 8)], rules, [100, 500, 3000], cutoffs[:1], range(25))]
    cases += product([(30, 10), (30, 12, 8)], rules, [500], cutoffs[1:], range(25))
    pairs = [(data.values, np.unique(data.labels, return_inverse=True)[1]) for _, data, _ in public()]
    drawn = [
        (*pair, *rest) for pair in pairs if pair[1].max() == 1 for rest in product(rules, cutoffs, [0, 1], range(6))
    ]
    table = pd.concat([each(_lean_case, cases), each(_drawn_case, drawn)])
    means = table.groupby(["classes", "rule", "cutoff", "k"]).errors.agg(
        lambda errors: " / ".join(f"{100 * error:.0f}" for error in np.mean(list(errors), axis=0))
    )
    show(means.unstack(["cutoff", "k"]).fillna("").pipe(lambda t: t.set_axis([f"{c}, k = {k}" for c, k in t], axis=1)))


def _small_case(patients: int, arrays: int, shift: float, seed: int) -> dict:
    """30 of 1,000 genes are shifted, and 50 are selected."""
    rng, means = np.random.default_rng(500 + seed), np.outer([0, shift], np.arange(1000) < 30)
    patient, truth = np.arange(patients).repeat(arrays), np.arange(200) % 2
    within = 0.6 if arrays > 1 else 0.0
    own = np.sqrt(1 - within**2) * rng.normal(size=(patients, 1000))
    X = means[patient % 2] + own[patient] + within * rng.normal(size=(len(patient), 1000))
    given = {"labels": patient % 2, "group": patient, "k": 50}
    true = class_errors(rtlda.fit(X, **given), means[truth] + rng.normal(size=(200, 1000)), truth).mean()
    schemes = {"default": {}, "`--loo`": {"loo": True}, "`--loo --cutoff priors`": {"loo": True, "cutoff": "priors"}}
    reported = {name: rtlda.evaluate(X, **given, **scheme).results[0].error for name, scheme in schemes.items()}
    return {"patients": patients, "arrays each": arrays, "shift": shift, "true": true, **reported}


def small() -> None:
    """The mean reported error beside the true one, over 60 studies of two equal classes."""
    cases = [(*size, *rest) for size in [(10, 1), (20, 1), (10, 4)] for rest in product([0.0, 1.0], range(60))]
    show(each(_small_case, cases).groupby(["patients", "arrays each", "shift"], sort=False).mean())


NOISE = {
    "the defaults": {"k": 100},
    "leave-one-out": {"k": 100, "loo": True},
    "`--folds`": {"k": 100, "folds": np.arange(40) % 4},
    "`--k auto`": {"k": "auto", "cv": 5},
    "tuned RDA": {"k": 100, "rule": "rda", "cv": 5},
    "blend": {"rule": "blend", "cv": 5},
    "panel": {"rule": "panel", "cv": 5},
    "panel, `--k auto`": {"rule": "panel", "k": "auto", "cv": 5},
    "`--cutoff equal-error`, 28 and 12": {"k": 100, "cutoff": "equal-error", "cv": 5},
    "tuned growth curves, 4 visits": {"k": 20, "rule": "growth", "cv": 5},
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
    shuffles = 19 if name == "`--folds`" or "patients" in name else 0
    (result,) = rtlda.evaluate(
        pd.DataFrame(X).assign(**more), y, **NOISE[name], permutations=shuffles, seed=seed
    ).results
    found = {"balanced error": result.class_errors.mean(), "EPMC": result.epmc.mean(), "AUC": result.auc}
    return {"setting": name, **found, "p": result.p_value}


def noise() -> None:
    """Means over 100 studies with no signal, and a chi-squared test that their p-values are uniform."""

    def uniform(p: pd.Series) -> object:
        return stats.chisquare(np.histogram(p, np.linspace(0.01, 1.01, 11))[0]).pvalue if p.notna().all() else ""

    groups = each(_noise_case, product(NOISE, range(100))).groupby("setting", sort=False)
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
        model = rtlda.fit(X, y, rule="rda", lam=lam, nu=nu, cutoff="priors")
        logs = np.subtract(*(C.log_det for C in model.classifier.rule.covariances[::-1]))
        # The factor scales the distances, and cancels in the ratio of determinants.
        ours = ((np.array(rtlda.predict(model, X).columns["score"]) - logs) * 19 / 20 + logs) / 2
        worst = max(worst, np.abs(ours - theirs).max())
    print(f"Largest difference from klaR's log odds: {worst:.1e}\n")


STUDIES = [accuracy, blend, calibration, lean, small, noise, klar]

if __name__ == "__main__":
    for study in STUDIES:
        lacking = (
            not REFERENCE.is_dir()
            if study in (accuracy, calibration, lean)
            else study is klar and "RSCRIPT_KLAR" not in os.environ
        )
        if sys.argv[1:] in ([], [study.__name__]) and not lacking:
            print(f"{study.__name__}: {study.__doc__}\n")
            study()
