"""A model for someone without rtlda: as a script in base R, or as a sheet with live formulas."""

from ...core.errors import RtldaError
from ...io.output import suffix, write_together
from ...io.source import PathLike
from ...prediction.model import Model
from .calculation import Calculation
from .script import script
from .sheet import workbook

WRITERS = {"r": script, "xlsx": workbook}


def export(model: Model, path: PathLike) -> None:
    """Write a linear model as the suffix of `path` says: .R or .xlsx."""
    if not isinstance(model, Model):
        raise RtldaError("The first argument must be a model, from fit() or load_model().")
    if suffix(path) not in WRITERS:
        raise RtldaError("Name the file score.R for a script, or score.xlsx for a sheet.")
    write_together({path: WRITERS[suffix(path)](Calculation.of(model))})
