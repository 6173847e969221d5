"""Models as versioned JSON. docs/saved-files.md describes the format."""

from dataclasses import asdict
from typing import IO, Any

import numpy as np
import orjson

from .. import __version__
from ..errors import RtldaError
from ..evaluation.training import Classifier, Decision
from ..guards import FINGERPRINT, Fingerprints
from ..method import Method
from ..model import Model
from ..rules.base import Rule
from ..rules.rda import Quadratic, quadratic
from ..rules.rtlda import Linear
from ..steps.covariates import terms
from ..steps.visits import Layout
from . import schema
from .output import replacing
from .schema import array, expect, texts
from .source import PathLike, opened

FORMAT, VERSION = "rtlda-model", 1


def write(model: Model, stream: IO[bytes]) -> None:
    classifier, rule = model.classifier, model.classifier.rule
    fields = ("coefficients", "residuals", "codes") if isinstance(rule, Quadratic) else Linear.__dataclass_fields__
    document = {
        "format": FORMAT,
        "version": VERSION,
        "rtlda": __version__,
        "classes": model.classes,
        "class_sizes": model.class_sizes,
        "method": asdict(classifier.method),
        "warnings": model.warnings,
        "layout": model.layout,
        "covariates": model.covariates,
        "genes": model.genes,
        "gene_info": model.gene_info,
        "steps": model.steps,
        "fill": model.fill,
        "levels": model.levels,
        "centre": classifier.centre,
        "decision": classifier.decision,
        "rule": {name: getattr(rule, name) for name in fields},
        "fingerprints": model.fingerprints,
    }
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    stream.write(orjson.dumps(document, default=np.ascontiguousarray, option=options))


def save_model(model: Model, path: PathLike) -> None:
    with replacing(path) as stream:
        write(model, stream)


def load_model(path: PathLike) -> Model:
    with opened(path) as source:
        name, text = source.name, source.stream.read() if source.is_json else b""
    if not text:
        raise RtldaError(f"{name} is not a model. Make one with: rtlda fit -o model.json")
    damaged = f"{name} is a damaged or cut-off model, or other JSON. Copy it again, or fit the model again."
    with schema.damage(damaged):
        document = orjson.loads(text)
        expect(document["format"] == FORMAT)
        version = document["version"]
    del text
    if version != VERSION:
        raise RtldaError(f"{name} is a version {version} model, and this rtlda reads version {VERSION}. Upgrade rtlda.")
    with schema.damage(damaged):
        return _model(document)


def _model(document: dict[str, Any]) -> Model:
    classes, genes = texts(document["classes"]), texts(document["genes"])
    K, settings = len(classes), document["method"]
    priors = settings["priors"]
    method = Method(**{**settings, "priors": priors if isinstance(priors, str) else tuple(array(priors, K).tolist())})
    method.check(K)
    layout = None
    if method.rule == "growth":
        saved = document["layout"]
        layout = Layout(saved["subject"], saved["time"], tuple(array(saved["times"], -1).tolist()))
        texts([layout.subject or "", layout.time or ""])
        expect(isinstance(method.degree, int) and method.degree < len(set(layout.times)) == len(layout.times))
    width = len(layout.times) if layout else 1
    p = len(genes) * width
    covariates = {name: levels and texts(levels) for name, levels in document["covariates"].items()}
    saved = document["decision"]
    decision = Decision(array(saved["offsets"], K), array(saved["log_priors"], K), float(saved["temperature"]))
    gene_info = {name: texts(cells) for name, cells in document["gene_info"].items()}
    expect(K > 1 and p and decision.temperature > 0 and all(len(cells) == len(genes) for cells in gene_info.values()))
    rule = _rule(document["rule"], method, K, len(terms(covariates)), p)
    saved = document["fingerprints"]
    samples, watched = texts(saved["samples"]), texts(saved["genes"])
    centre, spread = (array(saved[name], len(watched) * width) for name in ("centre", "spread"))
    sums = array(saved["sums"], len(samples), -1)
    expect(watched and spread.min() > 0 and sums.shape[1] in (0, FINGERPRINT))
    return Model(
        classes,
        array(document["class_sizes"], K).astype(int).tolist(),
        schema.steps(document["steps"]),
        genes,
        gene_info,
        array(document["fill"], p),
        array(document["levels"], 2, 2).tolist(),
        Classifier(method, np.arange(len(genes)), array(document["centre"], p), rule, decision),
        layout,
        covariates,
        Fingerprints(samples, watched, centre, spread, sums, array(saved["levels"], 2, 2).tolist()),
        texts(document["warnings"]),
    )


def _rule(saved: dict[str, Any], method: Method, K: int, terms: int, p: int) -> Rule:
    if not method.quadratic:
        ridge = None if saved["ridge"] is None else float(saved["ridge"])
        return Linear(array(saved["weights"], K, p), array(saved["intercept"], K), array(saved["correction"], K), ridge)
    codes = array(saved["codes"], -1).astype(int)
    expect(set(codes.tolist()) == set(range(K)) and not method.tuned)
    return quadratic(
        array(saved["coefficients"], K, terms, p), array(saved["residuals"], len(codes), p), codes, method, p
    )
