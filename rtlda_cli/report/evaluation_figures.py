"""The figures of an evaluation. Each function draws on the axes it is given and returns its caption."""

from typing import Any

import numpy as np

from ..data.arrays import Array
from ..data.dataset import Dataset
from ..metrics.errors import margins
from ..validation.evaluation import CLEARLY_LARGER, USES, Evaluation
from ..validation.result import Result
from ..validation.stability import TOP_GENES
from .figures import (
    COLOURS,
    Draw,
    calibration_bins,
    can_show_calibration,
    colour,
    forest,
    label,
    labels,
    legend_below,
    net_benefits,
    roc_curves,
    scores_by_class,
    tick_names,
)

BESIDE = 0.14  # between the rules at one k, on an axis that steps by 1


def _shown(evaluation: Evaluation) -> Result:
    """The row whose scores are drawn."""
    return evaluation.results[-1 if evaluation.pipeline.clinical else 0]


def _which(evaluation: Evaluation) -> str:
    if evaluation.pipeline.clinical:
        return " (clinical variables and genes together)"
    return f" ({evaluation.name_of(evaluation.results[0])})" if len(evaluation.results) > 1 else ""


def error_by_k(axes: Any, evaluation: Evaluation) -> str:
    """With one k for each rule, or with clinical variables, the rows stand side by side."""
    results, rules = evaluation.results, evaluation.by_rule
    if evaluation.pipeline.clinical or len(rules) == len(results):
        _errors(axes, np.arange(len(results)), results, "o", 0)
        places = [len(results) == len(USES) and result.uses or evaluation.name_of(result) for result in results]
        what = "The error of the clinical variables, the genes and both" if results[0].uses else "Each rule's error"
    else:
        ks = sorted({result.pipeline.k for result in results}, key=lambda k: k or np.inf)
        lines = []
        for i, of_rule in enumerate(rules.values()):
            own = sorted(of_rule, key=lambda one: ks.index(one.pipeline.k))
            x = np.array([ks.index(one.pipeline.k) for one in own]) + BESIDE * (i - (len(rules) - 1) / 2)
            lines.append(_errors(axes, x, own, "o-", i))
        axes.set(xlabel="genes (k)")
        if len(rules) > 1:
            legend_below(axes, lines, list(rules))
        places, what = [str(k or "auto") for k in ks], "Error against k"
    axes.axhline(evaluation.baseline_error, color="grey", linestyle="--")
    tick_names(axes, np.arange(len(places)), places)
    axes.set(ylabel="held-out error", xlim=(-0.5, len(places) - 0.5), ylim=(0, None))
    return f"{what}, with 95% intervals. The dashed line is the error of always calling the largest class."


def _errors(axes: Any, x: Array, results: list[Result], style: str, code: int) -> Any:
    axes.vlines(x, *zip(*(result.interval for result in results)), color=colour(code), linewidth=6, alpha=0.25)
    return axes.plot(x, [result.error for result in results], style, color=colour(code), clip_on=False)[0]


def _with_curves(evaluation: Evaluation) -> list[Result]:
    return [result for result in evaluation.results if result.curve and len(result.curve.sizes) > 1]


def learning_curve(axes: Any, evaluation: Evaluation) -> str:
    results, lines = _with_curves(evaluation)[: len(COLOURS)], []
    for i, result in enumerate(results):
        points = result.learning_curve or []
        sizes = [point["samples"] for point in points]
        lines += axes.plot(sizes, [point["balanced_error"] for point in points], "o-", color=colour(i), clip_on=False)
        if i == 0:  # more bands would hide each other
            bounds = zip(*(point["intervals"]["balanced_error"] for point in points))
            axes.fill_between(sizes, *bounds, color=colour(i), alpha=0.15, linewidth=0)
    axes.set(xlabel=f"training {evaluation.data.unit}s", ylabel="held-out balanced error", ylim=(0, None))
    if len(evaluation.results) > 1:
        legend_below(axes, lines, [evaluation.name_of(result) for result in results])
    return f"Learning curve. The band is the 95% interval{' of the first curve' if len(results) > 1 else ''}."


def held_out_scores(axes: Any, evaluation: Evaluation) -> str:
    result, data = _shown(evaluation), evaluation.data
    codes, two = evaluation.study.codes, len(data.classes) == 2
    scores = result.held.scores[0]
    y = scores[:, 0] - scores[:, 1] if two else margins(scores, codes)
    ringed = scores_by_class(axes, result.held, y, data.samples, data.classes)
    axes.set(ylabel="held-out score" if two else "held-out margin")
    above = f"is called {data.classes[0]}" if two else "is right"
    repeat = " in the first repeat" if result.held.repeats > 1 else ""
    return f"Held-out scores by true class{repeat}{_which(evaluation)}. Above the line {above}. {ringed}"


def roc(axes: Any, evaluation: Evaluation) -> str:
    result = _shown(evaluation)
    compared = roc_curves(axes, result.ranked, evaluation.data.classes, evaluation.positive, result.to_dict())
    return (
        f"ROC curve{_which(evaluation)}. {compared} Samples are compared only with others from the same fold, so small "
        "folds give few steps."
    )


def calibration_plot(axes: Any, evaluation: Evaluation) -> str:
    result = _shown(evaluation)
    reading = calibration_bins(axes, result.held, result.probabilities, evaluation.data.classes, evaluation.positive)
    fitted = result.calibration
    has_line = fitted["slope"] is not None and result.study.classes == 2  # for more, it is not of what is drawn
    line = " The slope is {slope:.2f} and the intercept {intercept:.2f}." if has_line else ""
    sizes = evaluation.data.class_sizes.values()
    if result.pipeline.priors != "sample" and max(sizes) >= CLEARLY_LARGER * min(sizes):
        line += " The priors need not be this study's mix of classes, and a difference moves the points off the line."
    return f"Calibration of the held-out probabilities{_which(evaluation)}. {reading}{line.format(**fitted)}"


def decision_curve(axes: Any, evaluation: Evaluation) -> str:
    result, positive = _shown(evaluation), evaluation.positive
    prevalence = result.prevalence or float(np.mean(evaluation.study.codes == positive))
    return net_benefits(axes, result.to_dict(), prevalence, evaluation.data.classes[positive])


def by_batch(axes: Any, evaluation: Evaluation) -> str:
    return forest(axes, _shown(evaluation).by_batch, f"{evaluation.study.batch}{_which(evaluation)}")


def by_subgroup(axes: Any, evaluation: Evaluation) -> str:
    return forest(axes, _shown(evaluation).subgroups, f"{_shown(evaluation).by}{_which(evaluation)}")


def _gene_names(data: Dataset, genes: Array) -> list[str]:
    """Symbols where they are known. Probes that share a symbol keep their ids too."""
    symbols = data.describe_genes(genes).get("symbol", [""] * len(genes))
    ids = [data.genes[j] for j in genes]
    return [
        f"{label(symbol, 12)} ({short})" if symbol and symbols.count(symbol) > 1 else label(symbol) or whole
        for symbol, whole, short in zip(symbols, labels(ids), labels(ids, 14))
    ]


def heat_map(axes: Any, evaluation: Evaluation) -> str:
    result = evaluation.gene_results[0]
    study, classes = result.study, evaluation.data.classes
    genes, order = result.final.genes[:TOP_GENES], np.argsort(study.codes, kind="stable")
    values = study.samples(order, genes).values.reshape(len(order), len(genes), -1).mean(axis=2).T
    spread = values.std(axis=1, keepdims=True)
    z = (values - values.mean(axis=1, keepdims=True)) / np.where(spread > 0, spread, 1)
    image = axes.imshow(z, cmap="RdBu_r", vmin=-2.5, vmax=2.5, aspect="auto", interpolation="nearest")

    # A bar under each class, since names would collide under small ones.
    sizes, height = np.bincount(study.codes), len(genes) / TOP_GENES
    starts, colours = np.cumsum(sizes) - sizes - 0.5, [colour(code) for code in range(len(classes))]
    bars = axes.barh(len(genes) - 0.5 + 0.8 * height, sizes, height, starts, color=colours)
    for edge in starts[1:]:
        axes.axvline(edge, color="black", linewidth=1.2)
    axes.set(xticks=[], ylim=(len(genes) - 0.5 + 1.3 * height, -0.5))
    axes.spines[:].set_visible(False)
    axes.set_yticks(range(len(genes)), _gene_names(study.data, genes), fontsize=7)
    axes.figure.colorbar(image, ax=axes, label="standard deviations", shrink=0.8)
    if len(classes) <= len(COLOURS):
        legend_below(axes, list(bars), labels(classes))
    order_of = "" if len(classes) <= len(COLOURS) else " The classes are in the order of the tables."
    return (
        f"The top genes.{order_of} They were chosen to separate these samples, so this is a description, not evidence."
    )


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
    axes.set(xlabel="time", ylabel=_gene_names(data, final.genes[:1])[0])
    legend_below(axes, lines, labels(data.classes))
    return "Each class's fitted growth curve, over its subjects" + (", for the top gene." if study.genes > 1 else ".")


def _shows_signal(result: Result) -> bool:
    """Whether an interval excludes chance. The top genes of noise make as neat a heat map as real ones."""
    intervals = result.intervals
    return intervals["balanced_error"][1] < 1 - 1 / result.study.classes or intervals.get("auc", [0])[0] > 0.5


def drawings(evaluation: Evaluation) -> list[Draw]:
    """Those that have something to show."""
    shown, genes = _shown(evaluation), evaluation.gene_results[0]
    wanted: dict[Draw, object] = {
        error_by_k: len(evaluation.results) > 1,
        learning_curve: _with_curves(evaluation),
        held_out_scores: True,
        roc: shown.auc is not None,
        calibration_plot: can_show_calibration(shown.held),
        decision_curve: shown.prevalence or shown.study.classes == 2,
        by_batch: shown.by_batch,
        by_subgroup: shown.subgroups,
        heat_map: len(genes.final.genes) > 1 and _shows_signal(genes),
        growth_curves: genes.final.rule.curves(genes.final.centre, most=1),
    }
    return [draw for draw, has_something in wanted.items() if has_something]
