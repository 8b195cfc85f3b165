"""The options that several commands take. `config.Settings.parse` reads their values."""

from typing import Annotated

from typer import Option

Select = Annotated[
    list[str] | None,
    Option("--select", metavar="NAMES", help="Run only these codemods or families (a,b)."),
]
Ignore = Annotated[
    list[str] | None,
    Option("--ignore", metavar="NAMES", help="Do not run these codemods or families (a,b)."),
]
Exclude = Annotated[
    list[str] | None,
    Option("--exclude", metavar="GLOB", help="Leave matching files and folders as they are."),
]
FromTorch = Annotated[
    str | None,
    Option(
        "--from-torch",
        metavar="RELEASE",
        help="The release that the code was written for.  [default: inferred]",
    ),
]
ToTorch = Annotated[
    str | None,
    Option("--to-torch", metavar="RELEASE", help="The release to migrate to.  [default: newest]"),
]
Since = Annotated[
    str | None,
    Option("--since", metavar="REF", help="Only the lines changed since the branch left REF."),
]
