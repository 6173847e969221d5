"""Bring the JSON of an older model up to the current version."""

import numpy as np

from ..core.saved import Saved, array, expect, texts
from ..findings.finding import WITHOUT_NAMES
from ..prediction.fingerprints import in_order
from ..prediction.profile import UNMEASURED, moderated
from ..rules.rda import factors

# How the warnings of versions 1 and 2 begin. Those of the first two kinds may name samples.
_OPENINGS = {"These samples are twins": "twins", "An outlier": "outlier", "The class is confounded": "confounded"}


def current(document: Saved) -> Saved:
    for migrate in [_from_version_1, _from_version_2][document["version"] - 1 :]:
        document = migrate(document)
    return document


def _from_version_2(document: Saved) -> Saved:
    """Version 2 held its warnings as text, and had one decision, in the rule's units, in place of stages."""
    old, reference = document["decision"], document["reference"]
    offsets, temperature = array(old["offsets"], -1), float(old["temperature"])
    expect(temperature > 0)
    middle = offsets
    if document["method"]["cutoff"] == "equal-error" and reference and reference["held_out"]:
        # What only centres the scores belongs to the calibration. The rest is what must survive a move.
        means = array(reference["held_out"]["means"], len(offsets), len(offsets))
        middle = -means.mean(axis=0)
        reference = reference | {"held_out": reference["held_out"] | {"means": means + middle}}
    stages = [{"stage": "calibration", "offsets": middle, "temperature": temperature}]
    evening = (offsets - middle) / temperature
    if clinical := document.get("clinical"):
        stages.append({"stage": "clinical", **clinical, "gene_weight": clinical["gene_weight"] * temperature})
    stages.append({"stage": "decision", "offsets": evening, "log_priors": old["log_priors"], "min_probability": 0})
    findings = [_finding(warning) for warning in texts(document["warnings"])]
    added = {"method": document["method"] | {"batch": None}, "profile": _profile(document)}
    return document | added | {"findings": findings, "stages": stages, "reference": reference}


def _profile(document: Saved) -> list[Saved]:
    """What the fingerprints and the reference hold of the training samples. No held-out distances were measured."""

    def view(genes: list[str], means: list, spread: list, is_spare: bool) -> Saved:
        spreads = moderated(array(spread, -1), array(means, -1, -1))
        return {
            "genes": genes,
            "means": means,
            "spread": spreads,
            "factors": [],
            "usual": UNMEASURED,
            "is_spare": is_spare,
        }

    prints, reference = document["fingerprints"], document["reference"]
    views = [view(prints["genes"], [prints["centre"]], prints["spread"], False)]
    if reference and not document["learned_steps"]:
        views.append(view(document["genes"], reference["means"], reference["spread"], True))
    return views


def _finding(warning: str) -> Saved:
    kind = next((kind for opening, kind in _OPENINGS.items() if warning.startswith(opening)), "table")
    if kind in WITHOUT_NAMES:
        return {"kind": kind, "samples": None, "message": None}
    return {"kind": kind, "samples": 0, "message": warning}


def _from_version_1(document: Saved) -> Saved:
    """Version 1 listed every rule's settings side by side, and kept visits apart from the steps."""
    method = dict(document["method"])
    method["settings"] = {name: method.pop(name) for name in ("ridge", "lam", "nu", "degree")}
    new: Saved = document | {"method": method, "learned_steps": [], "reference": None}
    if "correction" in document["rule"]:  # a linear rule's cutoff, which is now part of the decision
        offsets = np.add(document["decision"]["offsets"], document["rule"]["correction"])
        new["decision"] = document["decision"] | {"offsets": offsets}
    if layout := document["layout"]:
        genes = document["genes"]
        only_gene = genes[0] if len(genes) == 1 else None
        visits = {"step": "visits", **layout, "covariates": document["covariates"], "only_gene": only_gene}
        new["steps"] = [*document["steps"], visits]
        for key in ("centre", "fill"):
            new[key] = np.reshape(document[key], (len(genes), -1))
    return _without_samples(new)


def _without_samples(document: Saved) -> Saved:
    """Version 1 held the training samples' ids, and a quadratic rule held their residuals."""
    rule, prints = document["rule"], document["fingerprints"]
    sums = array(prints["sums"], -1, -1)
    if "residuals" in rule:
        if 2 * len(set(prints["genes"]) & set(document["genes"])) > len(prints["genes"]):
            sums = sums[:, :0]  # mostly of the rule's own genes, so they would place each sample among the factors
        codes = array(rule["codes"], -1).astype(int)
        expect(set(codes.tolist()) == set(range(len(document["classes"]))))
        rule = rule | factors(array(rule["residuals"], len(codes), -1), codes, document["method"]["settings"]["lam"])
    return document | {
        "rule": rule,
        "fingerprints": prints | {"sums": in_order(sums), "summed": np.ones(len(prints["centre"]))},
    }
