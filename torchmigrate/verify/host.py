"""The process in which the user's program runs: `FOLDER MACHINE GPUS SCRIPT [ARGS]`.

It, and each process that the program starts with `multiprocessing`, leaves an outcome in FOLDER.
"""

import atexit
import os
import runpy
import sys
import threading
import traceback
from contextlib import ExitStack
from multiprocessing import process, spawn
from pathlib import Path
from typing import Any

from torchmigrate.verify.faults import Fault, Site, fault_behind
from torchmigrate.verify.outcome import Failure, Outcome
from torchmigrate.verify.simulation import simulate
from torchmigrate.verify.simulation.sites import Author, author_of

_OWN_FILES = (os.path.dirname(__file__) + os.sep, "<frozen runpy>", runpy.__file__)


class Host:
    """Keeps a machine installed until the process ends, so that exit handlers run on it too."""

    def __init__(self, folder: str, kind: str, gpus: int) -> None:
        self._folder = Path(folder)
        self._fault: Fault | None = None
        self._failure: Failure | None = None
        installed = ExitStack()
        self._machine = installed.enter_context(simulate(kind, gpus))
        installed.callback(self._save)
        atexit.register(installed.close)
        self._watch_threads()
        self._watch_processes()

    def __reduce__(self) -> tuple[Any, ...]:
        """Unpickling a host, as a spawned process does first, installs its machine there."""
        return Host, (str(self._folder), self._machine.kind.value, self._machine.device_count)

    def run(self, command: list[str]) -> None:
        try:
            _run_as_main(command)
        except SystemExit as request:
            if request.code not in (None, 0):
                reason = f"exit status {request.code}" if isinstance(request.code, int) else None
                self._fail(request, reason or str(request.code))
            raise
        except Exception as error:
            _print_traceback(error)
            self._fail(error, f"{type(error).__name__}: {error}")
            sys.exit(1)

    def _fail(self, error: BaseException, reason: str) -> None:
        self._fault = self._fault or fault_behind(error)
        self._failure = Failure(reason, _site_of(error), self._machine.last_fault)

    def _save(self) -> None:
        computed_on = frozenset(self._machine.computed_on)
        outcome = Outcome(self._machine.kind, computed_on, self._fault, self._failure)
        if self._folder.exists():  # A daemon may outlive the run.
            outcome.save(self._folder / str(os.getpid()))

    def _watch_threads(self) -> None:
        print_error = threading.excepthook

        def note_error(uncaught: threading.ExceptHookArgs) -> None:
            self._fault = self._fault or fault_behind(uncaught.exc_value)
            print_error(uncaught)

        threading.excepthook = note_error

    def _watch_processes(self) -> None:
        real_bootstrap = process.BaseProcess._bootstrap  # type: ignore[attr-defined]
        real_preparation = spawn.get_preparation_data

        def bootstrap(child: process.BaseProcess, *args: Any, **kwargs: Any) -> Any:
            self._machine.last_fault = None
            status = real_bootstrap(child, *args, **kwargs)
            self._fault = self._machine.last_fault if status else self._fault
            self._save()
            return status

        process.BaseProcess._bootstrap = bootstrap  # type: ignore[attr-defined]
        spawn.get_preparation_data = lambda name: {**real_preparation(name), "host": self}


def _run_as_main(command: list[str]) -> None:
    if command[0] == "-m":
        sys.argv = command[1:]
        sys.path.insert(0, os.getcwd())
        runpy.run_module(command[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = command
        if not os.path.isdir(command[0]):
            sys.path.insert(0, os.path.dirname(os.path.realpath(command[0])))
        runpy.run_path(os.path.abspath(command[0]), run_name="__main__")


def _site_of(error: BaseException) -> Site | None:
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return Site(error.filename, error.lineno)
    lines = traceback.walk_tb(error.__traceback__)
    sites = [Site(frame.f_code.co_filename, line) for frame, line in lines]
    return next((site for site in sites[::-1] if author_of(site.path) is Author.USER), None)


def _print_traceback(error: BaseException) -> None:
    """As Python would, less the simulation's own frames."""
    shown = traceback.TracebackException.from_exception(error)
    link: traceback.TracebackException | None = shown
    while link is not None:
        link.stack[:] = [frame for frame in link.stack if not frame.filename.startswith(_OWN_FILES)]
        link = link.__cause__ or link.__context__
    print("".join(shown.format()), end="", file=sys.stderr)


if __name__ == "__main__":
    # Under its real name, because `__main__` is about to become the user's program.
    from torchmigrate.verify import host

    host.Host(sys.argv[1], sys.argv[2], int(sys.argv[3])).run(sys.argv[4:])
