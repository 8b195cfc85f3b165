"""Helpers for writing rules as tables of names."""

from collections.abc import Iterable
from typing import TypeVar

Entry = TypeVar("Entry")


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def table(*rows: tuple[str, Entry]) -> dict[str, Entry]:
    """Each row gives names, separated by spaces, and what they all map to."""
    return {name: entry for names, entry in rows for name in names.split()}


def agreed(answers: Iterable[Entry | None]) -> Entry | None:
    """The answer, if there is only one."""
    distinct = set(answers)
    return distinct.pop() if len(distinct) == 1 else None
