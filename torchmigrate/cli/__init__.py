"""The command line. Each command imports what it needs when it runs, to keep start-up short."""

import gc
import io
import os
import sys
from typing import Annotated, NoReturn

import typer

from torchmigrate import __version__
from torchmigrate.cli.apply import apply
from torchmigrate.cli.batch import batch
from torchmigrate.cli.catalogue import explain, list_codemods
from torchmigrate.cli.check import check
from torchmigrate.cli.compare import compare
from torchmigrate.cli.verify import verify
from torchmigrate.errors import Refusal

_RUNS_A_SCRIPT = {"allow_extra_args": True, "ignore_unknown_options": True}

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Importing rich would double the time of --help.
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(apply)
app.command()(check)
app.command()(batch)
app.command(context_settings=_RUNS_A_SCRIPT)(verify)
app.command(context_settings=_RUNS_A_SCRIPT)(compare)
app.command("list")(list_codemods)
app.command()(explain)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"torchmigrate {__version__}")
        raise typer.Exit


@app.callback()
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
    from torchmigrate.typesetter import typesetter

    try:
        with typesetter():
            _run(None)
    except SystemExit as stop:
        if isinstance(stop.code, int):
            os._exit(stop.code)  # All output is flushed as it is written.
        raise


def _run(arguments: list[str] | None) -> None:
    try:
        app(arguments, prog_name="torchmigrate")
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
