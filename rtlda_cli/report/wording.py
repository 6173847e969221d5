"""Phrases that the reports on a rule's errors share."""

from typing import Any

from ..core.errors import count, listing, shorten
from ..data.dataset import Dataset
from .document import Block, Table, Text

NAMED_WHEN_LEFT_OUT = 20  # for each reason, in prose; JSON, TSV and CSV name them all
LONGEST_NAME = 68  # leaves room for a size in an item of a listing
USES = {"none": "as it is", "cohort": "adjusted", "sample": "each alone"}  # of a model


def sizes_text(sizes: dict[str, int], most: int = 12, form: str = "{} ({:,})") -> str:
    """'ALL (47), AML (25)'. A long name is shortened, and its size stays."""
    return listing((form.format(shorten(name, LONGEST_NAME), size) for name, size in sizes.items()), most)


def bounds_text(bounds: list[float] | None) -> str:
    return "{:.3f} to {:.3f}".format(*bounds) if bounds else ""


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


def no_call_blocks(named: dict[str, dict[str, Any]]) -> list[Block]:
    """For those of the JSON's results, by name, in which some samples got no call."""
    sentences = [
        f"No call for {result['no_call']:.0%} of the samples ({name})"
        + ("." if result["error_of_calls"] is None else f"; {result['error_of_calls']:.1%} of the calls were wrong.")
        for name, result in named.items()
        if result["no_call"]
    ]
    counted = "The measures above are of all samples, each by the class that it leans to."
    return [Text(" ".join([*sentences, counted]))] if sentences else []


def methods_blocks(paragraph: str, command: str) -> list[Block]:
    return [Text("Methods", "heading"), Text(paragraph), Text("Command", "heading"), Text(command, "code")]
