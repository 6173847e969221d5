from .options import Report


def command(report: Report) -> None:
    """List the bundled data, which any command reads with --dataset NAME.

    Example:
      rtlda datasets
    """
    from ..report.inspection import of_bundled
    from . import emit

    emit.check_report(report)
    emit.report(of_bundled(), report)
