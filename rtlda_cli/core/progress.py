"""What the library is working on. It only records that; the command line draws it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(eq=False)
class Task:
    label: str
    total: int | None
    done: int = 0


running: list[Task] = []  # outermost first


@contextmanager
def task(label: str, total: int | None = None) -> Iterator[Task]:
    current = Task(label, total)
    running.append(current)
    try:
        yield current
    finally:
        running.remove(current)
