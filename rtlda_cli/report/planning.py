"""The report of `plan`."""

import math
from typing import Any

from ..validation.planning import WHO
from .document import Document, Table, Text, columns_of

LEGEND = (
    "Power is the chance that the lower 95% bound clears its mark, which takes so many right calls. It does not fall "
    "below what was asked at any larger size. Each patient counts once, and the boundary must be fixed beforehand."
)


def document(plan: dict[str, Any]) -> Document:
    rows = plan["rates"]
    answer = "The validation needs " + " and ".join(f"{plan[who]:,} {who}" for who in WHO.values() if plan[who]) + "."
    if prevalence := plan["prevalence"]:
        answer += f" At a prevalence of {prevalence:g}, expect to enrol {plan['patients']:,} patients to find them."
    if len(rows) > 1:
        answer += f" The chance that both rates clear their marks is {math.prod(row['power'] for row in rows):.2f}."
    table = Table.of("", {name.replace("_", " ").capitalize(): cells for name, cells in columns_of(rows).items()})
    totals = {name: [plan[name]] for name in (*WHO.values(), "patients")}
    return Document("The size of a validation", [Text(answer), table, Text(LEGEND)], plan, totals)
