"""What a call or a default gives each parameter, and which one the function gives back."""

import ast
from enum import Enum
from typing import NamedTuple

from torchmigrate.analysis.conditions import conditions_around, negated
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import qualified_name, referents, type_test_of
from torchmigrate.analysis.parts import Part, Path, can_match
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import (
    AnyFunction,
    Def,
    call_of,
    enclosing_def,
    function_of,
    keyword,
    method_name,
    parameters,
    parent,
    receiver,
    returned,
    same_code,
    unpacked_dicts,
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
    partial: ast.Call | None = None
    """The call of `functools.partial` that gave the function some arguments beforehand."""

    @property
    def given(self) -> list[ast.expr]:
        """The arguments by position."""
        earlier = self.partial.args[1:] if self.partial else []
        return earlier if self.call is self.partial else [*earlier, *self.call.args]

    def argument_for(self, parameter: ast.arg) -> ast.expr | Hidden | None:
        """None if the call leaves the parameter to its default."""
        return _arguments(*self).get(parameter, HIDDEN)

    def unpacked_for(self, parameter: ast.arg) -> Part | None:
        """Where it is in the call's `*args` or `**options`, if that is all that is unpacked."""
        starred = [each for each in self.given if isinstance(each, ast.Starred)]
        options = unpacked_dicts(self.call)
        positional = parameters(self.function)[self.bound :]
        if self.partial or len(starred) + len(options) != 1 or parameter not in positional:
            return None
        if options:
            return Part(options[0], (parameter.arg,))
        offset = positional.index(parameter) - self.given.index(starred[0])
        return Part(starred[0].value, (offset,)) if starred[0] is self.given[-1] else None

    def parameter_for(self, given: ast.AST) -> ast.arg | None:
        return next((found for found, held in _arguments(*self).items() if held is given), None)

    def argument_returned(self, moved: bool = False) -> ast.expr | None:
        """The argument that this call gives back; see `parameter_returned`."""
        parameter = parameter_returned(self.function, moved)
        given = self.argument_for(parameter) if parameter else None
        return given if isinstance(given, ast.expr) else None

    def landings(self, given: ast.AST, path: Path) -> list[tuple[ast.arg, Path]]:
        """The parameters that get something in an argument, also by `*` and `**` on either side."""
        if parameter := self.parameter_for(given):
            return [(parameter, path)]
        above, declared = parent(given), self.function.args
        positional = parameters(self.function)[self.bound :]
        if isinstance(above, ast.keyword):
            way = (above.arg, *path) if above.arg else path
            named = [*positional[len(self.given) :], *declared.kwonlyargs] if way else []
            takers = [each for each in named if can_match(way[0], each.arg)]
            rest = declared.kwarg
        elif isinstance(above, ast.Starred) and path:
            way, rest = (None, *path[1:]), declared.vararg
            takers = positional[self.given.index(above) :]
            takers = takers[path[0] : path[0] + 1] if isinstance(path[0], int) else takers
        else:
            way, takers, rest = (None, *path), [], declared.vararg
        is_taken = bool(takers) and path[:1] != (None,)
        gathered = [(rest, way)] if rest and way and not is_taken else []
        return [*((each, way[1:]) for each in takers), *gathered]


@memo
def _arguments(
    call: ast.Call, function: AnyFunction, bound: bool, partial: ast.Call | None
) -> dict[ast.arg, ast.expr | Hidden | None]:
    keywords = [*(partial.keywords if partial else ()), *call.keywords]
    named = {given.arg: given.value for given in keywords}
    positional = parameters(function)[bound:]
    by_position = Site(call, function, bound, partial).given
    found: dict[ast.arg, ast.expr | Hidden | None] = dict.fromkeys(
        [*positional, *function.args.kwonlyargs], HIDDEN if None in named else None
    )
    for index, (parameter, given) in enumerate(zip(positional, by_position, strict=False)):
        if isinstance(given, ast.Starred):
            found |= dict.fromkeys(positional[index:], HIDDEN)
            break
        found[parameter] = given
    return {parameter: named.get(parameter.arg, given) for parameter, given in found.items()}


def default_of(parameter: ast.arg) -> ast.expr | None:
    return _defaults(function_of(parameter)).get(parameter)


def parameter_defaulting_to(node: ast.AST) -> ast.arg | None:
    declared = parent(node)
    if not isinstance(declared, ast.arguments):
        return None
    named = [*declared.posonlyargs, *declared.args, *declared.kwonlyargs]
    return next((parameter for parameter in named if default_of(parameter) is node), None)


@memo
def _defaults(function: AnyFunction) -> dict[ast.arg, ast.expr | None]:
    declared = function.args
    by_position = zip(reversed(parameters(function)), reversed(declared.defaults), strict=False)
    return dict([*by_position, *zip(declared.kwonlyargs, declared.kw_defaults, strict=True)])


def is_transparent(decorator: ast.AST) -> bool:
    """Whether it is the project's, and calls what it wraps only with `*args, **kwargs` as given."""
    found = referents(decorator) if isinstance(decorator, ast.Name | ast.Attribute) else ()
    definition = found[0] if len(found) == 1 else None
    wrapped = parameters(definition)[:1] if isinstance(definition, Def) else []
    made = [call for first in wrapped for use in readers(first) if (call := call_of(use))]
    return bool(made) and all(map(_relays, made))


def _relays(call: ast.Call) -> bool:
    wrapper = enclosing_def(call)
    passed = ", ".join(map(ast.unparse, [*call.args, *call.keywords]))
    return wrapper is not None and "**" in passed and ast.unparse(wrapper.args) == passed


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
    if not moved:
        return []
    if not isinstance(node, ast.Call):
        truths = (test if holds else negated(test) for test, holds in conditions_around(node))
        return [given for truth in truths for given in _same(truth, node)]
    if qualified_name(node.func) == VARIABLE:
        return list(node.args[:1])
    return [receiver(node)] if only_moves(node) or method_name(node) in _MOVES else []


def _same(test: ast.AST | None, node: ast.AST) -> list[ast.AST]:
    """`x`, for `None` where `x is None`, and for `x.data` where `x` is a Variable."""
    match test, node:
        case ast.Compare(given, [ast.Is()], [ast.Constant(None)]), ast.Constant(None):
            return [given]
        case ast.Call(args=[given, cls]), ast.Attribute(owner, "data") if type_test_of(cls):
            return [owner] if qualified_name(cls) == VARIABLE and same_code(given, owner) else []
    return []


def only_moves(call: ast.Call) -> bool:
    """Whether it is spelled as a `to` that changes the device and not the dtype."""
    if method_name(call) != "to" or len(call.args) != 1 or keyword(call, "dtype"):
        return False
    return "device" in ast.unparse(call.args[0])
