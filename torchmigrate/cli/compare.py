"""`torchmigrate compare`"""

import sys
from pathlib import Path
from typing import Annotated

import typer


def compare(
    old_python: Annotated[
        str, typer.Option(metavar="PYTHON", help="An interpreter that has the old torch.")
    ],
    command: Annotated[
        list[str] | None,
        typer.Argument(metavar="-- SCRIPT [ARGS]", help="What to run; -m MODULE works too."),
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(metavar="REF", help="The old code; by default, from before the migration."),
    ] = None,
    steps: Annotated[
        int, typer.Option(min=1, metavar="N", help="Stop after N backward passes of one model.")
    ] = 3,
    tolerance: Annotated[
        float,
        typer.Option(min=0, metavar="X", help="The error allowed, as a share of a tensor's scale."),
    ] = 1e-3,
    timeout: Annotated[
        float, typer.Option(min=1, metavar="SECONDS", help="The time limit for each run.")
    ] = 600,
    link: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH",
            help="Large data to share, not copy. The script can write there. Repeatable.",
        ),
    ] = None,
) -> None:
    """Check that the migrated code computes what the old code did.

    This runs your script: on the code from before the migration under --old-python, and on the
    migrated code under today's torch, each in a copy of the work tree. It compares every layer's
    outputs and gradients, and names the first layer that differs.

    Exit codes: 0 all agree; 1 a difference, a crash, or nothing to compare; 2 a refusal.
    """
    from torchmigrate.compare.comparison import Request, compare_sides
    from torchmigrate.compare.report import render
    from torchmigrate.wording import printable

    request = Request(command or [], old_python, base, steps, tolerance, timeout, link or [])
    comparison = compare_sides(request, lambda line: print(printable(line), file=sys.stderr))
    print(render(comparison))
    raise typer.Exit(0 if comparison.passed else 1)
