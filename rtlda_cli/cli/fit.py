from typing import Annotated

import typer

from .flags import GENES, OUTPUT, flag
from .options import Input, RuleOptions, Text, gene_counts


def command(
    *,
    source: Input,
    k: Annotated[
        Text,
        flag(GENES, "N|all|auto", "Genes to use. Select's k by default.", "--k", "-k", parser=gene_counts),
    ] = None,
    rule: RuleOptions,
    output: Annotated[
        Text, flag(OUTPUT, "FILE", "Where to save the model. Standard output by default.", "-o", "--output")
    ] = None,
) -> None:
    """Save the steps so far and a fitted rule as one model.

    Example:
      rtlda preprocess --dataset colon | rtlda fit --k 100 -o model.json
    """
    from .. import api, progress
    from ..errors import count
    from ..io.model_file import save_model
    from ..io.output import check_paths
    from . import emit
    from .terminal import say

    check_paths([output], source.paths)
    if emit.to_terminal(output):
        raise typer.BadParameter("Say where to save the model, as in -o model.json.")
    data = source.read(*rule.columns)
    with progress.task("Fitting"):
        model = api.fit(data, k=k, **rule.settings)
        del data
        save_model(model, output or "-")
    method = model.classifier.method
    chosen = f", lambda {method.lam:g}, nu {method.nu:g}" if method.quadratic else ""
    say(*model.notes)
    emit.warn(model.warnings)
    say(f"fit: --rule {method.rule} on {count(len(model.genes), 'gene')}{chosen}.")
