"""Colour and progress, where a person is watching. Results go to stdout, the rest to stderr."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import typer

from torchmigrate.wording import printable

_QUIET_SECONDS = 0.5
_TERMINAL_INTERVAL = 0.1
_LOG_INTERVAL = 10.0
_BAR = 30
_PATCH_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def show(text: str, *, err: bool = False) -> None:
    """Print styled text; a pipe, or a user who set NO_COLOR, gets it plain."""
    typer.echo(text, nl=False, err=err, color=False if os.environ.get("NO_COLOR") else None)


def tell(lines: Iterable[str]) -> None:
    show("".join(f"{line}\n" for line in lines), err=True)


def show_patch(patch: bytes) -> None:
    if sys.stdout.isatty():
        show("".join(_coloured(patch.decode(errors="backslashreplace"))))
    else:
        sys.stdout.buffer.write(patch)
        sys.stdout.buffer.flush()


def _coloured(patch: str) -> Iterator[str]:
    for raw in patch.split("\n")[:-1]:
        line = "\t".join(map(printable, raw.removesuffix("\r").split("\t")))
        if line.startswith(("diff ", "--- ", "+++ ")):
            yield typer.style(line, bold=True) + "\n"
        else:
            yield typer.style(line, fg=_PATCH_COLOURS.get(line[:1])) + "\n"


@contextmanager
def progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal and a rare line in a log. A short run shows neither."""
    live = sys.stderr.isatty()
    due = time.monotonic() + (_QUIET_SECONDS if live else _LOG_INTERVAL)
    width = 0

    def report(done: int, total: int) -> None:
        nonlocal due, width
        if time.monotonic() < due or not total:
            return
        due = time.monotonic() + (_TERMINAL_INTERVAL if live else _LOG_INTERVAL)
        line = f"Analysing [{'#' * (_BAR * done // total):<{_BAR}}] {done / total:4.0%}"
        width = len(line) if live else 0
        show(f"\r{line}" if live else f"{line}\n", err=True)

    try:
        yield report
    finally:
        if width:
            show(f"\r{' ' * width}\r", err=True)
