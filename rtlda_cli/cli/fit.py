from typing import Annotated

from .flags import GENES, OUTPUT, flag
from .options import Input, Positive, Text, gene_counts
from .rule_options import RuleOptions, RuleSettings, named_columns


def command(
    *,
    source: Input,
    k: Annotated[
        Text,
        flag(GENES, "N|all|auto", "Genes to use. Select's k by default.", "--k", "-k", parser=gene_counts),
    ] = None,
    rule: RuleOptions,
    settings: RuleSettings,
    positive: Positive = None,
    output: Annotated[
        Text, flag(OUTPUT, "FILE", "Where to save the model. Standard output by default.", "-o", "--output")
    ] = None,
) -> None:
    """Save the steps so far and a fitted rule as one model.

    Example:
      rtlda preprocess --dataset colon | rtlda fit --k 100 -o model.json
    """
    from .. import api
    from ..core import progress
    from ..core.errors import count, listing
    from ..core.settings import declared, public_name
    from ..io.model_file import save_model
    from . import emit
    from .terminal import say

    emit.check_model(output, [*source.paths, settings.signature])
    data = source.read(*named_columns(rule, settings))
    with progress.task("Fitting"):
        model = api.fit(data, k=k, positive=positive, **rule._asdict(), **settings._asdict())
        del data
        save_model(model, output or "-")
    fitted = model.classifier.pipeline.rule
    tunable = [keyword for keyword, setting in declared(fitted).items() if setting.grid]
    chosen = "".join(f", {public_name(fitted, keyword)} {getattr(fitted, keyword):g}" for keyword in tunable)
    say(*model.notes)
    emit.warn(model.warnings)
    say(f"fit: --rule {fitted.name} on {count(len(model.genes), 'gene')}{chosen}.")
    needed = len(model.raw_genes)
    reason = ", since its steps use them all" if needed > len(model.genes) else ""
    say(f"New samples need {count(needed, 'gene')}{reason}.")
    if model.clinical_columns:
        say(f"Their sheet needs {listing(model.clinical_columns, 20)}.")
