"""Works through a list of repositories, skipping those that are done."""

import gc
import importlib
import tempfile
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

from torchmigrate import typesetter
from torchmigrate.batch.outcome import Outcome
from torchmigrate.batch.repository import Order, Repository
from torchmigrate.batch.workers import run_forked
from torchmigrate.git.checkout import check_branch_name
from torchmigrate.migration import Request, preview

_IMPORTED_LATE = (
    "git",
    "torchmigrate.engine.scouting",
    "torchmigrate.sources.notebook",
    typesetter.MODULE,
)


def prepare(order: Order) -> None:
    """Refuse an order that would fail everywhere, and load once what every worker needs."""
    with tempfile.TemporaryDirectory(prefix="torchmigrate-") as nothing:
        check_branch_name(Path(nothing), order.branch)
        preview(Path(nothing), Request(order.settings))
    for module in _IMPORTED_LATE:
        importlib.import_module(module)


def migrate_all(
    repositories: Sequence[Repository], parallel: int, seconds: float
) -> Generator[Outcome, None, None]:
    """Yields each outcome once it is saved."""
    gc.freeze()  # A worker's collector would otherwise copy every page that it shares with us.
    try:
        with closing(run_forked(Repository.process, repositories, parallel, seconds)) as ended:
            for repository, problem in ended:
                if problem:
                    repository.fail(problem)
                repository.store.clear_scratch(repository.entry)
                yield repository.store.outcome(repository.entry)
    finally:
        gc.unfreeze()
