"""A report before it has a format. All of its strings are plain text; each format escapes them."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

SUFFIXES = {"txt": "text", "md": "markdown", "tex": "latex", "htm": "html"}
ROWS_FOR_ALIGNMENT = 100  # enough to tell a column of numbers from one of names
# Outside this range, three decimals would show no digits, or too many.
SMALLEST_FIXED, LARGEST_FIXED = 1e-3, 1e6

# A number that may be followed by a remark, or what can stand in for a number.
_NUMBER = re.compile(r"[-+]?[\d.,]*\d(e[-+]?\d+)?%?( .*)?|inf|auto|")
# Control characters, overrides of the direction of writing, and lone surrogates.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass
class Text:
    text: str
    kind: Literal["plain", "answer", "heading", "warning", "note", "code"] = "plain"


@dataclass
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]

    @classmethod
    def of(cls, title: str, columns: dict[str, list]) -> "Table":
        return cls(title, list(columns), [[shown(cell) for cell in row] for row in zip(*columns.values())])

    @property
    def numeric(self) -> list[bool]:
        """Which columns to align right."""
        rows = self.rows[:ROWS_FOR_ALIGNMENT]
        return [all(_NUMBER.fullmatch(row[j]) for row in rows) for j in range(len(self.header))]


@dataclass
class Figure:
    svg: str
    caption: str


Block = Text | Table | Figure


@dataclass
class Document:
    title: str
    blocks: list[Block]
    data: Any  # for JSON
    columns: dict[str, list]  # for TSV and CSV
    warnings: list[str] = field(default_factory=list)
    answer: str | None = None  # a sentence or two, before all else
    details: list[Block] = field(default_factory=list)  # after the blocks, in every format but text

    @property
    def opening(self) -> list[Block]:
        answer = [Text(self.answer, "answer")] if self.answer else []
        return [*answer, *(Text(f"Warning: {warning}", "warning") for warning in self.warnings)]

    @property
    def body(self) -> list[Block]:
        return [*self.opening, *self.blocks, *self.details]


def shown(value: object) -> str:
    if isinstance(value, float):
        fixed = value == 0 or SMALLEST_FIXED <= abs(value) < LARGEST_FIXED
        return f"{value:.3f}" if fixed else f"{value:.2e}"
    return "" if value is None else str(value)


def columns_of(rows: list[dict[str, Any]]) -> dict[str, list]:
    """A cell that a row lacks is None."""
    return {name: [row.get(name) for row in rows] for name in dict.fromkeys(name for row in rows for name in row)}


def printable(text: str) -> str:
    """Control characters made visible, so that an id cannot move the cursor or reorder a line."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
