"""What GenePattern's GCT, RES and CLS files share: counts at the top, and rows that must match them."""

from ...data.arrays import Array
from .. import body
from ..lines import Lines
from ..options import Options

MAX_DIGITS = 30  # a longer count is past every limit, and int() refuses very long ones
DECIMAL_LINES = 5  # rows that show the decimal mark


def read_rows(
    lines: Lines, options: Options, header: list[str], text: list[int], numeric: list[int], separator: str = "\t"
) -> tuple[list[list[str]], Array]:
    """Each text column, and the values as genes x samples."""
    rows = [body.split(line, separator) for line in lines.peek(DECIMAL_LINES)]
    decimal = options.decimal_for(rows, numeric, separator)
    return body.read(lines, body.Columns(lines.name, header, text, numeric, separator, decimal))


def check_gene_count(lines: Lines, declared: int, found: int) -> None:
    if declared != found:
        cause = "It may be cut off. If you removed genes" if found < declared else "If you added genes"
        raise lines.error(f"declares {declared:,} genes but has {found:,}. {cause}, correct the count at its top.")
