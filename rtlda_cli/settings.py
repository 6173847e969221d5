"""Checks that all settings share."""

from .errors import RtldaError, listing
from .spelling import flag


def check_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise RtldaError(f"{flag(name, value)}: choose from {listing(choices, 20)}.")
