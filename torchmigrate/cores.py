"""How many processes can usefully run at once."""

import multiprocessing
import os


def has_spare_core() -> bool:
    """Whether a forked process could work meanwhile."""
    return hasattr(os, "fork") and usable_cores() > 1


def usable_cores() -> int:
    if multiprocessing.parent_process():
        return 1  # `batch` keeps the cores busy with other repositories.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
