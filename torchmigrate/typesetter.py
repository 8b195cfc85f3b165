"""Calls the functions of `rewriting.concrete`, in a process of their own if one was started.

They need libcst, whose import takes a third as long as checking a file. A second core can do
that while the first is still starting up.
"""

import multiprocessing
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Literal

from torchmigrate.cores import has_spare_core

MODULE = "torchmigrate.rewriting.concrete"
Function = Literal["changed_arguments", "with_parameter", "without_import", "indented"]

# Both are by process, since a fork must not talk on its parent's line.
_allowed: dict[int, ExitStack] = {}
_lines: dict[int, Connection] = {}


@contextmanager
def typesetter() -> Iterator[None]:
    """Lets `start_typesetter` start the process, and ends it afterwards."""
    with ExitStack() as stack:
        if has_spare_core():
            _allowed[os.getpid()] = stack
        yield


def start_typesetter() -> None:
    """Call it when work is likely. Only the first call counts."""
    if (stack := _allowed.pop(os.getpid(), None)) is None:
        return
    ours, theirs = multiprocessing.Pipe()
    with theirs, suppress(OSError):
        process = multiprocessing.get_context("fork").Process(target=_serve, args=(theirs,))
        process.start()
        stack.callback(process.kill)
        _lines[os.getpid()] = ours


@lru_cache(maxsize=4096)
def typeset(function: Function, *arguments: object) -> str:
    text: str | None = None
    if line := _lines.get(os.getpid()):
        with suppress(EOFError, OSError):
            line.send((function, arguments))
            text = line.recv()
    return _run(function, arguments) if text is None else text


def _run(function: Function, arguments: tuple[object, ...]) -> str:
    text: str = getattr(import_module(MODULE), function)(*arguments)
    return text


def _serve(line: Connection) -> None:
    # On any failure the parent does the work itself, and meets the error there.
    with suppress(BaseException):
        # Whoever reads the parent's output must not wait for this process to let go of it.
        os.closerange(0, line.fileno())
        import_module(MODULE)
        while True:
            line.send(_run(*line.recv()))
    os._exit(0)
