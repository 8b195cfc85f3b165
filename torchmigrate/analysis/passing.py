"""Functions that give back their own argument, so that each call's result is known apart."""

import ast

from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import (
    AnyFunction,
    function_of,
    method_name,
    parent,
    receiver,
    returned,
)
from torchmigrate.analysis.torch_names import VARIABLE

_MOVES = ("cuda", "cpu", "contiguous", "detach", "clone", "pin_memory")


@memo
def parameter_returned(function: AnyFunction, moved: bool) -> ast.arg | None:
    """The one parameter that every `return` gives. If `moved`, also as a copy or a Variable."""
    pending: list[ast.AST] = list(returned(function))
    found = set()
    for node in pending:
        earlier = _earlier(node, moved)
        if isinstance(node, ast.arg) and function_of(node) is function:
            found.add(node)
        elif not earlier:
            return None
        pending += [each for each in earlier if each not in pending]
    return found.pop() if len(found) == 1 else None


def _earlier(node: ast.AST, moved: bool) -> list[ast.AST]:
    if isinstance(node, ast.IfExp):
        return [node.body, node.orelse]
    if isinstance(node, ast.Name):
        if isinstance(node.ctx, ast.Load):
            return list(definitions(node))
        above = parent(node)
        return [above.value] if isinstance(above, ast.Assign) else []
    if not moved or not isinstance(node, ast.Call):
        return []
    if qualified_name(node.func) == VARIABLE:
        return list(node.args[:1])
    return [receiver(node)] if method_name(node) in _MOVES else []
