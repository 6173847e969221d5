"""Classification rules, one in each file. CONTRIBUTING.md shows how to add one.

The symbols of all these files: N samples in K classes of sizes N_c, p genes, and n = N - K. R (N x p) holds the
residuals from the class means, and S = R'R/n.
"""

from collections.abc import Sequence
from typing import Any

from ..core.errors import RtldaError
from ..core.settings import check_choice, declared, flag_name, registry
from ..core.spelling import flag
from .base import Rule

_ALL = [
    "rtlda.Rtlda",
    "rda.Rda",
    "growth.Growth",
    "blend.Blend",
    "panel.Panel",
    "portable.Portable",
    "signature.Signature",
]
RULES: dict[str, type[Rule]] = registry(__name__, _ALL)


def owners() -> dict[str, list[type[Rule]]]:
    """For the keyword of each setting, the rules that have it."""
    found: dict[str, list[type[Rule]]] = {}
    for rule in RULES.values():
        for keyword in declared(rule):
            found.setdefault(keyword, []).append(rule)
    return found


def make_rule(name: str, settings: dict[str, Any]) -> Rule:
    return make_rules([name], settings)[0]


def make_rules(names: Sequence[str], settings: dict[str, Any]) -> list[Rule]:
    """Each rule gets those of the settings that it has. One of None is left out, and may belong to any rule."""
    for name in names or [""]:
        check_choice("--rule", name, tuple(RULES))
    kinds = [RULES[name] for name in dict.fromkeys(names)]
    given = {keyword: value for keyword, value in settings.items() if value not in (None, (), [])}
    for keyword in given:
        if not any(keyword in declared(kind) for kind in kinds):
            first, *others = owners()[keyword]
            rules = " or ".join([flag("--rule", first.name), *(rule.name for rule in others)])
            raise RtldaError(f"{flag(flag_name(first, keyword))} belongs to {rules}, not {' or '.join(names)}.")
    return [kind(**{keyword: given[keyword] for keyword in given if keyword in declared(kind)}) for kind in kinds]
