"""The figures of a check. Each function draws on the axes it is given and returns its caption."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..data.arrays import Array, number, positions, spaced
from ..findings.associations import Variable
from ..validation import label_check as labels
from ..validation.check import Check
from .document import Figure
from .figures import COLOURS, colour, inline, label

MOST_NAMED = 6  # in one figure
MOST_ANNOTATIONS = 4
MOST_IN_LEGEND = 10
MANY = 120  # samples; with more, points are smaller and become one picture
MOST_DRAWN = 500  # samples in the heat map
SHADES = 12  # in the heat map; few of them keep the file small
MOST_TICKS = 30
NAME_GAP = 0.075  # of the height of the axes
MARKERS = "os^Dv"  # once the colours run out
QUANTILES = [0.05, 0.25, 0.5, 0.75, 0.95]
NO_VALUE = "#bbbbbb"


class Coloured(NamedTuple):
    """The components, by an annotation or else by class. `component` is shown against the first, or the second."""

    check: Check
    variable: Variable | None = None
    component: int = 0


def _classes(check: Check) -> dict[str, Array]:
    """The rows of each class, and then those of the unlabelled samples under ""."""
    cells = np.array(check.data.labels)
    return {name: np.flatnonzero(cells == name) for name in [*check.data.classes, ""] if name in cells}


def _places(check: Check) -> Array:
    """Each sample's place, from 1, when they are put in order of class."""
    return np.argsort(np.concatenate(list(_classes(check).values()))) + 1


def _colour(name: str, code: int) -> str:
    return colour(code) if name or not code else NO_VALUE


def _points(axes: Any, x: Array, y: Array, groups: dict[str, Array], title: str | None = None) -> None:
    """A colour for each group, with a legend above the axes."""
    size, drawn = (18 if len(x) <= MANY else 8), []
    for code, (name, rows) in enumerate(groups.items()):
        style = {"color": _colour(name, code), "marker": MARKERS[code // len(COLOURS) % len(MARKERS)]}
        drawn.append(axes.scatter(x[rows], y[rows], size, linewidths=0, rasterized=len(x) > MANY, **style))
    if 1 < len(groups) <= MOST_IN_LEGEND:
        texts = [f" {_both_ends(name) or 'none'}" for name in groups]  # a leading underscore would hide an entry
        columns = max(2, min(5, 60 // (max(map(len, texts)) + 6)))
        tight = {"fontsize": 8, "title_fontsize": 8, "handletextpad": 0, "columnspacing": 1}
        axes.figure.legend(drawn, texts, title=title, loc="outside upper center", ncols=columns, **tight)


def _name(axes: Any, x: Array, y: Array, check: Check, flagged: Sequence[str]) -> str:
    """Ring the flagged samples, and name them beside the axes, where no name can cover a point or another name."""
    rows = [row for row in positions(flagged, check.data.samples).tolist() if row >= 0 and np.isfinite(x[row] + y[row])]
    if not rows:
        return ""
    axes.scatter(x[rows], y[rows], 60, facecolors="none", edgecolors="black", linewidths=0.8)
    axes.autoscale_view()
    named = sorted(rows[:MOST_NAMED], key=lambda row: y[row])
    heights = (axes.transScale + axes.transLimits).transform(np.column_stack([x[named], y[named]]))[:, 1]
    line, height = {"arrowstyle": "-", "color": "grey", "linewidth": 0.5, "relpos": (0, 0.5), "shrinkB": 4}, -np.inf
    for i, row in enumerate(named):
        height = min(max(heights[i], height + NAME_GAP), 1 - NAME_GAP * (len(named) - i - 0.5))
        where = {"xytext": (1.03, height), "textcoords": "axes fraction", "va": "center"}
        axes.annotate(_both_ends(check.data.samples[row]), (x[row], y[row]), fontsize=7, arrowprops=line, **where)
    return " Flagged samples are ringed" + (f", and {MOST_NAMED} are named." if len(rows) > MOST_NAMED else ".")


def _both_ends(name: str) -> str:
    """Long names often differ only at the end."""
    return label(name if len(name) <= 24 else f"{name[:11]}...{name[-10:]}")


def _by_sample(axes: Any, check: Check, y: Array, flagged: Sequence[str]) -> str:
    x = _places(check)
    _points(axes, x, y, _classes(check))
    axes.set(xlabel="samples, by class" if check.data.classes else "samples")
    axes.locator_params(axis="x", integer=True, nbins=6)
    return _name(axes, x, y, check, flagged)


def distributions(axes: Any, check: Check) -> str:
    profiles, x = check.profiles, _places(check)
    lowest, low, median, high, highest = np.quantile(profiles.shapes, QUANTILES, axis=1) + profiles.level
    width = float(np.clip(150 / len(x), 0.4, 6))
    for code, (name, rows) in enumerate(_classes(check).items()):
        style = {"color": _colour(name, code), "rasterized": len(x) > MANY}
        axes.vlines(x[rows], lowest[rows], highest[rows], linewidth=min(width, 0.8), alpha=0.35, **style)
        axes.vlines(x[rows], low[rows], high[rows], linewidth=width, alpha=0.45, **style)
    axes.set(ylabel="log2(1 + counts per million)" if profiles.scale.depth is not None else "log value")
    ringed = _by_sample(axes, check, median, check.samples_of("outlier"))
    return f"Each sample's median, quartiles, and 5% and 95% points, before arrays are standardized.{ringed}"


def depths(axes: Any, check: Check) -> str:
    assert check.profiles.depth is not None
    axes.set(ylabel="log10 of the total count")
    ringed = _by_sample(axes, check, np.log10(check.profiles.depth.clip(1)), check.samples_of("outlier"))
    return f"Each library's size.{ringed}"


def components(axes: Any, shown: Coloured) -> str:
    check, variable = shown.check, shown.variable
    assert check.components
    pair = [0, max(1, shown.component)]
    x, y = check.components.scores[:, pair].T
    across, up = (f"component {i + 1} ({check.components.shares[i]:.0%})" for i in pair)
    axes.set(xlabel=across, ylabel=up)
    axes.locator_params(nbins=6)
    if variable is None:
        _points(axes, x, y, _classes(check))
        ringed = _name(axes, x, y, check, check.samples_of("outlier", "mislabelled"))
        by = ", by class" if check.data.classes else ""
        return f"Principal components of the most variable genes{by}. Outliers have no say in the axes.{ringed}"

    known = ~np.isnan(variable.values)
    if variable.is_numeric:
        _points(axes, x, y, {"": np.flatnonzero(~known)} if not known.all() else {})
        drawn = axes.scatter(x[known], y[known], 14, variable.values[known], rasterized=len(x) > MANY)
        axes.figure.colorbar(drawn, label=label(variable.name))
    else:
        cells = check.data.sample_info[variable.name]
        levels = [np.flatnonzero(variable.values == level) for level in np.unique(variable.values[known])]
        groups = {cells[rows[0]]: rows for rows in levels} | ({} if known.all() else {"": np.flatnonzero(~known)})
        _points(axes, x, y, groups, label(variable.name))
    period = f" Each colour is one {variable.period}." if variable.period else ""
    return f"Principal components, by {variable.name}.{period}"


def correlations(axes: Any, check: Check) -> str:
    order = np.argsort(_places(check))
    order = order[spaced(len(order), MOST_DRAWN)]
    shapes = check.profiles.standardized[order]
    matrix = shapes @ shapes.T / shapes.shape[1]
    # One failed array must not take the whole range of colours.
    is_sound = ~np.isin(np.array(check.data.samples)[order], check.samples_of("outlier"))
    sound = matrix[is_sound][:, is_sound]
    low, high = np.quantile(sound[np.triu_indices(len(sound), 1)], [0.01, 0.99]) if len(sound) > 1 else (0, 1)
    picture = axes.imshow(matrix, vmin=low, vmax=high, interpolation="none")
    picture.set_cmap(picture.get_cmap().resampled(SHADES))
    axes.figure.colorbar(picture, label="correlation", extend="both")
    axes.set_xticks([])
    axes.spines[:].set_visible(False)
    if len(order) <= MOST_TICKS:
        axes.set_yticks(range(len(order)), [_both_ends(check.data.samples[row]) for row in order], fontsize=7)
    else:
        cells = np.array(check.data.labels)[order]
        roomy = [name for name in check.data.classes if np.mean(cells == name) > NAME_GAP]
        axes.set_yticks([np.flatnonzero(cells == name).mean() for name in roomy], map(_both_ends, roomy), fontsize=8)
    for edge in np.flatnonzero(np.diff(number([check.data.labels[row] for row in order]))) + 0.5:
        axes.axhline(edge, color="white", linewidth=0.8)
        axes.axvline(edge, color="white", linewidth=0.8)
    some = f"{len(order)} evenly spaced samples" if len(order) < len(check.data.samples) else "samples"
    by = ", in order of class" if check.data.classes else ""
    return f"Correlation between {some}{by}. A failed sample is a dark cross, and a batch or a subtype a bright block."


def label_scores(axes: Any, check: Check) -> str:
    assert check.label_positions is not None
    axes.axhline(labels.OTHER_SIDE, color="grey", linestyle="--", linewidth=0.8)
    axes.set(ylabel="from its own class (0) to another (1)")
    ringed = _by_sample(axes, check, check.label_positions, check.samples_of("mislabelled"))
    return f"Held-out scores. A label is in doubt above the line, if the sample is also far from its class.{ringed}"


def sex_markers(axes: Any, check: Check) -> str:
    assert check.sex
    recorded = check.sex.recorded
    (across, x), (up, y) = [("samples", np.arange(1, len(recorded) + 1)), *check.sex.markers.items()][-2:]
    _points(axes, x, y, {sex: np.flatnonzero(recorded == sex) for sex in ("female", "male") if sex in recorded})
    axes.set(xlabel=across, ylabel=up)
    ringed = _name(axes, x, y, check, check.samples_of("sex"))
    return f"Log expression of the markers of sex, by the sex that is recorded.{ringed}"


def figures(check: Check) -> list[Figure]:
    drawn = [inline(check, distributions)] if check.profiles.shapes.size else []
    if check.profiles.depth is not None:
        drawn.append(inline(check, depths))
    if check.components and len(check.components.shares) > 1:
        views = [Coloured(check), *(Coloured(check, *one) for one in check.shown[:MOST_ANNOTATIONS])]
        drawn += [inline(view, components, str(i)) for i, view in enumerate(views)]
    if check.profiles.can_compare:
        drawn.append(inline(check, correlations))
    if check.label_positions is not None:
        drawn.append(inline(check, label_scores))
    if check.sex:
        drawn.append(inline(check, sex_markers))
    return drawn
