"""Bring the JSON of an older model up to the current version."""

import numpy as np

from ..saved import Saved


def from_version_1(document: Saved) -> Saved:
    """Version 1 listed every rule's settings side by side, and kept visits apart from the steps."""
    method = dict(document["method"])
    method["settings"] = {name: method.pop(name) for name in ("ridge", "lam", "nu", "degree")}
    new = document | {"method": method, "learned_steps": []}
    if layout := document["layout"]:
        genes = document["genes"]
        only_gene = genes[0] if len(genes) == 1 else None
        visits = {"step": "visits", **layout, "covariates": document["covariates"], "only_gene": only_gene}
        new["steps"] = [*document["steps"], visits]
        for key in ("centre", "fill"):
            new[key] = np.reshape(document[key], (len(genes), -1))
    return new
