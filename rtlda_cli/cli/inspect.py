import os

from .options import Input, Report


def command(source: Input, report: Report) -> None:
    """Say what was read from a table, a label file or a model.

    Example:
      rtlda inspect --dataset srbct
    """
    from ..io.source import opened
    from ..report import inspection
    from . import emit
    from .terminal import say

    emit.check_report(report, source.paths)
    # Only a real file can be opened twice.
    if source.files and len(source.files) == 1 and os.path.isfile(source.files[0]):
        with opened(source.files[0]) as file:
            is_model = file.is_json
        if is_model:
            from ..io.model_file import load_model

            return emit.report(inspection.of_model(load_model(source.files[0])), report)
    data = source.read(lenient=True)
    say(*data.notes)
    emit.report(inspection.of_dataset(data), report)
