"""A report before it has a format. All of its strings are plain text; each format escapes them."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

SUFFIXES = {"txt": "text", "md": "markdown", "tex": "latex", "htm": "html"}


@dataclass
class Text:
    text: str
    kind: Literal["plain", "heading", "warning", "note", "code"] = "plain"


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
        is_number = re.compile(r"[-+]?[\d.,]*\d(e[-+]?\d+)?%?( .*)?|inf|auto|").fullmatch
        return [all(is_number(row[j]) for row in self.rows[:100]) for j in range(len(self.header))]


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

    @property
    def body(self) -> list[Block]:
        return [*(Text(f"Warning: {warning}", "warning") for warning in self.warnings), *self.blocks]


def shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}" if value == 0 or 1e-3 <= abs(value) < 1e6 else f"{value:.2e}"
    return "" if value is None else str(value)


def columns_of(rows: list[dict[str, Any]]) -> dict[str, list]:
    return {name: [row[name] for row in rows] for name in rows[0]}


def printable(text: str) -> str:
    """Control characters made visible, so that an id cannot move the cursor or reorder a line."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", lambda c: ascii(c[0])[1:-1], text)
