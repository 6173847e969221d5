"""What a referee needs to repeat a result: each command's settings, inputs and versions."""

from typing import Any

from .document import Block, Table

# Settings that change a result and leave no other trace in it, as a methods paragraph says them.
CHOICES = {
    "shared_with": "Only genes that a second table also had were used; none of its values or labels were.",
    "measure": "The values were those of the measure {}.",
    "merge": "Classes were merged or renamed ({}).",
    "label_pattern": "The classes were taken from the samples' names, by the pattern {}.",
    "group_pattern": "Patients were identified by the pattern {}.",
    "annotations": "The columns {} were not treated as genes.",
    "impute_missing": "Genes that the samples lacked were filled with their training medians.",
    "any_scale": "Samples that were unlike the training samples were classified all the same.",
}


def _text(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def sentences(history: list[dict[str, Any]]) -> list[str]:
    given = [(name, value) for stage in history for name, value in stage["settings"].items() if value]
    found = [CHOICES[name].format(_text(value)) for name, value in given if name in CHOICES]
    if any(stage["settings"].get("batch") == "none" or stage["settings"].get("group") == "none" for stage in history):
        found.append("We chose not to allow for batches or patients that the software could have detected.")
    return list(dict.fromkeys(found))


def blocks(history: list[dict[str, Any]]) -> list[Block]:
    rows = []
    for stage in history:
        settings = (
            f"{name} {_text(value)}"
            for name, value in stage["settings"].items()
            if value is not False or name == "calibrate"
        )
        unnamed = [digest for digest in stage["inputs"] if digest not in str(stage["settings"])]
        versions = ", ".join(f"{name} {version}" for name, version in stage["versions"].items())
        rows.append([stage["command"], "; ".join([*(f"input {digest}" for digest in unnamed), *settings]), versions])
    return [Table("How to repeat this", ["Command", "Inputs and settings", "Versions"], rows)] if rows else []
