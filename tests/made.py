"""Small seeded data, ways to run it that state their settings, and one table written in each format."""

import io

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from pytest import approx

import rtlda_cli as rtlda
from rtlda_cli.data.dataset import numbered
from rtlda_cli.data.folds import fixed_order
from rtlda_cli.io.frames import as_dataset
from rtlda_cli.training.study import Study

seeds = st.integers(0, 10**6)


def study(sizes=(12, 10), genes=60, shift=1.0, seed=0, marked=8):
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = rng.normal(size=(len(y), genes))
    X[:, :marked] += shift * rng.normal(size=(len(sizes), min(marked, genes)))[y]
    return X, y


def in_order(X, y):
    """The rows in the order that folds start from, for a test that deals the same folds by hand."""
    rows = fixed_order(as_dataset(X))
    return X[rows], y[rows]


def resampling(X, y):
    """The `Study` of these values and class numbers."""
    data = rtlda.Dataset(X, numbered(len(X)), numbered(X.shape[1]))
    return Study.of(data.with_labels([str(code) for code in y]))


def noise(seed, sizes=(20, 20), genes=400):
    return study(sizes, genes, shift=0, seed=seed)


def patients(seed):
    """Three arrays from each of 12 patients. They resemble each other, but the classes do not differ."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(12, 200)).repeat(3, axis=0) + 0.7 * rng.normal(size=(36, 200))
    return frame(X).assign(**{"Patient ID": np.arange(12).repeat(3), "class": np.arange(36) // 18})


@st.composite
def awkward_studies(draw, classes=2, least=2):
    """X, y and k, with the ties, constants and scales that break shortcuts."""
    sizes = draw(st.lists(st.integers(least, 25), min_size=classes, max_size=classes))
    genes = draw(st.sampled_from([1, 2, 5, 12, 40, 150]))
    X, y = study(sizes, genes, draw(st.sampled_from([0, 1, 4])), draw(seeds))
    kind = draw(st.sampled_from(["plain", "floored", "whole", "copies", "outlier", "scales"]))
    if kind == "floored":  # many genes are constant, or constant but for one sample, and tie exactly
        X = np.maximum(X, 1.6)
    elif kind == "whole":
        X = np.round(X)
    elif kind == "copies":
        X[:, genes // 2 :] = X[:, : genes - genes // 2]
    elif kind == "outlier":
        X[0] *= 1e4
    elif kind == "scales":
        X *= np.logspace(-3, 3, genes)
    shift = draw(st.sampled_from([0, 1e6]))
    return X + shift, y, min(genes, draw(st.sampled_from([1, 2, 7, 30, 100, 150])))


# These four name the scheme and the papers' cutoff, so that no test depends on a default by accident.


def leave_one_out(data, labels=None, *, cutoff="priors", **settings):
    return rtlda.evaluate(data, labels, loo=True, cutoff=cutoff, **settings)


def cross_validate(data, labels=None, *, cv, repeats=1, cutoff="priors", **settings):
    return rtlda.evaluate(data, labels, cv=cv, repeats=repeats, cutoff=cutoff, **settings)


def on_folds(data, labels=None, *, folds, cutoff="priors", **settings):
    return rtlda.evaluate(data, labels, folds=folds, cutoff=cutoff, **settings)


def fit(data, labels=None, *, cutoff="priors", **settings):
    return rtlda.fit(data, labels, cutoff=cutoff, **settings)


def row(evaluation):
    """The report's results, when there is one k."""
    (only,) = evaluation.to_dict()["results"]
    return only


def rows(evaluations):
    return pd.DataFrame([row(evaluation) for evaluation in evaluations])


def class_errors(evaluation):
    return np.array([own["error"] for own in row(evaluation)["by_class"].values()])


def class_scores(predictions, scale=1):
    """Held-out scores as samples x classes, less the first class's. Quadratic rules have a `scale` of 2."""
    each = predictions.filter(like="score_").to_numpy()
    if each.size:
        return contrasts(each)
    return np.outer(predictions.score, [0, -1 / scale])


def probabilities(model, data):
    """samples x classes."""
    return rtlda.predict(model, data, any_scale=True).to_frame().filter(regex="^p_").to_numpy()


def contrasts(scores):
    return scores - scores[:, :1]


def same(found, want):
    return found == approx(want, rel=1e-6, abs=1e-6 * np.abs(want).max() + 1e-9)


def frame(X):
    """Samples in rows, with ids."""
    return pd.DataFrame(X, [f"s{i + 1}" for i in range(len(X))], [f"g{j + 1}" for j in range(X.shape[1])])


def text(rows, separator="\t", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in rows)


def visits(values, y, times, **more):
    """A long DataFrame from subjects x genes x times."""
    n, genes, _ = values.shape
    out = frame(values.transpose(0, 2, 1).reshape(-1, genes))
    columns = {"subject": [f"p{i}" for i in range(n)], "class": y, **more}
    return out.assign(time=np.tile(times, n), **{name: np.repeat(v, len(times)) for name, v in columns.items()})


def workbook(**sheets):
    import openpyxl

    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


X = np.round(study((5, 4), 30, seed=3)[0] + 7, 2)
SAMPLES, GENES = [f"GSM{i + 1}" for i in range(9)], [f"g{j + 1}" for j in range(30)]
LABELS = ["ALL"] * 5 + ["AML"] * 4
ROWS = [["gene", *SAMPLES], *([gene, *values] for gene, values in zip(GENES, X.T.tolist()))]
SHEET = [["sample", "class"], *map(list, zip(SAMPLES, LABELS))]


def formats():
    body = ROWS[1:]
    parquet = io.BytesIO()
    pd.DataFrame(X, SAMPLES, GENES).assign(label=LABELS).to_parquet(parquet)
    called = [[f'about {g} B" unit', g, *(c for v in values for c in (v, "P"))] for g, *values in body]
    files = {
        "tsv": text(ROWS),
        "broad": text(
            [["Gene Description", "Gene Accession Number", *(c for s in SAMPLES for c in (s, "call"))], *called], ","
        ),
        "gct2": text([["#1.2"], [30, 9], ["Name", "Description", *SAMPLES], *([g, '"odd # 5', *v] for g, *v in body)]),
        "gct3": text(
            [["#1.3"], [30, 9, 1, 1], ["id", "mean", *SAMPLES], ["class", "na", *LABELS]]
            + [[g, 1.5, *v] for g, *v in body]
        ),
        "res": text(
            [["Description", "Accession", *(c for s in SAMPLES for c in (s, ""))], ["", "scan"], [30], *called]
        ),
        "series": text(
            [
                ["!Series_title", '"A study"'],
                ["!Sample_geo_accession", *(f'"{s}"' for s in SAMPLES)],
                ["!Sample_characteristics_ch1", *(f'"disease:{label}"' for label in LABELS)],
                ["!series_matrix_table_begin"],
                ['"ID_REF"', *(f'"{s}"' for s in SAMPLES)],
                *([f'"{g}"', *v] for g, *v in body),
                ["!series_matrix_table_end"],
            ]
        ),
        "soft": "^DATASET = GDS1\n"
        + "".join(
            f"^SUBSET = GDS1_{name}\n!subset_description = {name}\n"
            f"!subset_sample_id = {','.join(ids)}\n!subset_type = disease\n"
            for name, ids in [("AML", SAMPLES[5:]), ("ALL", SAMPLES[:5])]
        )
        + text(
            [
                ["!dataset_table_begin"],
                ["ID_REF", "IDENTIFIER", *SAMPLES],
                *([g, "ACTB", *v] for g, *v in body),
                ["!dataset_table_end"],
            ]
        ),
        "arff": "% made up\n@relation r\n"
        + "".join(f"@attribute '{gene}' numeric\n" for gene in GENES)
        + "@attribute kind {ALL, AML}\n@data\n"
        + text([[*values, f"'{label}'"] for values, label in zip(X.tolist(), LABELS)], ","),
        "xlsx": workbook(data=[[None, None, *SAMPLES], [None, None, *LABELS], *([g, "about", *v] for g, *v in body)]),
        "parquet": parquet.getvalue(),
    }
    return {name: content.encode() if isinstance(content, str) else content for name, content in files.items()}
