"""Small pieces of text that reports and commit messages share."""

import os
from functools import lru_cache
from pathlib import Path

from torchmigrate.plan import Finding


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """A user's text on one line, with anything that a terminal would obey spelled out."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


@lru_cache(maxsize=1024)
def _from(here: str, root: Path, path: str) -> str:
    full = root / path
    if full.is_relative_to(here) or Path(here).is_relative_to(root):
        return Path(os.path.relpath(full, here)).as_posix()
    return full.as_posix()


def shown_path(root: Path, path: str) -> str:
    """A project's file as the user would type it in the current folder."""
    return _from(os.getcwd(), root, path)


def place(root: Path, finding: Finding) -> str:
    """`file:line`, with the cell and its own line in a notebook."""
    start = finding.start
    path = printable(shown_path(root, finding.path))
    if start.cell is not None:
        return f"{path}:cell {start.cell}:{start.cell_line}"
    return f"{path}:{start.line}"


def full_message(finding: Finding) -> str:
    """The reason, and the remedy if there is one, as sentences."""
    parts = filter(None, (finding.message.strip(), finding.remedy.strip()))
    return " ".join(part if part.endswith((".", "?")) else f"{part}." for part in parts)
