"""Phrases that the reports on a rule's errors share."""

import numpy as np

from ..core import names
from ..core.errors import count, listing, shorten
from ..data.dataset import Dataset
from ..stages.variables import columns_of
from .document import Block, Table, Text

NAMED_WHEN_LEFT_OUT = 20  # for each reason, in prose; JSON, TSV and CSV name them all
LONGEST_NAME = 68  # leaves room for a size in an item of a listing
MOST_CATEGORIES, MOST_ROWS = 8, 60  # in the table of participants
USES = {"none": "as it is", "cohort": "adjusted", "sample": "each alone"}  # of a model


def sizes_text(sizes: dict[str, int], most: int = 12, form: str = "{} ({:,})") -> str:
    """'ALL (47), AML (25)'. A long name is shortened, and its size stays."""
    return listing((form.format(shorten(name, LONGEST_NAME), size) for name, size in sizes.items()), most)


def bounds_text(bounds: list[float] | None, digits: int = 3) -> str:
    return f"{bounds[0]:.{digits}f} to {bounds[1]:.{digits}f}" if bounds else ""


def plain_number(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def by_reason(left_out: dict[str, str]) -> dict[str, list[str]]:
    samples: dict[str, list[str]] = {}
    for sample, reason in left_out.items():
        samples.setdefault(reason, []).append(sample)
    return samples


def left_out_sentences(reasons: dict[str, str], most: int) -> list[str]:
    """One sentence for each reason, which names at most so many samples."""
    return [
        f"{count(len(samples), 'sample')} left out ({reason}): {listing(samples, most)}."
        for reason, samples in by_reason(reasons).items()
    ]


def flow(left_out: dict[str, str], sizes: dict[str, int], unit: str) -> Table:
    """The samples that were read, left out and used, in this command and in those before it."""
    used = sum(sizes.values())
    rows = [
        ["Left out", f"{len(samples):,}", f"{reason}: {listing(samples, NAMED_WHEN_LEFT_OUT)}"]
        for reason, samples in by_reason(left_out).items()
    ]
    if unit == Dataset.unit or not left_out:  # arrays that were left out do not add up with subjects
        rows = [["Read", f"{used + len(left_out):,}", ""], *(rows or [["Left out", "0", ""]])]
    rows.append(["Used", f"{used:,}", sizes_text(sizes, len(sizes))])
    return Table(f"Flow of {unit}s", ["Stage", "Number", "Which"], rows)


def methods_blocks(paragraph: str, command: str) -> list[Block]:
    return [Text("Methods", "heading"), Text(paragraph), Text("Command", "heading"), Text(command, "code")]


def participants(data: Dataset) -> list[Block]:
    """The annotations by class: a number's median and quartiles, and each category's count. Ids are left out."""
    labels, rows = np.array(data.labels), []
    for name, cells in data.sample_info.items():
        if name == "class" or names.has_role(name, "subject", "sample") or not any(cells):
            continue
        ((_, column),) = columns_of(data.sample_info, [name]).items()
        kinds, own = np.unique(cells), [labels == one for one in data.classes]
        if column.dtype == float and len(kinds) > MOST_CATEGORIES:
            quartiles = (
                np.nanquantile(column[one], [0.5, 0.25, 0.75]) if any(~np.isnan(column[one])) else None for one in own
            )
            rows.append(
                [
                    f"{name}, median (quartiles)",
                    *("" if q is None else "{:.4g} ({:.4g} to {:.4g})".format(*q) for q in quartiles),
                ]
            )
        elif len(kinds) <= min(MOST_CATEGORIES, len(cells) // 2):
            for kind in kinds:
                has = np.array(cells) == kind
                rows.append(
                    [f"{name}: {kind or 'no value'}", *(f"{has[one].sum()} ({has[one].mean():.0%})" for one in own)]
                )
    header = ["", *(f"{name} (n = {size:,})" for name, size in data.class_sizes.items())]
    return [Table("Participants", header, rows[:MOST_ROWS])] if rows else []
