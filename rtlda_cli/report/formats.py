"""Show a `Document` as text, TSV, CSV, JSON, Markdown or LaTeX."""

import io
import re
import shutil

import orjson

from ..io.export import spreadsheet_cell
from .document import Document, Table, Text, printable


def render(document: Document, form: str, terminal: bool = False) -> bytes:
    if form == "json":
        return orjson.dumps(document.data, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    if form in ("tsv", "csv"):
        return delimited(document.columns, "," if form == "csv" else "\t")
    if form == "html":
        from .html import page

        return page(document).encode()
    return (
        _text(document, terminal) if form == "text" else {"markdown": _markdown, "latex": _latex}[form](document)
    ).encode()


def delimited(columns: dict[str, list], separator: str) -> bytes:
    def cell(value: object) -> str:
        return spreadsheet_cell(value, separator) if isinstance(value, str) else "NA" if value is None else str(value)

    rows = [list(columns), *zip(*columns.values())]
    return "".join(separator.join(map(cell, row)) + "\n" for row in rows).encode()


def _text(document: Document, terminal: bool) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Table as RichTable

    out = io.StringIO()
    width = shutil.get_terminal_size().columns if terminal else 100_000  # in a file, nothing is wrapped
    console = Console(file=out, width=width, force_terminal=terminal, markup=False, emoji=False, highlight=False)
    console.print(printable(document.title), style="bold")
    for block in document.body:
        console.print()
        if isinstance(block, Text):
            style = {"heading": "bold", "warning": "bold yellow", "note": "cyan"}.get(block.kind)
            console.print(printable(block.text), style=style, width=min(width, 100) if terminal else None)
        elif isinstance(block, Table):
            table = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
            for name, numeric in zip(block.header, block.numeric):
                table.add_column(printable(name), justify="right" if numeric else "left", overflow="fold")
            for row in block.rows:
                table.add_row(*map(printable, row))
            if block.title:
                console.print(printable(block.title), style="bold")
            console.print(table)
    return "".join(line.rstrip(" ") + "\n" for line in out.getvalue().split("\n")[:-1])


def _markdown(document: Document) -> str:
    def escape(text: str) -> str:
        text = printable(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        return re.sub(r"[\\`*_\[\]|#~$]", r"\\\g<0>", text)

    parts = [f"# {escape(document.title)}"]
    for block in document.body:
        if isinstance(block, Text):
            parts.append({"heading": "## ", "warning": "> "}.get(block.kind, "") + escape(block.text))
        elif isinstance(block, Table):
            rule = ["---:" if numeric else "---" for numeric in block.numeric]
            rows = [map(escape, block.header), rule, *(map(escape, row) for row in block.rows)]
            parts += [f"## {escape(block.title)}"] * bool(block.title)
            parts.append("\n".join("| " + " | ".join(row) + " |" for row in rows))
    return "\n\n".join(parts) + "\n"


_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    # A bracket or a star after \\ would be read as its argument.
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
)


def _latex(document: Document) -> str:
    """A fragment to \\input, which needs no packages."""

    def escape(text: str) -> str:
        return re.sub(r"-(?=-)", "-{}", printable(text).translate(_LATEX))

    parts = [rf"\section*{{{escape(document.title)}}}"]
    for block in document.body:
        if isinstance(block, Text):
            bold = block.kind in ("heading", "warning")
            parts.append(rf"\textbf{{{escape(block.text)}}}" if bold else escape(block.text))
        elif isinstance(block, Table):
            header, *rows = (" & ".join(map(escape, row)) + r" \\" for row in [block.header, *block.rows])
            align = "".join("r" if numeric else "l" for numeric in block.numeric)
            parts += [rf"\subsection*{{{escape(block.title)}}}"] * bool(block.title)
            lines = [
                rf"\begin{{tabular}}{{{align}}}",
                r"\hline",
                header,
                r"\hline",
                *rows,
                r"\hline",
                r"\end{tabular}",
            ]
            parts.append("\n".join(lines))
    return "\n\n".join(parts) + "\n"
