"""The flags that `evaluate` and `fit` share. Those of single rules come from the registry."""

from typing import Annotated, Any, NamedTuple

import typer

from ..core.settings import declared
from ..rules import RULES, owners
from ..training.pipeline import Cutoff
from .flags import DECISION, FOLDS, RULE, VISITS, flag, group_of, setting_flag
from .options import Seed, Subject, Text, Texts

_RULE_HELP = "; ".join(f"{name}: {rule.title}" for name, rule in RULES.items()) + ". evaluate takes several, as in A,B."


def _rule_names(text: str) -> str:
    """Check --rule before any data is read."""
    for name in text.replace(" ", "").split(","):
        if name not in RULES:
            raise typer.BadParameter(f"{name!r} is not one of {', '.join(RULES)}.")
    return text


class RuleOptions(NamedTuple):
    rule: Annotated[str, flag(RULE, "NAME", _RULE_HELP, parser=_rule_names)] = "rtlda"
    clinical: Annotated[
        Texts,
        flag(RULE, "COLUMN", "A clinical variable to weigh the genes against, and combine them with. Repeatable."),
    ] = None
    subject: Subject = None
    priors: Annotated[str, flag(DECISION, "WHICH", "equal, sample, or as in ALL=0.9,AML=0.1.")] = "equal"
    cutoff: Annotated[
        Cutoff | None,
        flag(DECISION, "WHICH", "Where to draw the boundary: corrected (the default), priors, balanced, equal-error."),
    ] = None
    calibrate: Annotated[bool, flag(DECISION, "", "Calibrate scores before priors act on them.")] = True
    group: Annotated[
        Text, flag(FOLDS, "COLUMN", "Keep these samples in one fold. A patient id by default; or none.")
    ] = None
    group_pattern: Annotated[
        Text, flag(FOLDS, "REGEX", "The patient is what this, or its first group, matches in --group or the ids.")
    ] = None
    batch: Annotated[
        Text, flag(FOLDS, "COLUMN", "Samples come from several batches or cohorts. file is each sample's input file.")
    ] = None
    seed: Seed = 0


def _rule_flags() -> dict[str, Any]:
    flags = {}
    for keyword, rules in owners().items():
        heading = VISITS if declared(rules[0])[keyword].column else RULE
        flags[keyword] = setting_flag(heading, rules[0], keyword, ", ".join(rule.name for rule in rules) + ": ")
    return flags


RuleSettings: Any = group_of("RuleSettings", _rule_flags())


def named_columns(options: RuleOptions, settings: Any) -> list[str | None]:
    """The sample annotations that these flags name."""
    columns = [options.subject, options.group, options.batch, *(options.clinical or [])]
    for keyword, value in settings._asdict().items():
        if declared(owners()[keyword][0])[keyword].column:
            columns += value if isinstance(value, list) else [value]
    return columns
