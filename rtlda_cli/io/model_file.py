"""Models as versioned JSON. docs/saved-files.md describes the format."""

from dataclasses import asdict, is_dataclass, replace
from typing import IO

import numpy as np
import orjson

from .. import __version__
from ..core import saved
from ..core.errors import RtldaError
from ..core.saved import Saved, array, expect, texts
from ..core.settings import values_of
from ..findings.finding import Record
from ..prediction.fingerprints import SUMS, Fingerprints
from ..prediction.gene_matching import Numbering, inferred_numbering
from ..prediction.model import Model
from ..prediction.profile import View
from ..rules import RULES, make_rule
from ..rules.base import Shape
from ..stages import FITTED
from ..stages.base import Chain
from ..stages.calibration import Calibration
from ..stages.cutoffs import cutoff_named
from ..stages.decision import Decision
from ..stages.reference import Reference
from ..steps.fold_changes import ClassMeans
from ..training.classifier import Classifier
from ..training.pipeline import Pipeline
from . import inputs, model_versions, saved_steps
from .output import replacing
from .source import PathLike, opened

FORMAT, VERSION = "rtlda-model", 3
DAMAGED = "is a damaged or cut-off model, or other JSON. Copy it again, or fit the model again."


def write(model: Model, stream: IO[bytes]) -> None:
    classifier, pipeline = model.classifier, model.classifier.pipeline
    document = {
        "format": FORMAT,
        "version": VERSION,
        "rtlda": __version__,
        "classes": model.classes,
        "class_sizes": model.class_sizes,
        "method": {
            "rule": pipeline.rule.name,
            "settings": values_of(pipeline.rule),
            "k": pipeline.k,
            "priors": pipeline.priors,
            "cutoff": pipeline.cutoff.name,
            "calibrate": pipeline.calibrate,
            "seed": pipeline.seed,
            "batch": pipeline.batch,
        },
        "findings": model.findings,
        "genes": model.genes,
        "gene_info": model.gene_info,
        "class_means": model.class_means,
        "numbering": model.numbering,
        "symbols": model.symbols,
        "steps": saved_steps.of_fitted(model.steps),
        "learned_steps": saved_steps.of_fitted(model.learned_steps),
        "fill": model.fill,
        "centre": classifier.centre,
        "rule": classifier.rule.saved(),
        "stages": [{"stage": stage.name, **stage.saved()} for stage in classifier.chain],
        "reference": classifier.reference,
        "fingerprints": model.fingerprints,
        "profile": model.profile,
        **({} if stream.seekable() else inputs.passed_on()),  # only the next stage of a pipe needs them
        "provenance": inputs.provenance() or model.provenance,
    }
    stream.write(saved.encode(document))
    stream.write(b"\n")


def save_model(model: Model, path: PathLike) -> None:
    with replacing(path) as stream:
        write(model, stream)


def load_model(path: PathLike) -> Model:
    with opened(path) as source:
        name, text = source.name, source.text().read() if source.is_json else ""
    if not text:
        raise RtldaError(f"{name} is not a model. Make one with: rtlda fit -o model.json")
    with saved.damage(name, DAMAGED):
        document = orjson.loads(text)
        expect(document["format"] == FORMAT)
        version, made_from = document["version"], texts(document.get("inputs", []))
        history = inputs.history_in(document)
    inputs.inherit(made_from, history)
    del text
    if version not in range(1, VERSION + 1):
        raise RtldaError(f"{name} is a version {version} model, and this rtlda reads up to {VERSION}. Upgrade rtlda.")
    with saved.damage(name, DAMAGED):
        return replace(_model(model_versions.current(document)), provenance=history)


def _model(document: Saved) -> Model:
    classes, genes = texts(document["classes"]), texts(document["genes"])
    steps, learned_steps = (saved_steps.fitted(document[key]) for key in ("steps", "learned_steps"))
    _expect_settings(document["steps"] + document["learned_steps"], saved_steps.of_fitted(steps + learned_steps))
    gene_shape = steps[-1].gene_shape if steps else ()
    intake = learned_steps[0].genes if learned_steps else genes
    gene_info = {name: texts(cells) for name, cells in document["gene_info"].items()}
    expect(len(classes) > 1 and genes and all(len(cells) == len(genes) for cells in gene_info.values()))

    pipeline = _pipeline(document["method"], len(classes))
    classifier = Classifier(
        pipeline,
        np.arange(len(genes)),
        array(document["centre"], len(genes), *gene_shape),
        pipeline.rule.load(document["rule"], Shape(len(classes), len(genes), steps)),
        _chain(document["stages"], len(classes), len(genes)),
        document["reference"] and Reference.load(document["reference"], len(classes), len(genes)),
    )
    fingerprints = _fingerprints(document["fingerprints"], int(np.prod(gene_shape)))
    if "numbering" in document:
        numbering = _numbering(document["numbering"])
    else:
        numbering = inferred_numbering(steps, fingerprints.genes)
    symbols = document.get("symbols", {})
    texts(list(symbols.values()))
    class_means = document.get("class_means")
    return Model(
        classes,
        array(document["class_sizes"], len(classes)).astype(int).tolist(),
        steps,
        learned_steps,
        genes,
        gene_info,
        array(document["fill"], len(intake), *gene_shape),
        classifier,
        fingerprints,
        [View.load(entry, len(classes), int(np.prod(gene_shape))) for entry in document["profile"]],
        [Record.load(entry) for entry in document["findings"]],
        numbering=numbering,
        symbols=symbols,
        class_means=ClassMeans.load(class_means, len(classes), len(genes)) if class_means else None,
    )


def _numbering(entry: Saved | None) -> Numbering | None:
    if entry is None:
        return None
    expect(entry["first"] in (None, 0, 1) and isinstance(entry["width"], int | None))
    return Numbering(entry["first"], entry["width"])


def _expect_settings(entries: list[Saved], loaded: list[Saved]) -> None:
    """A setting that a step's entry has lost would otherwise take its default, and change the calls in silence."""
    for entry, step in zip(entries, loaded):
        for name, part in step.items():
            settings = asdict(part) if is_dataclass(part) and not isinstance(part, type) else part
            expect(not isinstance(settings, dict) or settings.keys() <= entry[name].keys())


def _pipeline(method: Saved, classes: int) -> Pipeline:
    saved.registered(RULES, method["rule"], "rule")
    rule = make_rule(method["rule"], method["settings"]).with_cutoff(method["cutoff"])
    priors = method["priors"] if isinstance(method["priors"], str) else tuple(array(method["priors"], classes).tolist())
    pipeline = Pipeline(
        rule, method["k"], (), priors, cutoff_named(method["cutoff"]), method["calibrate"], method["seed"]
    )
    pipeline.check(classes)
    return replace(pipeline, batch=method["batch"] and texts([method["batch"]])[0])


def _chain(entries: list[Saved], classes: int, genes: int) -> Chain:
    chain = tuple(saved.registered(FITTED, entry["stage"], "stage").load(entry, classes, genes) for entry in entries)
    expect(isinstance(chain[0], Calibration) and isinstance(chain[-1], Decision))
    return chain


def _fingerprints(entry: Saved, values_per_gene: int) -> Fingerprints:
    genes = texts(entry["genes"])
    centre, spread = (array(entry[name], len(genes) * values_per_gene) for name in ("centre", "spread"))
    sums = array(entry["sums"], -1, -1)
    expect(genes and spread.min() > 0 and sums.shape[1] in (0, SUMS))
    summed = array(entry["summed"], len(centre))
    return Fingerprints(genes, centre, spread, sums, summed)
