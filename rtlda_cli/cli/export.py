from typing import Annotated

from .flags import OUTPUT, flag
from .options import ModelFile


def command(
    *,
    model: ModelFile,
    output: Annotated[str, flag(OUTPUT, "FILE", "score.R for a script, or score.xlsx for a sheet.", "-o", "--output")],
) -> None:
    """Write a linear model as an R script or a spreadsheet.

    Example:
      rtlda export model.json -o score.R && Rscript score.R new.csv
    """
    from ..io.model_file import load_model
    from ..io.output import check_paths
    from ..report.export import export

    check_paths([output], [model])
    export(load_model(model), output)
