"""How many processes can usefully run at once."""

import multiprocessing
import os


def usable_cores() -> int:
    if multiprocessing.parent_process():
        return 1  # `batch` keeps the cores busy with other repositories.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
