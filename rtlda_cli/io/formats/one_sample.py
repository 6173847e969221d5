"""Files of one sample, which do not name it: HTSeq, STAR, salmon, kallisto, RSEM, and any ids with one value."""

from dataclasses import replace

import numpy as np

from ...core import names
from ...core.spelling import flag
from ...data.arrays import Array
from ...data.dataset import MAX_GENES, Dataset
from .. import body, numbers
from ..layout import ids, measures, totals
from ..lines import Lines
from ..options import Options
from .measured import describes_samples, numeric_columns
from .top import HEAD_STEP, Top

UNNAMED = "\0"  # the sample's id until its file gives it one; no file holds this character
MAX_COLUMNS = 30  # more than any counter writes
STRANDS = ["stranded_first", "stranded_second"]  # GDC's names for STAR's last two columns
STRANDED = 0.8  # share of the reads on one strand; an unstranded library has half, and a stranded one over 0.9
MIN_READS = 1000  # fewer say little about the library
_STAR = ["gene", "unstranded", *STRANDS]


def read(lines: Lines, top: Top, options: Options) -> Dataset | None:
    """None, with no line taken, if the file is not of this kind."""
    if options.samples_in == "rows" or len(top.first) > MAX_COLUMNS or describes_samples(top, options):
        return None
    while not top.first[-1] and not any(row[len(top.first) - 1] for row in top.rows):  # a separator ends each line
        top = replace(top, first=top.first[:-1])
    numeric = numeric_columns(top)
    supplied = _supplied_header(top, numeric)
    header = supplied or top.first
    found = {header[j]: {UNNAMED: j} for j in numeric if not _describes_genes(header[j])}
    if not _are_measures(list(found), options.measure) or len(set(header)) < len(header):
        return None
    choice = measures.choose(found, options.measure, lines.name)
    lines.take(0 if supplied else 1)

    wanted = [choice.measure]
    if {choice.measure, *STRANDS} <= found.keys() & set(_STAR):
        wanted = _STAR[1:]
    wanted = sorted(wanted, key=header.index)
    notes = [j for j, name in enumerate(header) if j and j not in numeric and not measures.is_measure(name)]
    decimal = options.decimal_for(top.rows[:HEAD_STEP], numeric, top.separator)
    columns = body.Columns(lines.name, header, [0, *notes], list(map(header.index, wanted)), top.separator, decimal)
    (genes, *texts), values = _read_narrow(lines, columns)
    by_measure = dict(zip(wanted, values.T))
    info = {header[j]: cells for j, cells in zip(notes, texts)}
    data = Dataset(np.array([by_measure[choice.measure]]), [UNNAMED], genes, gene_info=info)
    data = choice.recorded(data)
    if len(wanted) == 1:
        return data
    return data.noting(*_strand_notes(genes, by_measure, choice.measure))


def _supplied_header(top: Top, numeric: list[int]) -> list[str] | None:
    """Names for the columns, if the first row already holds a gene."""
    first, last = top.first[0], top.first[-1]
    if not first or not (numbers.is_number(last) or numbers.is_missing(last)):
        return None
    if len(top.first) == len(_STAR) and first == "N_unmapped":
        return _STAR
    genes = [first, *(row[0] for row in top.rows)]
    are_values = any(numbers.is_number(cell) and not cell.isdecimal() for cell in genes)
    if numeric != [len(top.first) - 1] or are_values or ids.is_heading(first):
        return None
    return ["gene", *(f"column {j + 1}" for j in range(1, numeric[0])), measures.BARE]


def _describes_genes(name: str) -> bool:
    return names.has_role(name, *names.GENE_FIELDS) or names.plain(name).endswith("length")


def _are_measures(headings: list[str], wanted: str | None) -> bool:
    """Whether the columns of numbers are named for what they hold, and not for samples."""
    known = measures.among(headings)
    has_amount = any(map(measures.is_amount, known))
    return has_amount and (len(known) > len(headings) / 2 or names.find(wanted or "", known) is not None)


def _read_narrow(lines: Lines, columns: body.Columns) -> tuple[list[list[str]], Array]:
    """As `body.read`, but a column at a time, which is several times quicker for hundreds of narrow files."""
    taken = lines.take(MAX_GENES + 1)
    rows = [text for _, text in taken]
    separator, width, decimal = columns.separator, len(columns.names), columns.decimal
    whole = separator.join(rows)
    is_plain = {row.count(separator) for row in rows} == {width - 1} and '"' not in whole
    is_plain = is_plain and len(rows) <= MAX_GENES and not lines.stored
    if is_plain and decimal and decimal.mark != separator:
        cells = whole.split(separator)
        numeric = [cell for j in columns.numeric for cell in cells[j::width]]
        may_be_thousands = decimal.assumed and "." in "".join(numeric)
        if not may_be_thousands and (values := numbers.bulk(numeric, separator, decimal, len(numeric))) is not None:
            return [list(map(str.strip, cells[j::width])) for j in columns.text], values.reshape(-1, len(rows)).T
    lines.put_back(taken)
    return body.read(lines, columns)


def _strand_notes(genes: list[str], counts: dict[str, Array], chosen: str) -> list[str]:
    """Say so if STAR's counts show that another of its columns suits the library."""
    tallies = list(totals.named_tallies(genes))
    first, second = (np.nansum(np.delete(counts[name], tallies)) for name in STRANDS)
    if first + second < MIN_READS:
        return []
    if max(first, second) < STRANDED * (first + second):
        library, suited = "an unstranded", "unstranded"
    else:
        library, suited = "a stranded", STRANDS[0] if first > second else STRANDS[1]
    if suited == chosen:
        return []
    return [f"The counts are those of {library} library, which {flag('--measure', suited)} suits better."]
