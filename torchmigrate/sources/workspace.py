"""The files that one run may read and the ones that it may change."""

from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from torchmigrate.plan import Skipped

SOURCE_SUFFIXES = (".py", ".ipynb")


class Workspace(NamedTuple):
    """Paths are POSIX, relative to `root`, and sorted."""

    root: Path
    files: Sequence[str]
    """Every plain file of the project, of any type. Facts come from all of them."""
    targets: Sequence[str]
    """The files that the user asked about, of any type. Only these get findings and edits."""
    skipped: Sequence[Skipped] = ()
    last_edited: Callable[[], date | None] = lambda: None
    """The date of the last commit to a source file that was not made by this tool."""
    was_applied: Callable[[str], bool] = lambda codemod: False
    """Whether an earlier run committed the changes of a codemod."""
