"""Classify samples from gene-expression data, with error estimates that hold. See docs/python.md."""

from importlib import import_module

__version__ = "0.3.0"

TYPE_CHECKING = False  # importing typing would lengthen the moment in which Ctrl-C gives a traceback
if TYPE_CHECKING:
    from typing import Any

    from .api import adapt, check, evaluate, fit, predict, preprocess, select, validate
    from .core.errors import RtldaError
    from .data.dataset import Dataset
    from .io.bundled import load_dataset
    from .io.export import write
    from .io.model_file import load_model, save_model
    from .io.reader import read
    from .report.export import export
    from .validation.planning import plan
    from .validation.simulation import simulate

__all__ = [
    "Dataset",
    "RtldaError",
    "adapt",
    "check",
    "evaluate",
    "export",
    "fit",
    "load_dataset",
    "load_model",
    "plan",
    "predict",
    "preprocess",
    "read",
    "save_model",
    "select",
    "simulate",
    "validate",
    "write",
]

_MODULES = {
    "Dataset": "data.dataset",
    "RtldaError": "core.errors",
    "export": "report.export",
    "plan": "validation.planning",
    "simulate": "validation.simulation",
    "load_dataset": "io.bundled",
    "write": "io.export",
    "load_model": "io.model_file",
    "save_model": "io.model_file",
    "read": "io.reader",
}


def __getattr__(name: str) -> "Any":
    # Loaded on first use: every stage of a pipe pays for what this file imports.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES.get(name, 'api')}", __name__), name)
