"""The command line. Each command imports what it needs when it runs, to keep start-up short."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from torchmigrate import __version__
from torchmigrate.errors import Refusal

_RUNS_A_SCRIPT = {"allow_extra_args": True, "ignore_unknown_options": True}
# Each command's module, its function there, and its settings.
_COMMANDS = {
    "apply": ("apply", "apply", None),
    "check": ("check", "check", None),
    "batch": ("batch", "batch", None),
    "verify": ("verify", "verify", _RUNS_A_SCRIPT),
    "compare": ("compare", "compare", _RUNS_A_SCRIPT),
    "list": ("catalogue", "list_codemods", None),
    "explain": ("catalogue", "explain", None),
}


def _app(first_word: str | None) -> typer.Typer:
    """With only the command that is asked for, if that is plain."""
    app = typer.Typer(
        callback=_torchmigrate,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # Importing rich would double the time of --help.
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name, (module, function, settings) in _COMMANDS.items():
        if name == first_word or first_word not in _COMMANDS:
            command = getattr(import_module(f"{__name__}.{module}"), function)
            app.command(name, context_settings=settings)(command)
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"torchmigrate {__version__}")
        raise typer.Exit


def _torchmigrate(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Rewrite legacy PyTorch code to run on today's PyTorch, on any device, with the same numbers.

    Exit codes: 0 done; 1 something is left for a person; 2 wrong usage or a refusal.
    """


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if arguments is None and sys.argv[1:2] in (["apply"], ["check"]):
        _run_and_leave()
    _run(arguments)


def _run_and_leave() -> None:
    """For commands that end soon after planning: freeing the trees would add half to their time."""
    gc.disable()
    from multiprocessing import active_children

    from torchmigrate.typesetter import start_typesetter, typesetter

    try:
        with typesetter():
            if sys.argv[1] == "apply":
                start_typesetter()  # It nearly always has work, and later every core is busy.
            _run(None)
    except SystemExit as stop:
        if isinstance(stop.code, int):
            active_children()  # Reaps those that have ended, so `time` counts their work.
            os._exit(stop.code)  # All output is flushed as it is written.
        raise


def _run(arguments: list[str] | None) -> None:
    words = sys.argv[1:] if arguments is None else arguments
    try:
        _app(next(iter(words), None))(arguments, prog_name="torchmigrate")
    except (Refusal, OSError) as error:
        _fail(str(error))
    except Exception as error:
        if os.environ.get("TORCHMIGRATE_DEBUG"):
            raise
        _fail(f"a bug in torchmigrate: {error!r}; TORCHMIGRATE_DEBUG=1 shows where, for a report")


def _fail(message: str) -> NoReturn:
    from torchmigrate.wording import printable

    print(f"error: {printable(message)}", file=sys.stderr)
    sys.exit(2)
