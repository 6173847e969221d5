"""The canvas, and the drawings that several reports share."""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import combinations
from typing import Any

import numpy as np

from ..data.arrays import Array
from ..errors import require, shorten
from ..metrics import auc
from ..metrics.held_out import HeldOut
from .document import Figure, printable

Draw = Callable[[Any, Any], str]  # draws its subject on the axes, and returns the caption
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


def label(text: str) -> str:
    return shorten(printable(text), 24)


def colour(code: int) -> str:
    return COLOURS[code % len(COLOURS)]


def diagonal(axes: Any) -> None:
    axes.plot([0, 1], [0, 1], color="grey", linestyle="--", linewidth=0.8)


def scores_by_class(axes: Any, held: HeldOut, y: Array, samples: list[str], classes: list[str]) -> str:
    """A strip of points for each true class, at the heights `y`. Returns a sentence for the caption."""
    codes = held.codes
    x = codes - 0.1 + 0.2 * (2 * (np.arange(len(codes)) * 0.618 % 1) - 1)
    wrong = held.calls[0] != codes
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.scatter(x, y, s=20, c=[colour(code) for code in codes], edgecolors=np.where(wrong, "black", "none"))
    gap = 0.05 * np.ptp(axes.get_ylim())
    for code in range(len(classes)):
        rows = np.flatnonzero(wrong & (codes == code))
        height = -np.inf
        for row in sorted(rows[np.argsort(-np.abs(y[rows]))][:8], key=lambda row: y[row]):
            height = max(y[row], height + gap)  # so that names do not overlap
            line = {"arrowstyle": "-", "color": "grey", "linewidth": 0.5, "relpos": (0, 0.5)}
            name = label(samples[row])
            axes.annotate(name, (x[row], y[row]), (code + 0.17, height), fontsize=8, va="center", arrowprops=line)
    axes.set_xticks(np.arange(len(classes)) - 0.1, map(label, classes))
    axes.set(xlim=(-0.5, len(classes) - 0.4))
    return "Misclassified samples are ringed, and up to eight in each class are named."


def roc_curves(axes: Any, ranked: HeldOut, classes: list[str], positive: int) -> None:
    lines, labels = [], []
    positive_first = sorted(range(len(classes)), key=lambda code: code != positive)
    for a, b in list(combinations(positive_first, 2))[:10]:
        shares, weights = auc.placements(ranked, a, b)
        if len(shares):
            order = np.argsort(shares)
            found = np.cumsum(weights[order]) / weights.sum()
            lines += axes.step([0, *shares[order], 1], [0, *found, 1], where="post", clip_on=False)
            area = auc.area(shares, weights)
            labels.append(f"{label(classes[a])} against {label(classes[b])}: AUC {area:.3f}")
    diagonal(axes)
    axes.set(xlabel="1 - specificity", ylabel="sensitivity", xlim=(-0.02, 1), ylim=(0, 1.02))
    axes.legend(lines, [f" {text}" for text in labels], loc="lower right", fontsize=8)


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
