"""The figures of an evaluation. Each function draws on the axes it is given and returns its caption."""

from typing import Any

import numpy as np

from ..metrics.errors import margins
from ..validation.evaluation import Evaluation
from ..validation.result import Result
from .figures import COLOURS, Draw, colour, label, roc_curves, scores_by_class


def _shown(evaluation: Evaluation) -> Result:
    """The row whose scores are drawn."""
    return evaluation.results[-1 if evaluation.pipeline.clinical else 0]


def _which(evaluation: Evaluation) -> str:
    if evaluation.pipeline.clinical:
        return " (clinical variables and genes together)"
    return f" (k = {evaluation.results[0].k})" if len(evaluation.results) > 1 else ""


def error_by_k(axes: Any, evaluation: Evaluation) -> str:
    results = sorted(evaluation.results, key=lambda result: result.pipeline.k or np.inf)
    x = np.arange(len(results))
    axes.vlines(x, *zip(*(result.interval for result in results)), color=COLOURS[0], linewidth=6, alpha=0.25)
    axes.plot(x, [result.error for result in results], "o-", color=COLOURS[0])
    axes.axhline(evaluation.baseline_error, color="grey", linestyle="--")
    axes.set_xticks(x, [result.uses or str(result.k) for result in results])
    axes.set(xlabel="genes (k)", ylabel="held-out error", xlim=(-0.5, len(x) - 0.5), ylim=(0, None))
    what = "Error against k"
    if evaluation.pipeline.clinical:
        axes.set(xlabel="")
        what = "The error of the clinical variables, the genes and both"
    return f"{what}, with 95% intervals. The dashed line is the error of always calling the largest class."


def held_out_scores(axes: Any, evaluation: Evaluation) -> str:
    result, data = _shown(evaluation), evaluation.data
    codes, two = evaluation.study.codes, len(data.classes) == 2
    scores = result.held.scores[0] * result.pipeline.rule.score_scale
    y = scores[:, 0] - scores[:, 1] if two else margins(scores, codes)
    ringed = scores_by_class(axes, result.held, y, data.samples, data.classes)
    axes.set(ylabel="held-out score" if two else "held-out margin")
    above = f"is called {data.classes[0]}" if two else "is right"
    repeat = " in the first repeat" if result.held.repeats > 1 else ""
    return f"Held-out scores by true class{repeat}{_which(evaluation)}. Above the line {above}. {ringed}"


def roc(axes: Any, evaluation: Evaluation) -> str:
    result, classes = _shown(evaluation), evaluation.data.classes
    roc_curves(axes, result.ranked, classes, evaluation.positive)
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
    axes.set_yticks(range(len(genes)), [label(s or data.genes[j]) for s, j in zip(symbols, genes)], fontsize=7)
    axes.set_xticks(np.cumsum(sizes) - sizes / 2 - 0.5, map(label, data.classes))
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
        axes.plot(curves.times, data.values[own, final.genes[0]].T, color=colour(code), alpha=0.25, linewidth=0.8)
        F = np.ones(1) if study.design is None else study.design[own].mean(axis=0)
        curve = np.polynomial.Polynomial(F @ curves.coefficients[code, :, 0])
        lines += axes.plot(smooth, curve(smooth), color=colour(code), linewidth=2.5)
    axes.legend(lines, [f" {label(name)}" for name in data.classes])
    axes.set(xlabel="time", ylabel=label(data.genes[final.genes[0]]))
    return "Each class's fitted growth curve, over its subjects" + (", for the top gene." if study.genes > 1 else ".")


def drawings(evaluation: Evaluation) -> list[Draw]:
    result = evaluation.results[0]
    draws: list[Draw] = [error_by_k, held_out_scores, roc]
    if result.study.genes > 1:
        draws.append(heat_map)
    if result.final.rule.curves(result.final.centre, most=1):
        draws.append(growth_curves)
    return draws
