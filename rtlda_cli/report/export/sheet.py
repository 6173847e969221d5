"""A model of few genes as a sheet with live formulas, into which one patient's values are typed."""

import io
from typing import Any

from ...core.errors import RtldaError, count
from ...core.spelling import flag
from ...data.wells import LEAST_MEDIAN, MOST_CYCLES
from ...stages.decision import NO_CALL
from ..document import printable
from .calculation import Calculation

MOST_TYPED = 250  # genes; Excel's MEDIAN takes 255 terms
YELLOW, COLUMN_WIDTH = "FFF2CC", 24


class Formula(str):
    """Any other text stays text, whatever it starts with."""


def workbook(calculation: Calculation) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import PatternFill
    from openpyxl.utils import get_column_letter

    if len(calculation.genes) > MOST_TYPED or any(
        step.get("counts") or step.get("standardize") == "arrays" for step in calculation.steps
    ):
        raise RtldaError(
            f"A sheet is for at most {MOST_TYPED} genes that are not scaled by each other, and this model needs "
            f"{count(len(calculation.genes), 'gene')}. Export it as score.R, or fit {flag('--rule', 'panel')}."
        )
    book, out = Workbook(), io.BytesIO()
    sheet = book.active
    letters = [get_column_letter(5 + code) for code in range(len(calculation.intercept))]  # of the weights
    rows = _rows(calculation, letters)
    for i, row in enumerate(rows, 1):
        for j, value in enumerate(row, 1):
            if isinstance(value, str) and not isinstance(value, Formula):
                cell = sheet.cell(i, j, printable(value))
                cell.data_type, cell.number_format, cell.quotePrefix = "s", "@", True
            else:
                cell = sheet.cell(i, j, value)
            if j == 2 and value is None:
                cell.fill = PatternFill("solid", fgColor=YELLOW)
    for letter in [*"ABCD", *letters]:
        sheet.column_dimensions[letter].width = COLUMN_WIDTH
    book.save(out)
    return out.getvalue()


def _rows(calculation: Calculation, letters: list[str]) -> list[list[Any]]:
    """The result, the genes, the sums, and the remarks. Column B takes the values, and D has them after the steps."""
    model, decision = calculation.model, calculation.model.classifier.decision
    first = len(letters) + 7  # the row of the first gene
    last = first + len(calculation.genes) - 1
    sums, classes, odds = (f"E{last + below}:{letters[-1]}{last + below}" for below in (2, 3, 4))
    typed, used = f"B{first}:B{last}", f"D{first}:D{last}"
    is_whole = f"COUNT({used})=ROWS({used})"

    def if_whole(formula: str) -> Formula:
        return Formula(f'=IF({is_whole},{formula},"")')

    lead = f"E{last + 2}-F{last + 2}" if len(letters) == 2 else f"MAX({sums})-LARGE({sums},2)"
    doubt = f'IF(MAX({odds})/SUM({odds})<{decision.min_probability},"{decision.doubt}","")'
    weights = dict(zip(calculation.at, calculation.weights.T.tolist()))
    symbols = model.symbols | dict(zip(model.raw_ids(model.genes), model.gene_info.get("symbol", model.genes)))
    genes = [
        [
            gene,
            None,
            symbols.get(gene, ""),
            _value(calculation, j, first),
            *weights.get(j, [0] * len(letters)),
        ]
        for j, gene in enumerate(calculation.genes)
    ]
    return [
        [f"Type one patient's values into the yellow cells, {typed}. Read the remarks below them first."],
        ["predicted", Formula(f'=IF(B{first - 3}="",INDEX({classes},MATCH(MAX({sums}),{sums},0)),"{NO_CALL}")')],
        ["score", if_whole(lead)],
        *([f"p_{name}", if_whole(f"{c}{last + 4}/SUM({odds})")] for name, c in zip(model.classes, letters)),
        ["reason", Formula(f'=IF({is_whole},{doubt},"a gene has no usable value")')],
        [],
        ["gene", "value", "symbol", "after the steps", *(f"weight for {name}" for name in model.classes)],
        *genes,
        ["", "", "", "intercept", *calculation.intercept.tolist()],
        ["", "", "", "sum", *(if_whole(f"SUMPRODUCT({used},{c}{first}:{c}{last})+{c}{last + 1}") for c in letters)],
        ["", "", "", "class", *model.classes],
        ["", "", "", "odds", *(if_whole(f"EXP(({c}{last + 2}-MAX({sums}))/{calculation.divisor})") for c in letters)],
        [],
        *([remark] for remark in calculation.remarks),
    ]


def _value(calculation: Calculation, gene: int, first: int) -> Formula:
    """One gene after the steps. It is empty unless they can take what was typed. The genes start in row `first`."""
    x = typed = f"B{first + gene}"
    for step in calculation.steps:
        if step["name"] == "cycles":
            x = _from_cycles(calculation, x, step, first)
        if step["name"] == "cycles" or gene not in step["at"]:
            continue
        if step["floor"] is not None:
            x = f"MAX({x},{step['floor']})"
        if step["ceiling"] is not None:
            x = f"MIN({x},{step['ceiling']})"
        if step["log"] != "none":
            x = f"LOG({x},{step['log']})"
        if step["standardize"] == "genes":
            place = step["at"].index(gene)
            x = f"({x}-{step['centre'][place]})/{step['spread'][place]}"
    return Formula(f'=IF(ISNUMBER({typed}),IFERROR({x},""),"")')


def _from_cycles(calculation: Calculation, x: str, step: dict[str, Any], first: int) -> str:
    """Instruments write codes such as 999 for a well that never rose. In delta Ct, which lies lower, 0 is real."""
    typed = f"B{first}:B{first + len(calculation.genes) - 1}"
    is_code = f"OR({x}>{MOST_CYCLES},AND({x}<=0,MAX({typed})>{LEAST_MEDIAN}))"
    delays = ",".join(f"B{first + j}-{usual}" for j, usual in zip(step["at"], step["usual"]))
    return f"IF({is_code},NA(),MEDIAN({delays or 0})-{x})"
