"""The strings that an expression can be, also where it is put together from several."""

import ast
import re
from collections.abc import Sequence
from itertools import product

from torchmigrate.analysis import flow
from torchmigrate.analysis.memo import recursive
from torchmigrate.analysis.syntax import literal, method_name, receiver

_MAX_STRINGS = 24
_GAP = re.compile(r"%s|\{\}")


@recursive(empty=frozenset(), too_deep=frozenset())
def strings_of(node: ast.AST) -> frozenset[str]:
    """Empty unless all of them are known."""
    found = [
        _joined(_pieces(made)) if made and not path else () for made, path in flow.producers(node)
    ]
    return frozenset().union(*found) if all(found) else frozenset()


def _joined(pieces: Sequence[ast.AST | str]) -> set[str]:
    found = {""} if pieces else set()
    for piece in pieces:
        options = [piece] if isinstance(piece, str) else strings_of(piece)
        found = {start + end for start, end in product(found, options)}
        if len(found) > _MAX_STRINGS:
            return set()
    return found


def _pieces(made: ast.AST) -> Sequence[ast.AST | str]:
    if isinstance(text := literal(made), str):
        return [text]
    if isinstance(made, ast.JoinedStr):
        return [each.value if type(each) is ast.FormattedValue else each for each in made.values]
    if isinstance(made, ast.BinOp) and isinstance(made.op, ast.Add):
        return [made.left, made.right]
    if isinstance(made, ast.BinOp) and isinstance(made.op, ast.Mod):
        return _filled(made.left, getattr(made.right, "elts", [made.right]))
    if isinstance(made, ast.Call) and method_name(made) == "format":
        return _filled(receiver(made), made.args)
    return ()


def _filled(template: ast.expr, given: Sequence[ast.expr]) -> list[ast.AST | str]:
    text = literal(template)
    first, *between = _GAP.split(text) if isinstance(text, str) else [""]
    if not given or len(between) != len(given):
        return []
    return [first, *(piece for pair in zip(given, between, strict=True) for piece in pair)]
