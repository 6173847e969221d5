"""The reports of `reproduce`: the figures that Hyodo (2009) printed, beside computed ones."""

from itertools import product

import numpy as np

from .. import api
from ..core.parallel import Workers
from ..io.bundled import load_dataset
from ..metrics import epmc
from ..rules.base import class_residuals
from ..validation.simulation import ESTIMATES, SETTINGS, simulate_settings
from .document import Document, Table, Text, columns_of
from .simulation import LEGEND

P_AND_C = {1: (100, 0.2), 2: (100, 0.5), 3: (200, 0.2), 4: (200, 0.5)}
SIZES, RHOS = [(10, 10), (15, 5), (5, 15)], [0.1, 0.4, 0.8]
# One line for each pair of sizes; on it, True value, Approx and Est for each rho.
PRINTED = {
    1: """
        0.221 0.207 0.240    0.210 0.225 0.252    0.179 0.323 0.381
        0.041 0.029 0.054    0.053 0.042 0.076    0.084 0.171 0.264
        0.634 0.644 0.678    0.561 0.611 0.619    0.437 0.582 0.561
    """,
    2: """
        0.090 0.075 0.098    0.079 0.069 0.117    0.017 0.087 0.153
        0.019 0.016 0.025    0.013 0.012 0.024    0.014 0.077 0.172
        0.364 0.372 0.404    0.327 0.383 0.411    0.192 0.435 0.461
    """,
    3: """
        0.130 0.124 0.174    0.127 0.112 0.181    0.149 0.240 0.354
        0.006 0.004 0.021    0.007 0.007 0.024    0.048 0.081 0.225
        0.673 0.696 0.678    0.610 0.645 0.621    0.516 0.616 0.571
    """,
    4: """
        0.033 0.027 0.055    0.019 0.021 0.045    0.035 0.101 0.246
        0.001 0.001 0.005    0.001 0.001 0.005    0.018 0.031 0.153
        0.366 0.351 0.395    0.311 0.359 0.381    0.265 0.432 0.461
    """,
}
# k: the printed EPMC and leave-one-out error of ALL, e(2|1), and then of AML, e(1|2).
TABLE_5 = {
    500: (0.008, 0.042, 0.008, 0.080),
    1000: (0.010, 0.040, 0.010, 0.040),
    2000: (0.011, 0.040, 0.011, 0.040),
    3000: (0.012, 0.040, 0.012, 0.040),
    3571: (0.012, 0.040, 0.012, 0.040),
}


def _misprint(table: int, n1: int, n2: int, rho: float) -> str:
    if table == 4 and n1 != n2:
        return f"printed as ({n2}, {n1})"
    return "does not reproduce" if (table, n1, rho) == (2, 10, 0.8) else ""


def simulated(table: int, repeats: int, seed: int, workers: Workers) -> Document:
    settings = [(*P_AND_C[table], *sizes, rho) for sizes, rho in product(SIZES, RHOS)]
    results = simulate_settings(settings, repeats, seed, workers)
    printed = np.array(PRINTED[table].split(), dtype=float).reshape(-1, 3).tolist()
    rows = []
    for row, figures in zip(results, printed):
        row |= dict(zip(("paper_true", "paper_approx", "paper_est"), figures))
        row["misprint"] = _misprint(table, row["n1"], row["n2"], row["rho"])
        shown = {name: f"{row[name]:g}" for name in SETTINGS[2:]}
        for name, paper in zip(ESTIMATES, [*figures, None]):
            shown[name] = f"{row[name]:.3f}" + ("" if paper is None else f" [{paper:.3f}]")
        rows.append(shown | {"misprint": row["misprint"]})
    legend = (
        f"{LEGEND.format(repeats=repeats)} The paper's figures are in square brackets. Its Est is mostly higher "
        "than eq. (2.4) gives, most of all at rho = 0.8."
    )
    title = "Hyodo's Table {}: p = {}, c = {}".format(table, *P_AND_C[table])
    data = {"table": table, "repeats": repeats, "seed": seed, "results": results}
    return Document(title, [Table.of("", columns_of(rows)), Text(legend)], data, columns_of(results))


def leukemia() -> Document:
    evaluation = api.evaluate(load_dataset("leukemia"), k=list(TABLE_5), loo=True, epmc="hyodo")
    study, data = evaluation.study, evaluation.to_dict()
    rows = []
    for result, entry, printed in zip(evaluation.results, data["results"], TABLE_5.values()):
        # Eq. (2.4) with neither correction in u: u = d'd / (p a1), and classes of one size.
        _, means, R = class_residuals(study.samples(study.rows, result.final.genes).values, study.codes)
        d, p, n = means[0] - means[1], R.shape[1], len(R) - 2
        a1 = (R**2).sum() / n / p
        u, v = d @ d / (p * a1), ((R @ d) ** 2).sum() / n / (p * a1**2)
        entry["uncorrected"] = float(epmc.normal_approximation(p, u, v, np.ones(2))[0])
        smoothed = epmc.smoothed(result.held.pooled_scores, result.held.pooled_codes).tolist()
        for c, (name, own) in enumerate(entry["by_class"].items()):
            own |= {"paper_epmc": printed[2 * c], "paper_error": printed[2 * c + 1], "smoothed": smoothed[c]}
            figures = {
                "paper_error": own["paper_error"],
                "error": own["error"],
                "paper_epmc": own["paper_epmc"],
            }
            estimates = {"uncorrected": entry["uncorrected"], "epmc": own["epmc"], "smoothed": smoothed[c]}
            rows.append({"k": entry["k"], "class": name, **figures, **estimates})
    headings = ["k", "Class", "Printed LOO", "LOO", "Printed EPMC", "Uncorrected", "Eq. (2.4)", "Smoothed"]
    table = Table.of("", dict(zip(headings, columns_of(rows).values())))
    reasons = [
        "The leave-one-out (LOO) errors reproduce: 2 of 47 is 0.043, which the paper prints as 0.042 and 0.040.",
        "The printed EPMCs do not. They are equal for both classes, which eq. (2.4) cannot give for 47 and 25 "
        "samples. Leaving both corrections out of its u gives the column Uncorrected, which matches them.",
        "All three are optimistic once genes are selected, since the formula takes them as fixed. Smoothed, from "
        "held-out scores, is the estimate that evaluate reports.",
    ]
    return Document("Hyodo's Table 5: leukemia", [table, *map(Text, reasons)], data, columns_of(rows))
