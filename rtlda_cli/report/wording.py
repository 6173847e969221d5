"""Phrases that the reports on a rule's errors share."""

from ..errors import count, listing

NAMED_WHEN_LEFT_OUT = 20  # for each reason, in prose; JSON, TSV and CSV name them all
USES = {"none": "as it is", "cohort": "adjusted"}  # of a model


def bounds_text(bounds: list[float] | None) -> str:
    return "{:.3f} to {:.3f}".format(*bounds) if bounds else ""


def left_out_sentences(reasons: dict[str, str], most: int) -> list[str]:
    """One sentence for each reason, which names at most so many samples."""
    by_reason: dict[str, list[str]] = {}
    for sample, reason in reasons.items():
        by_reason.setdefault(reason, []).append(sample)
    return [
        f"{count(len(samples), 'sample')} left out ({reason}): {listing(samples, most)}."
        for reason, samples in by_reason.items()
    ]
