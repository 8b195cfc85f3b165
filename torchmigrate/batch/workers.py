"""Runs jobs in forked processes: no start-up cost, no memory kept, and each can be stopped."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Generic, TypeVar

Job = TypeVar("Job")

_SECONDS_TO_CLEAN_UP = 3


@dataclass(frozen=True)
class _Running(Generic[Job]):
    job: Job
    process: BaseProcess
    deadline: float


def run_forked(
    work: Callable[[Job], None], jobs: Iterable[Job], parallel: int, seconds: float
) -> Generator[tuple[Job, str], None, None]:
    """Yields each job as it ends, with the reason if its process did not end by itself."""
    waiting = iter(jobs)
    running: list[_Running[Job]] = []
    try:
        while True:
            for job in islice(waiting, parallel - len(running)):
                process = multiprocessing.get_context("fork").Process(target=_run, args=(work, job))
                process.start()
                running.append(_Running(job, process, time.monotonic() + seconds))
            if not running:
                return
            time_left = min(running[0].deadline - time.monotonic(), 3600)
            ended = wait([each.process.sentinel for each in running], time_left)
            for each in list(running):
                if each.process.sentinel in ended:
                    each.process.join()
                    problem = _describe_exit(each.process.exitcode)
                elif time.monotonic() >= each.deadline:
                    problem = f"not finished after {seconds:g} seconds; raise --timeout"
                else:
                    continue
                _stop(each.process)
                running.remove(each)
                yield each.job, problem
    finally:
        for each in running:
            _stop(each.process)


def _run(work: Callable[[Job], None], job: Job) -> None:
    # A session of its own has no terminal to prompt on, and its git processes stop with it.
    os.setsid()
    signal.signal(signal.SIGTERM, _exit)
    threading.Thread(target=_stop_when_orphaned, daemon=True).start()
    work(job)


def _exit(number: int, _frame: object) -> None:
    """Unwinds the stack, so that locks are released and half-made changes are undone."""
    signal.signal(number, signal.SIG_IGN)
    raise SystemExit(128 + number)


def _stop_when_orphaned() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os.killpg(0, signal.SIGTERM)
    time.sleep(_SECONDS_TO_CLEAN_UP)
    os.killpg(0, signal.SIGKILL)


def _stop(process: BaseProcess) -> None:
    assert process.pid
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, number)
        process.terminate()  # It may not have its own session yet.
        process.join(_SECONDS_TO_CLEAN_UP)


def _describe_exit(code: int | None) -> str:
    if not code:
        return ""
    cause = signal.strsignal(-code) if code < 0 else f"exit status {code}"
    return f"the process that worked on it ended early ({cause})"
