from typing import Annotated

from .flags import GENES, OUTPUT, flag
from .options import Input, Output, Subject, Text, Time, gene_counts

TOP_GENES = 10  # how many a terminal is shown


def command(
    *,
    source: Input,
    k: Annotated[str, flag(GENES, "N|all", "How many genes to keep.", "--k", "-k", parser=gene_counts)],
    ranking: Annotated[
        Text, flag(OUTPUT, "FILE", "Also write the chosen genes with their ratios and fold changes.")
    ] = None,
    subject: Subject = None,
    time: Time = None,
    output: Output = None,
) -> None:
    """Keep the k genes with the largest BW ratio.

    That is the between-class over the within-class sum of squares. The other
    genes travel along as comments, so that evaluate can choose again in
    every fold.

    Example:
      rtlda select --dataset srbct --k 50 --ranking genes.tsv | rtlda evaluate
    """
    from .. import api
    from ..core import progress
    from ..io.output import is_standard_output
    from ..report import genes
    from ..report.document import Document
    from ..steps import select
    from ..steps.fold_changes import ClassMeans, legend
    from . import emit
    from .terminal import say

    emit.check_table(output, source.paths, [ranking])
    data = source.read(subject, time)
    with progress.task("Ranking genes"):
        data = api.select(data, k=k, subject=subject, time=time)
    say(*data.notes)
    if not data.selection and not ranking:
        say("select: the genes will be chosen in every fold.")
        return emit.table(data, output)
    if data.selection:
        say(f"select: kept {len(data.shown):,} of {len(data.genes):,} genes.")
    if not ranking and not emit.to_terminal(output):
        return emit.table(data, output)
    columns, scale = select.ranking(data), ClassMeans.of(data, data.shown[:1]).scale
    if ranking:
        say(f"select: {legend(scale, data.classes)}")
    if ranking and is_standard_output(ranking) and not output:  # the ranking takes the table's place
        return emit.files(emit.columns_file(ranking, columns))
    emit.table(data, output, emit.columns_file(ranking, columns) if ranking else {})
    if emit.to_terminal(output):
        top = {name: cells[:TOP_GENES] for name, cells in columns.items()}
        emit.report(Document("Top genes", genes.blocks("", top, data.classes, scale), None, {}), emit.Report())
