"""Show a `Document` as a LaTeX fragment that needs no packages and fits the page of the article class."""

import math
import re
import unicodedata

from .document import Document, Table, Text, printable

# Widths are counted in digits. The article class has the narrowest usual line, of 345 points.
LINE = 68
SMALL_LINE = 80  # in \footnotesize
GAP = 2.4  # between columns
SMALL_GAP = 1.5
WIDEST_COLUMN = 30  # longer cells are wrapped
TALLEST_TABLE = 36  # lines; a tabular cannot break across pages, so a longer one is set in parts
PIECE = 10  # a word that is wider than any column, such as a barcode, may break into pieces this wide

_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma sigma tau upsilon "
    "varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_SIGNS = "pm times div leq geq neq approx infty cdot rightarrow leftarrow uparrow downarrow bullet dagger"
_MATH = dict(zip("αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK.split(), strict=True)) | dict(
    zip("±×÷≤≥≠≈∞·→←↑↓•†", _SIGNS.split(), strict=True)
)
_LETTERS = dict(zip("ßæÆœŒøØłŁı", "ss ae AE oe OE o O l L i".split(), strict=True))  # noqa: RUF001, SIM905
_COMMANDS = (
    {character: "\\" + character for character in "&%#_{}"}
    | {character: f"$\\{name}$" for character, name in _MATH.items()}
    | {character: f"\\{name}{{}}" for character, name in _LETTERS.items()}
    | dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))  # TeX sets these Greek letters as Latin ones
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "$": r"\$", '"': r'\texttt{"}', "`": r"\`{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}  # after \\, these would be read as its argument
    | {"\N{MINUS SIGN}": "$-$", "\N{EN DASH}": r"\textendash{}", "\N{EM DASH}": r"\textemdash{}", "°": r"$^\circ$"}
    | {"\u2018": "{`}", "\u2019": "{'}", "\u201c": "{``}", "\u201d": "{''}", "\u2032": "$'$", "\u2010": "-"}
)
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327", "`'^~=u.\"rHvdc", strict=True)
)


def fragment(document: Document) -> str:
    parts = [r"\begingroup\raggedright", rf"\section*{{{escape(document.title)}}}"]
    for block in document.body:
        if isinstance(block, Text):
            text = escape(block.text)
            text = rf"\textbf{{{text}}}" if block.kind in ("heading", "warning") else text
            parts.append(text + r"\par\smallskip")
        elif isinstance(block, Table):
            if block.title:
                parts.append(rf"\subsection*{{{escape(block.title)}}}")
            parts.append(_table(block))
    return "\n\n".join([*parts, r"\endgroup"]) + "\n"


def escape(text: str) -> str:
    words = unicodedata.normalize("NFC", printable(text)).split(" ")
    return re.sub(r"-(?=-)", "-{}", " ".join(map(_word, words)))  # two hyphens would be set as one dash


def _word(word: str) -> str:
    may_break = _width(word) > WIDEST_COLUMN
    text, used = "", 0.0
    for character in word:
        used += _character_width(character)
        if may_break and used > PIECE:
            text, used = text + r"\allowbreak{}", _character_width(character)
        text += _character(character)
    return text


def _character(character: str) -> str:
    """ASCII that sets the character. One that TeX's own fonts lack is shown by its code, as in [U+4E2D]."""
    if character in _COMMANDS:
        return _COMMANDS[character]
    if character.isascii():
        return character
    code = f"{{[}}U+{ord(character):04X}{{]}}"
    parts = unicodedata.normalize("NFKD", character)  # a letter and its accents, or the letters of a ligature
    if parts == character:
        return code
    if parts[0] in _MATH and parts[1:] == "\N{COMBINING ACUTE ACCENT}":
        return rf"$\acute{{\{_MATH[parts[0]]}}}$"
    text = ""
    for part in parts:
        text = f"\\{_ACCENTS[part]}{{{text}}}" if part in _ACCENTS else text + _character(part)
    if "U+" in text:
        return code
    if unicodedata.decomposition(character).startswith("<super>"):
        return rf"\textsuperscript{{{text}}}"
    if unicodedata.decomposition(character).startswith("<sub>"):
        return rf"\textsubscript{{{text}}}"
    return text


def _width(text: str) -> float:
    """An upper estimate, in digits."""
    return sum(map(_character_width, printable(text)))


def _character_width(character: str) -> float:
    if not character.isascii():
        return 10 if "U+" in _character(character) else 2.1
    if character in "MW":
        return 2.1
    if character.isupper() or character in "mw%&#@+=<>":
        return 1.7
    if character in " .,:;()[]'-fijlrt":
        return 0.8
    return 1 if character.isdigit() else 1.12


def _table(table: Table) -> str:
    """A plain tabular if that fits. Otherwise smaller type, wrapped cells, and parts that repeat the header."""
    widths = [max(map(_width, column)) for column in zip(table.header, *table.rows)]
    if sum(widths) + GAP * len(widths) <= LINE and len(table.rows) <= TALLEST_TABLE:
        alignment = "".join("r" if numeric else "l" for numeric in table.numeric)
        return _tabular(alignment, [[escape(cell) for cell in row] for row in [table.header, *table.rows]])

    widths = _column_widths(table, wrap_numbers=False)
    if len(_panels(widths)) > 1:
        widths = _column_widths(table, wrap_numbers=True)
    sides = [r"\raggedleft" if numeric else r"\raggedright" for numeric in table.numeric]
    parts = [rf"\begingroup\footnotesize\setlength{{\tabcolsep}}{{{SMALL_GAP / 2 / SMALL_LINE:.4f}\linewidth}}"]
    for panel in _panels(widths):
        alignment = "".join(rf"p{{{widths[j] / SMALL_LINE:.4f}\linewidth}}" for j in panel)
        for rows in _pages(table.rows, {j: widths[j] for j in panel}):
            cells = [[rf"{sides[j]}\strut {escape(row[j])}" for j in panel] for row in [table.header, *rows]]
            parts.append(_tabular(alignment, cells, row_end=r"\tabularnewline"))  # \raggedright redefines \\
    return "\n".join([*parts, r"\endgroup"])


def _column_widths(table: Table, wrap_numbers: bool) -> list[float]:
    """A heading may wrap between its words. With `wrap_numbers`, a remark may go under its number."""
    widths = []
    for numeric, (name, *cells) in zip(table.numeric, zip(table.header, *table.rows)):
        unbroken = " ".join(cells).split() if numeric and wrap_numbers else cells
        widths.append(min(WIDEST_COLUMN, max(map(_width, [*name.split(), *unbroken, "0"]))))
    return widths


def _panels(widths: list[float]) -> list[list[int]]:
    """The columns in groups that fit the line. Each group starts with the first column, which names the rows."""
    panels = [[0]]
    for column in range(1, len(widths)):
        if sum(widths[j] + SMALL_GAP for j in [*panels[-1], column]) > SMALL_LINE:
            panels.append([0])
        panels[-1].append(column)
    return panels


def _pages(rows: list[list[str]], widths: dict[int, float]) -> list[list[list[str]]]:
    """The rows in groups that fit a page, given the width of each column that is shown."""
    pages: list[list[list[str]]] = [[]]
    used = 0
    for row in rows:
        lines = max(1, *(math.ceil(_width(row[j]) / width) for j, width in widths.items()))
        if pages[-1] and used + lines > TALLEST_TABLE:
            pages.append([])
            used = 0
        pages[-1].append(row)
        used += lines
    return pages


def _tabular(alignment: str, rows: list[list[str]], row_end: str = r"\\") -> str:
    header, *body = [" & ".join(row) + " " + row_end for row in rows]
    begin, end = rf"\begin{{tabular}}{{{alignment}}}", r"\end{tabular}\par\medskip"
    return "\n".join([begin, r"\hline", header, r"\hline", *body, r"\hline", end])
