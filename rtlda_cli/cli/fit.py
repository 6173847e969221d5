from typing import Annotated

import typer

from .options import Input, RuleOptions, Text, flag, gene_counts


def command(
    *,
    k: Annotated[
        Text,
        typer.Option(
            "--k", "-k", metavar="N|all|auto", parser=gene_counts, help="Genes to use. Select's k by default."
        ),
    ] = None,
    rule: RuleOptions,
    output: Annotated[
        Text, flag("FILE", "Where to save the model. Standard output by default.", "-o", "--output")
    ] = None,
    source: Input,
) -> None:
    """Save the steps so far and a fitted rule as one model.

    \b
    Example:
      rtlda preprocess --dataset colon | rtlda select --k 100 | rtlda fit -o model.json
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
    say(*model.notes, *(f"Warning: {warning}" for warning in model.warnings))
    say(f"fit: --rule {method.rule} on {count(len(model.genes), 'gene')}{chosen}.")
