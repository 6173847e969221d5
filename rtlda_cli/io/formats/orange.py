"""Orange's .tab: rows of names, types and roles, and then one sample in each row."""

from dataclasses import replace

from ...core import names
from ...data.dataset import Dataset, SetAside
from .. import body
from ..layout import arrange
from ..layout.grid import declared
from ..lines import Lines
from ..options import Options

_NUMERIC = ("continuous", "c", "numeric", "")
_STRING = ("string", "s", "text")
_TYPES = {*_NUMERIC, *_STRING, "discrete", "d", "time", "t"}  # or else a list of the values, with spaces between
_ROLES = {"class", "c", "meta", "m", "ignore", "i", "weight", "w"}  # or else key=value
_LINE_START = 2000  # characters of a line that show what kind of line it is


def _separator(line: str) -> str:
    return "\t" if "\t" in line else ","


def _early_cells(line: str) -> list[str]:
    cells = body.split(line[:_LINE_START], _separator(line))
    return cells[:-1] if len(line) > _LINE_START else cells


def _are_roles(line: str) -> bool:
    cells = _early_cells(line)
    return all("=" in cell or _ROLES.issuperset(cell.split()) for cell in cells)


def matches(head: list[str]) -> bool:
    if len(head) < 3:
        return False
    types = _early_cells(head[1])
    if not all(kind in _TYPES or " " in kind for kind in types):
        return False
    # A row of c and d alone may be the classes of a plain table. A blank row of roles never gets here.
    return "continuous" in types or ("c" in types and _are_roles(head[2]))


def read(lines: Lines, options: Options) -> Dataset:
    top = lines.peek(3)
    separator = _separator(top[0])
    header, *rows = (body.split(text, separator) for _, text in lines.take(3 if _are_roles(top[2]) else 2))
    types, flags = ([*row, *[""] * len(header)][: len(header)] for row in [*rows, []][:2])
    roles = [set(cell.split()) for cell in flags]
    ignored = [j for j, role in enumerate(roles) if role & {"ignore", "i", "weight", "w"}]
    classes = [j for j, role in enumerate(roles) if role & {"class", "c"}]
    numeric = [j for j, name in enumerate(header) if types[j] in _NUMERIC and not roles[j] & _ROLES and name]
    text = sorted(set(range(len(header))).difference(numeric, ignored))
    decimal = options.decimal_for([], [], separator)
    texts, values = body.read(lines, body.Columns(lines.name, header, text, numeric, separator, decimal))

    cells = dict(zip(text, texts))
    fields = [(header[j], cells[j]) for j in text]
    if len(classes) == 1 and not any(names.has_role(name, "class") for name, _ in fields):
        fields.append(("class", cells[classes[0]]))
    # Ids are strings, wherever they stand.
    ids = [i for i, j in enumerate(text) if types[j] in _STRING and len(set(cells[j])) == len(values)][:1]
    grid = declared(lines.name, [fields.pop(i) for i in ids], [header[j] for j in numeric], values, fields)
    data = arrange.to_dataset(grid, replace(options, samples_in=options.samples_in or ("rows" if classes else None)))
    aside = [SetAside(header[j], f"marked {flags[j]!r} in the row of roles") for j in ignored]
    return replace(data, set_aside=[*data.set_aside, *aside])
