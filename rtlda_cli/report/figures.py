"""The canvas, and the drawings that several reports share."""

import io
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import combinations
from os.path import commonprefix
from string import digits
from typing import Any

import numpy as np

from ..core.errors import require
from ..data.arrays import Array
from ..metrics import auc, interval
from ..metrics.clinic import net_benefit
from ..metrics.held_out import HeldOut
from .document import Figure, printable

Draw = Callable[[Any, Any], str]  # draws its subject on the axes, and returns the caption
SIZE = (5.2, 3.7)
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"]  # Okabe and Ito's
DOTS = "\u2026"
LETTERS_ACROSS = 64  # of small type, over the width of the axes
TICK_LINES = 3
LEAST_ROOM = 6  # letters; fewer do not tell samples apart
MOST_NAMED, NAME_HEIGHT = 8, 0.055  # samples in a class; of the axes
CROWD = 150  # more samples get smaller points, and half as many names
MOST_CURVES = 6
PER_BIN, MOST_BINS = 10, 10  # fewer samples say nothing of a share
STYLE = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in an id is a dollar sign
    "svg.fonttype": "none",
}


def label(text: str, most: int = 24) -> str:
    """A long name loses its middle, since names often differ only at one end."""
    text = printable(text)
    return text if len(text) <= most else f"{text[: most // 2]}{DOTS}{text[most // 2 + 1 - most :]}"


def labels(names: list[str], most: int = 24) -> list[str]:
    """If shortening would make different names alike, they first lose the start and the end that all of them share."""
    short = [label(name, most) for name in names]
    if len(set(short)) == len(set(names)):
        return short
    start = len(commonprefix(names).rstrip(digits))  # a number stays whole
    end = len(commonprefix([name[start:][::-1] for name in names]).rstrip(digits))
    return [label(f"{DOTS * (start > 0)}{name[start : len(name) - end]}{DOTS * (end > 0)}", most) for name in names]


def tick_names(axes: Any, places: Array, names: list[str]) -> None:
    """Names under evenly spaced places: wrapped to their share of the width, or slanted if that is too little."""
    room = max(1, LETTERS_ACROSS // len(names) - 3)  # less a gap
    wrapped = [textwrap.wrap(printable(name), room, break_long_words=False) for name in names]
    if all(len(lines) <= TICK_LINES and all(len(line) <= room for line in lines) for lines in wrapped):
        axes.set_xticks(places, map("\n".join, wrapped), fontsize=8)
    elif room >= len(max(labels(names), key=len)):
        axes.set_xticks(places, labels(names, room), fontsize=8)
    else:
        axes.set_xticks(places, labels(names), rotation=30, ha="right", rotation_mode="anchor", fontsize=8)


def legend_below(axes: Any, handles: list[Any], names: list[str]) -> None:
    """Outside the axes, where it covers nothing. A space keeps matplotlib from hiding a name that starts with _."""
    columns = max(1, (LETTERS_ACROSS + 10) // (max(map(len, names)) + 7))
    place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 4.5 if axes.get_xlabel() else 1}
    axes.legend(handles, [f" {name}" for name in names], ncols=columns, fontsize=8, columnspacing=1, **place)


def colour(code: int) -> str:
    return COLOURS[code % len(COLOURS)]


def diagonal(axes: Any) -> None:
    axes.plot([0, 1], [0, 1], color="grey", linestyle="--", linewidth=0.8)


def scores_by_class(
    axes: Any, held: HeldOut, y: Array, samples: list[str], classes: list[str], free: float = 0.5
) -> str:
    """A strip of points for each true class, at the heights `y`. Returns a sentence for the caption.

    Names may take the `free` share of each class's width.
    """
    codes = held.codes
    x = codes - 0.1 + 0.2 * (2 * (np.arange(len(codes)) * 0.618 % 1) - 1)
    wrong = held.calls[0] != codes
    axes.axhline(0, color="grey", linewidth=0.8)
    size = 20 if len(codes) <= CROWD else 9
    edges = np.where(wrong, "black", "none")
    axes.scatter(x, y, s=size, c=[colour(code) for code in codes], edgecolors=edges, linewidths=size / 25)
    tick_names(axes, np.arange(len(classes)) - 0.1, classes)
    axes.set(xlim=(-0.6, len(classes) - 0.3))
    if not wrong.any():
        return ""
    room = int(free * LETTERS_ACROSS / len(classes))
    names, most = labels(samples, max(room, LEAST_ROOM)), MOST_NAMED if len(codes) <= CROWD else MOST_NAMED // 2
    if len(set(names)) < len(names) or max(len(names[row]) for row in np.flatnonzero(wrong)) > room:
        return "Misclassified samples are ringed."
    for code in range(len(classes)):
        missed = np.flatnonzero(wrong & (codes == code))
        rows = sorted(missed[np.argsort(-np.abs(y[missed]))][:most], key=lambda row: y[row])
        for row, height in zip(rows, _apart(y[rows], *axes.get_ylim())):
            line = {"arrowstyle": "-", "color": "grey", "linewidth": 0.5, "relpos": (0, 0.5)}
            text = {"fontsize": 7, "va": "center", "bbox": {"color": "white", "pad": 0.5}}
            axes.annotate(names[row], (x[row], y[row]), (code + 0.17, height), arrowprops=line, **text)
    return f"Misclassified samples are ringed, and up to {most} in each class are named."


def _apart(heights: Array, low: float, high: float) -> Array:
    """Rising heights, moved so that names at them neither overlap nor pass the top."""
    steps = NAME_HEIGHT * (high - low) * np.arange(1, len(heights) + 1)
    return np.minimum(np.maximum.accumulate(heights - steps) + steps, high - steps[::-1])


def roc_curves(axes: Any, ranked: HeldOut, classes: list[str], positive: int, result: dict[str, Any]) -> str:
    """Returns a sentence for the caption, which says what is compared. `result` is one of the JSON's."""
    positive_first = sorted(range(len(classes)), key=lambda code: code != positive)
    placed = {pair: auc.placements(ranked, *pair) for pair in combinations(positive_first, 2)}
    areas = {pair: auc.area(shares, weights) for pair, (shares, weights) in placed.items() if len(shares)}
    hardest = sorted(areas, key=areas.__getitem__)[:MOST_CURVES]
    lines = []
    for i, pair in enumerate(hardest):
        shares, weights = placed[pair]
        order = np.argsort(shares)
        found = np.cumsum(weights[order]) / weights.sum()
        lines += axes.step([0, *shares[order], 1], [0, *found, 1], where="post", clip_on=False, color=colour(i))
    diagonal(axes)
    axes.set(xlabel="1 - specificity", ylabel="sensitivity", xlim=(-0.02, 1), ylim=(0, 1.02))
    if len(classes) == 2:
        axes.text(0.98, 0.04, "".join(f"AUC {area:.3f}" for area in areas.values()), ha="right")
        x, y, bounds = 1 - result["specificity"], result["sensitivity"], result["intervals"]
        axes.hlines(y, *(1 - np.array(bounds["specificity"])), color=colour(1), linewidth=0.8)
        axes.vlines(x, *bounds["sensitivity"], color=colour(1), linewidth=0.8)
        axes.plot(x, y, "o", color=colour(1), clip_on=False)
        return (
            f"Sensitivity is for {classes[positive]}. The point is what the rule's own boundary gave, with 95% "
            "intervals; the curve may lie above it."
        )
    if hardest:
        names = labels(classes)
        legend_below(axes, lines, [f"{names[a]} against {names[b]}: {areas[a, b]:.3f}" for a, b in hardest])
    pairs = "Each pair of classes" if len(hardest) == len(areas) else f"Each of the {MOST_CURVES} hardest pairs"
    return f"{pairs} has a curve, and its AUC."


def net_benefits(axes: Any, result: dict[str, Any], prevalence: float, positive: str) -> str:
    """A decision curve for the rule at its own boundary, from one of the JSON's results."""
    thresholds = np.linspace(0, min(0.99, max(0.3, 5 * prevalence)), 100)
    rates = {"this test": (result["sensitivity"], result["specificity"]), "treat all": (1, 0), "treat none": (0, 1)}
    lines = [
        axes.plot(thresholds, net_benefit(*own, prevalence, thresholds), style, color=colour(code))[0]
        for own, style, code in zip(rates.values(), ["-", "--", ":"], [0, 1, -1])
    ]
    axes.set(xlabel="risk at which one would treat", ylabel="net benefit", ylim=(-0.2 * prevalence, 1.1 * prevalence))
    legend_below(axes, lines, list(rates))
    return (
        f"Decision curve, where {prevalence:.1%} of patients have {positive}. The test helps where its line is above "
        "both others."
    )


def forest(axes: Any, parts: dict[str, dict[str, Any]], column: str) -> str:
    """`parts` has the measures of each subgroup or batch."""
    points = []
    for code, rate in enumerate(["sensitivity", "specificity"]):
        known = [(i + 0.3 * code - 0.15, own) for i, own in enumerate(parts.values()) if own[rate] is not None]
        for height, own in known:
            axes.hlines(height, *own["intervals"][rate], color=colour(code), linewidth=1)
        x, y = [own[rate] for _, own in known], [height for height, _ in known]
        points += axes.plot(x, y, "os"[code], color=colour(code), markersize=4, clip_on=False)
    axes.set_yticks(range(len(parts)), labels(list(parts)), fontsize=8)
    axes.set(xlabel="rate", xlim=(0, 1), ylim=(len(parts) - 0.5, -0.5))
    legend_below(axes, points, ["sensitivity", "specificity"])
    return f"Sensitivity and specificity by {column}, with 95% intervals."


def can_show_calibration(held: HeldOut) -> bool:
    """One bin would show no trend."""
    return len(held.codes) >= 2 * PER_BIN


def calibration_bins(axes: Any, held: HeldOut, probabilities: Array, classes: list[str], positive: int) -> str:
    """`probabilities` is (repeats x samples) x classes. Returns sentences for the caption."""
    if len(classes) == 2:
        stated, true, event = probabilities[:, positive], held.pooled_codes == positive, labels(classes, 36)[positive]
    else:
        stated, true, event = probabilities.max(axis=1), held.calls.ravel() == held.pooled_codes, "a right call"
    bins = int(np.clip(len(held.codes) // PER_BIN, 1, MOST_BINS))
    bin_of = np.searchsorted(np.quantile(stated, np.arange(1, bins) / bins), stated)  # ties stay together
    for members in (bin_of == one for one in np.unique(bin_of)):
        x, share = stated[members].mean(), float(true[members].mean())
        samples = members.reshape(held.repeats, -1)
        ever = samples.any(axis=0)
        patients = held.patients(ever) * samples[:, ever].mean()  # repeats add no patients
        axes.vlines(x, *interval.binomial(share, patients), color=colour(0), alpha=0.4)
        axes.plot(x, share, "o", color=colour(0))
    first = slice(len(held.codes))
    axes.plot(stated[first], np.where(true[first], 1.05, -0.05), "|", color="grey")
    diagonal(axes)
    axes.set(xlabel=f"predicted probability of {event}", ylabel="observed share")
    return (
        "Each point is a bin of samples, with its 95% interval, and would ideally lie on the dashed line. The ticks "
        "are single samples."
    )


@contextmanager
def _canvas(size: tuple[float, float], salt: str) -> Iterator[Any]:
    matplotlib = require("matplotlib", "plot", "Drawing figures")
    from matplotlib.figure import Figure as Canvas

    with matplotlib.rc_context({**STYLE, "svg.hashsalt": salt}), warnings.catch_warnings(action="ignore"):
        yield Canvas(size, layout="constrained")


def image(subject: Any, draws: list[Draw], form: str, salt: str = "") -> tuple[bytes, list[str]]:
    """One or more figures on a sheet, as SVG, PDF or PNG, and their captions."""
    columns, rows = min(2, len(draws)), (len(draws) + 1) // 2
    with _canvas((SIZE[0] * columns, SIZE[1] * rows), draws[0].__name__ + salt) as canvas:
        captions = [draw(canvas.add_subplot(rows, columns, i), subject) for i, draw in enumerate(draws, 1)]
        out = io.BytesIO()
        plain = dict.fromkeys(["Creator", "Date", "Format", "Type"]) if form == "svg" else None
        canvas.savefig(out, format=form, dpi=200, metadata=plain)
    return out.getvalue(), captions


def inline(subject: Any, draw: Draw, salt: str = "") -> Figure:
    """For a page. A drawing that appears twice needs a `salt`, which keeps the ids of its elements apart."""
    svg, (caption,) = image(subject, [draw], "svg", salt)
    element = svg[svg.index(b"<svg") :].decode()
    return Figure(re.sub(r' xmlns(:xlink)?="[^"]*"', "", element, count=2), caption)
