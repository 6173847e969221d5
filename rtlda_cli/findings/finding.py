"""What was found about the samples, and what a model may remember of it."""

from dataclasses import dataclass
from typing import Literal, get_args

from ..core.saved import Saved, expect, texts
from ..core.spelling import flag

Kind = Literal["outlier", "mislabelled", "twins", "groups", "confounded", "sex", "table"]

# What a model says in place of a message that names samples.
WITHOUT_NAMES: dict[Kind, str] = {
    "outlier": "An outlier may distort the rule.",
    "twins": "Some training samples are twins, with nearly identical values.",
}


@dataclass(frozen=True)
class Finding:
    """`message` has the evidence and the cure. It names no sample but those in `samples`.

    `column` is the annotation that it is about, if any.
    """

    kind: Kind
    samples: list[str]
    message: str
    column: str | None = None

    def recorded(self) -> "Record":
        return Record(self.kind, len(self.samples), None if self.samples else self.message)


@dataclass(frozen=True)
class Record:
    """A finding in a model: its kind, and how many samples it was about. Only one about none keeps its `message`."""

    kind: Kind
    samples: int | None  # unknown in a model from an earlier release
    message: str | None = None

    @property
    def warning(self) -> str:
        return self.message or WITHOUT_NAMES[self.kind]

    @classmethod
    def load(cls, saved: Saved) -> "Record":
        record = cls(saved["kind"], saved["samples"], saved["message"])
        expect(record.kind in get_args(Kind) and isinstance(record.samples, int | None) and texts([record.warning]))
        return record


def drop(sample: str) -> str:
    return flag("--drop-sample", sample, quoted=True)
