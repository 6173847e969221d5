"""The figures of an evaluation. Each function draws on the axes it is given and returns its caption."""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import combinations
from typing import Any

import numpy as np

from ..errors import require, shorten
from ..metrics import auc
from ..metrics.errors import margins
from ..validation.evaluation import Evaluation
from .document import Figure, printable

Draw = Callable[[Any, Evaluation], str]
SIZE = (5.2, 3.7)
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"]  # Okabe and Ito's
STYLE = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in an id is a dollar sign
    "svg.fonttype": "none",
}


def _label(text: str) -> str:
    return shorten(printable(text), 24)


def _colour(code: int) -> str:
    return COLOURS[code % len(COLOURS)]


def _which(evaluation: Evaluation) -> str:
    return f" (k = {evaluation.results[0].k})" if len(evaluation.results) > 1 else ""


def error_by_k(axes: Any, evaluation: Evaluation) -> str:
    results = sorted(evaluation.results, key=lambda result: result.pipeline.k or np.inf)
    x = np.arange(len(results))
    axes.vlines(x, *zip(*(result.interval for result in results)), color=COLOURS[0], linewidth=6, alpha=0.25)
    axes.plot(x, [result.error for result in results], "o-", color=COLOURS[0])
    axes.axhline(evaluation.baseline_error, color="grey", linestyle="--")
    axes.set_xticks(x, [str(result.k) for result in results])
    axes.set(xlabel="genes (k)", ylabel="held-out error", xlim=(-0.5, len(x) - 0.5), ylim=(0, None))
    return "Error against k, with 95% intervals. The dashed line is the error of always calling the largest class."


def held_out_scores(axes: Any, evaluation: Evaluation) -> str:
    result, data = evaluation.results[0], evaluation.data
    codes, two = evaluation.study.codes, len(data.classes) == 2
    scores = result.held.scores[0] * result.pipeline.rule.score_scale
    y = scores[:, 0] - scores[:, 1] if two else margins(scores, codes)
    x = codes - 0.1 + 0.2 * (2 * (np.arange(len(codes)) * 0.618 % 1) - 1)
    wrong = scores.argmax(axis=1) != codes
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.scatter(x, y, s=20, c=[_colour(code) for code in codes], edgecolors=np.where(wrong, "black", "none"))
    gap = 0.05 * np.ptp(y)
    for code in range(len(data.classes)):
        rows = np.flatnonzero(wrong & (codes == code))
        height = -np.inf
        for row in sorted(rows[np.argsort(-np.abs(y[rows]))][:8], key=lambda row: y[row]):
            height = max(y[row], height + gap)  # so that names do not overlap
            line = {"arrowstyle": "-", "color": "grey", "linewidth": 0.5, "relpos": (0, 0.5)}
            name = _label(data.samples[row])
            axes.annotate(name, (x[row], y[row]), (code + 0.17, height), fontsize=8, va="center", arrowprops=line)
    axes.set_xticks(np.arange(len(data.classes)) - 0.1, map(_label, data.classes))
    axes.set(xlim=(-0.5, len(data.classes) - 0.4), ylabel="held-out score" if two else "held-out margin")
    above = f"is called {data.classes[0]}" if two else "is right"
    repeat = " in the first repeat" if result.held.repeats > 1 else ""
    return (
        f"Held-out scores by true class{repeat}{_which(evaluation)}. Above the line {above}. Misclassified "
        "samples are ringed, and up to eight in each class are named."
    )


def roc(axes: Any, evaluation: Evaluation) -> str:
    result, classes = evaluation.results[0], evaluation.data.classes
    lines, labels = [], []
    positive_first = sorted(range(len(classes)), key=lambda code: code != evaluation.positive)
    for a, b in list(combinations(positive_first, 2))[:10]:
        shares, weights = auc.placements(result.ranked, a, b)
        if len(shares):
            order = np.argsort(shares)
            found = np.cumsum(weights[order]) / weights.sum()
            lines += axes.step([0, *shares[order], 1], [0, *found, 1], where="post", clip_on=False)
            area = auc.area(shares, weights)
            labels.append(f"{_label(classes[a])} against {_label(classes[b])}: AUC {area:.3f}")
    axes.plot([0, 1], [0, 1], color="grey", linestyle="--", linewidth=0.8)
    axes.set(xlabel="1 - specificity", ylabel="sensitivity", xlim=(-0.02, 1), ylim=(0, 1.02))
    axes.legend(lines, [f" {label}" for label in labels], loc="lower right", fontsize=8)
    return f"ROC curve{_which(evaluation)}. Samples are compared only with others from the same fold."


def heat_map(axes: Any, evaluation: Evaluation) -> str:
    data, study = evaluation.results[0].study.data, evaluation.results[0].study
    genes, order = evaluation.results[0].final.genes[:20], np.argsort(study.codes, kind="stable")
    values = study.samples(order, genes).values.reshape(len(order), len(genes), -1).mean(axis=2).T
    spread = values.std(axis=1, keepdims=True)
    z = (values - values.mean(axis=1, keepdims=True)) / np.where(spread > 0, spread, 1)
    image = axes.imshow(z, cmap="RdBu_r", vmin=-2.5, vmax=2.5, aspect="auto", interpolation="nearest")
    sizes = np.bincount(study.codes)
    for edge in np.cumsum(sizes)[:-1]:
        axes.axvline(edge - 0.5, color="black", linewidth=1.2)
    symbols = data.describe_genes(genes).get("symbol", [""] * len(genes))
    axes.set_yticks(range(len(genes)), [_label(s or data.genes[j]) for s, j in zip(symbols, genes)], fontsize=7)
    axes.set_xticks(np.cumsum(sizes) - sizes / 2 - 0.5, map(_label, data.classes))
    axes.figure.colorbar(image, ax=axes, label="standard deviations", shrink=0.8)
    return "The top genes. They were chosen to separate these samples, so this is a description, not evidence."


def growth_curves(axes: Any, evaluation: Evaluation) -> str:
    data, study, final = evaluation.data, evaluation.study, evaluation.results[0].final
    curves = final.rule.curves(final.centre, most=1)
    assert curves is not None
    smooth = np.linspace(curves.times[0], curves.times[-1], 100)
    lines = []
    for code in range(study.classes):
        own = study.codes == code
        axes.plot(curves.times, data.values[own, final.genes[0]].T, color=_colour(code), alpha=0.25, linewidth=0.8)
        F = np.ones(1) if study.design is None else study.design[own].mean(axis=0)
        curve = np.polynomial.Polynomial(F @ curves.coefficients[code, :, 0])
        lines += axes.plot(smooth, curve(smooth), color=_colour(code), linewidth=2.5)
    axes.legend(lines, [f" {_label(name)}" for name in data.classes])
    axes.set(xlabel="time", ylabel=_label(data.genes[final.genes[0]]))
    return "Each class's fitted growth curve, over its subjects" + (", for the top gene." if study.genes > 1 else ".")


def drawings(evaluation: Evaluation) -> list[Draw]:
    result = evaluation.results[0]
    draws: list[Draw] = [error_by_k, held_out_scores, roc]
    if result.study.genes > 1:
        draws.append(heat_map)
    if result.final.rule.curves(result.final.centre, most=1):
        draws.append(growth_curves)
    return draws


@contextmanager
def _canvas(size: tuple[float, float], salt: str) -> Iterator[Any]:
    matplotlib = require("matplotlib", "plot", "Drawing figures")
    from matplotlib.figure import Figure as Canvas

    with matplotlib.rc_context({**STYLE, "svg.hashsalt": salt}), warnings.catch_warnings(action="ignore"):
        yield Canvas(size, layout="constrained")


def image(evaluation: Evaluation, draws: list[Draw], form: str) -> tuple[bytes, list[str]]:
    """One or more figures on a sheet, as SVG, PDF or PNG, and their captions."""
    columns, rows = min(2, len(draws)), (len(draws) + 1) // 2
    with _canvas((SIZE[0] * columns, SIZE[1] * rows), draws[0].__name__) as canvas:
        captions = [draw(canvas.add_subplot(rows, columns, i), evaluation) for i, draw in enumerate(draws, 1)]
        out = io.BytesIO()
        plain = dict.fromkeys(["Creator", "Date", "Format", "Type"]) if form == "svg" else None
        canvas.savefig(out, format=form, dpi=200, metadata=plain)
    return out.getvalue(), captions


def inline(evaluation: Evaluation) -> list[Figure]:
    figures = []
    for draw in drawings(evaluation):
        svg, (caption,) = image(evaluation, [draw], "svg")
        element = svg[svg.index(b"<svg") :].decode()
        figures.append(Figure(re.sub(r' xmlns(:xlink)?="[^"]*"', "", element, count=2), caption))
    return figures
