from typing import Annotated

from .flags import OUTPUT, flag
from .options import Input, ModelFile, Text


def command(
    *,
    model: ModelFile,
    source: Input,
    output: Annotated[
        Text, flag(OUTPUT, "FILE", "Where to save the new model. Standard output by default.", "-o", "--output")
    ] = None,
) -> None:
    """Make a model for one laboratory, from its reference samples.

    Give a few raw samples of known class, perhaps controls only, or a cohort
    without labels. The new model then calls one patient at a time.

    Example:
      rtlda adapt model.json references.csv --labels sheet.csv -o site.json
    """
    from .. import api
    from ..io.model_file import load_model, save_model
    from . import emit
    from .terminal import say

    emit.check_model(output, [model, *source.paths])
    fitted = load_model(model)
    adapted = api.adapt(fitted, source.read(expect_genes=fitted.expected_genes))
    save_model(adapted, output or "-")
    say(*adapted.notes)
