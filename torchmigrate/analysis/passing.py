"""Which argument a call passes for each parameter, and which one the function gives back."""

import ast
from enum import Enum
from typing import NamedTuple

from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import (
    AnyFunction,
    function_of,
    method_name,
    parameters,
    parent,
    receiver,
    returned,
)
from torchmigrate.analysis.torch_names import VARIABLE

_MOVES = ("cuda", "cpu", "contiguous", "detach", "clone", "pin_memory")


class Hidden(Enum):
    ARGUMENT = "may be passed through *args or **kwargs"


HIDDEN = Hidden.ARGUMENT


class Site(NamedTuple):
    """A call, with one function that it can run. A `bound` call does not pass `self` or `ctx`."""

    call: ast.Call
    function: AnyFunction
    bound: bool

    @property
    def positional(self) -> list[ast.arg]:
        return parameters(self.function)[self.bound :]

    def argument_for(self, parameter: ast.arg) -> ast.expr | Hidden | None:
        """None if the call leaves the parameter to its default."""
        return _arguments(*self).get(parameter, HIDDEN)

    def parameter_for(self, given: ast.AST) -> ast.arg | None:
        return next((found for found, held in _arguments(*self).items() if held is given), None)

    def argument_returned(self, moved: bool = False) -> ast.expr | None:
        """The argument that this call gives back; see `parameter_returned`."""
        parameter = parameter_returned(self.function, moved)
        given = self.argument_for(parameter) if parameter else None
        return given if isinstance(given, ast.expr) else None

    def parameters_under(self, starred: ast.Starred, index: int | None) -> list[ast.arg]:
        """The parameters that one element of `*args`, or any, can land on."""
        rest = self.positional[self.call.args.index(starred) :]
        return rest if index is None else rest[index : index + 1]


@memo
def _arguments(
    call: ast.Call, function: AnyFunction, bound: bool
) -> dict[ast.arg, ast.expr | Hidden | None]:
    named = {given.arg: given.value for given in call.keywords}
    positional = parameters(function)[bound:]
    found: dict[ast.arg, ast.expr | Hidden | None] = dict.fromkeys(
        [*positional, *function.args.kwonlyargs], HIDDEN if None in named else None
    )
    for index, (parameter, given) in enumerate(zip(positional, call.args, strict=False)):
        if isinstance(given, ast.Starred):
            found |= dict.fromkeys(positional[index:], HIDDEN)
            break
        found[parameter] = given
    return {parameter: named.get(parameter.arg, given) for parameter, given in found.items()}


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
