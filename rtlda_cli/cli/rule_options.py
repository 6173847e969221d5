"""The flags that `evaluate` and `fit` share. Those of single rules and stages come from their registries."""

from typing import Annotated, Any, NamedTuple

import typer

from ..core.settings import declared
from ..rules import RULES, owners
from ..stages import stage_settings
from ..stages.cutoffs import CutoffName
from .flags import DECISION, FOLDS, RULE, VISITS, flag, group_of, setting_flag
from .options import MinProbability, Seed, Subject, Text

_RULE_HELP = "; ".join(f"{name}: {rule.title}" for name, rule in RULES.items()) + ". evaluate takes several, as in A,B."


def _rule_names(text: str) -> str:
    """Check --rule before any data is read."""
    for name in text.replace(" ", "").split(","):
        if name not in RULES:
            raise typer.BadParameter(f"{name!r} is not one of {', '.join(RULES)}.")
    return text


class RuleOptions(NamedTuple):
    rule: Annotated[str, flag(RULE, "NAME", _RULE_HELP, parser=_rule_names)] = "rtlda"
    subject: Subject = None
    priors: Annotated[str, flag(DECISION, "WHICH", "equal, sample, or as in ALL=0.9,AML=0.1.")] = "equal"
    cutoff: Annotated[
        CutoffName | None,
        flag(DECISION, "WHICH", "Where to draw the boundary: corrected (the default), priors, balanced, equal-error."),
    ] = None
    calibrate: Annotated[bool, flag(DECISION, "", "Calibrate scores before priors act on them.")] = True
    min_probability: MinProbability = None
    group: Annotated[
        Text, flag(FOLDS, "COLUMN", "Keep these samples in one fold. A patient id by default; or none.")
    ] = None
    group_pattern: Annotated[
        Text, flag(FOLDS, "REGEX", "The patient is what this, or its first group, matches in --group or the ids.")
    ] = None
    batch: Annotated[
        Text,
        flag(
            FOLDS,
            "COLUMN",
            "The batch or cohort. file is each input file; none ignores one that is found.",
        ),
    ] = None
    seed: Seed = 0


def _rule_flags() -> dict[str, Any]:
    flags = {}
    for keyword, rules in owners().items():
        heading = VISITS if declared(rules[0])[keyword].column else RULE
        flags[keyword] = setting_flag(heading, rules[0], keyword, ", ".join(rule.name for rule in rules) + ": ")
    for keyword, stage in stage_settings().items():
        flags[keyword] = setting_flag(RULE if declared(stage)[keyword].column else DECISION, stage, keyword)
    return flags


RuleSettings: Any = group_of("RuleSettings", _rule_flags())


def named_columns(options: RuleOptions, settings: Any) -> list[str | None]:
    """The sample annotations that these flags name."""
    columns = [options.subject, options.group, options.batch]
    for keyword, value in settings._asdict().items():
        if declared(stage_settings().get(keyword) or owners()[keyword][0])[keyword].column:
            columns += value if isinstance(value, list) else [value]
    return columns
