"""Show a `Document` as text, TSV, CSV, JSON, Markdown or LaTeX."""

import io
import re
import shutil
from typing import TYPE_CHECKING

import orjson

from ..io.formulas import spreadsheet_cell
from .document import Block, Document, Table, Text, printable

if TYPE_CHECKING:
    from rich.table import Table as RichTable

PROSE_COLUMNS = 100  # longer lines are hard to read, however wide the terminal
FILE_COLUMNS = 100_000  # in a file or a pipe, no table is wrapped
MORE = "Genes, misclassified samples and explanations are in -o report.html and the other formats."


def render(document: Document, form: str, terminal: bool = False) -> bytes:
    if form == "json":
        return orjson.dumps(document.data, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    if form in ("tsv", "csv"):
        return delimited(document.columns, "," if form == "csv" else "\t")
    if form == "html":
        from .html import page

        return page(document).encode()
    if form == "markdown":
        return _markdown(document).encode()
    if form == "latex":
        from .latex import fragment

        return fragment(document).encode()
    return _text(document, terminal).encode()


def delimited(columns: dict[str, list], separator: str) -> bytes:
    def cell(value: object) -> str:
        if value is None:
            return "NA"
        if isinstance(value, str):
            return spreadsheet_cell(value, separator)
        return str(value)

    rows = [list(columns), *zip(*columns.values())]
    return "".join(separator.join(map(cell, row)) + "\n" for row in rows).encode()


def _text(document: Document, terminal: bool) -> str:
    from rich.console import Console

    out = io.StringIO()
    width = shutil.get_terminal_size().columns if terminal else FILE_COLUMNS
    console = Console(file=out, width=width, force_terminal=terminal, markup=False, emoji=False, highlight=False)
    title: Block = Text(document.title, "heading")
    blocks = [*document.opening, title, *document.blocks] if document.answer else [title, *document.body]
    if document.details:
        blocks.append(Text(MORE))
    prose = min(width, PROSE_COLUMNS) if terminal or document.answer else None
    for earlier, block in zip([None, *blocks], blocks):
        if earlier and not (earlier is title and document.answer):
            console.print()
        if isinstance(block, Text):
            style = {"answer": "bold", "heading": "bold", "warning": "bold yellow", "note": "cyan"}.get(block.kind)
            console.print(printable(block.text), style=style, width=prose)
        elif isinstance(block, Table):
            if block.title:
                console.print(printable(block.title), style="bold")
            console.print(_text_table(block))
    return "".join(line.rstrip(" ") + "\n" for line in out.getvalue().split("\n")[:-1])


def _text_table(block: Table) -> "RichTable":
    from rich import box
    from rich.table import Table as RichTable

    table = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, numeric in zip(block.header, block.numeric):
        table.add_column(printable(name), justify="right" if numeric else "left", overflow="fold")
    for row in block.rows:
        table.add_row(*map(printable, row))
    return table


def _markdown(document: Document) -> str:
    parts = [f"# {_markdown_escape(document.title)}"]
    for block in document.body:
        if isinstance(block, Text):
            prefix = {"heading": "## ", "warning": "> "}.get(block.kind, "")
            parts.append(prefix + _markdown_escape(block.text))
        elif isinstance(block, Table):
            if block.title:
                parts.append(f"## {_markdown_escape(block.title)}")
            parts.append(_markdown_table(block))
    return "\n\n".join(parts) + "\n"


def _markdown_table(table: Table) -> str:
    def line(cells: list[str]) -> str:
        return "| " + " | ".join(map(_markdown_escape, cells)) + " |"

    alignment = ["---:" if numeric else "---" for numeric in table.numeric]
    return "\n".join(map(line, [table.header, alignment, *table.rows]))


def _markdown_escape(text: str) -> str:
    text = printable(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return re.sub(r"[\\`*_\[\]|#~$]", r"\\\g<0>", text)
