"""`torchmigrate list` and `torchmigrate explain`"""

import sys
from typing import Annotated

import typer


def list_codemods() -> None:
    """List the codemods, by family."""
    from torchmigrate.cli.terminal import show
    from torchmigrate.engine.catalogue import all_codemods

    codemods = all_codemods()
    width = max(len(codemod.name) for codemod in codemods)
    for family in dict.fromkeys(codemod.family for codemod in codemods):
        show(typer.style(family, bold=True) + "\n")
        for codemod in codemods:
            if codemod.family == family:
                show(f"  {codemod.name:<{width}}  {codemod.effect:<6}  {codemod.title}\n")


def explain(
    name: Annotated[str, typer.Argument(metavar="CODEMOD", help="A name from `list`.")],
) -> None:
    """Show one codemod's reason, example and limits."""
    from torchmigrate.engine.catalogue import codemod_named, explanation

    page = explanation(codemod_named(name))
    if sys.stdout.isatty():
        from rich.console import Console
        from rich.markdown import Markdown

        Console().print(Markdown(page))
    else:
        typer.echo(page.rstrip("\n"))
