"""For codemods that find their places a file at a time."""

import ast
from collections.abc import Callable, Iterable

from torchmigrate.engine.codemod import Outcomes, Report
from torchmigrate.errors import CannotRewrite


def each_mended(nodes: Iterable[ast.expr], mend: Callable[[ast.expr], Outcomes]) -> Outcomes:
    """A place that cannot be rewritten is reported, and does not stop the others."""
    for node in nodes:
        try:
            yield from mend(node)
        except CannotRewrite as error:
            yield Report(
                node, f"this needs CUDA; not rewritten: {error}", "give it a device by hand"
            )
