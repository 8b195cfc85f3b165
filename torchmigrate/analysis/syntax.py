"""Questions that one syntax tree answers by its shape alone."""

import ast
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Any, TypeGuard, TypeVar, cast

from torchmigrate.analysis.memo import memo
from torchmigrate.sources.index import children
from torchmigrate.sources.project import Project
from torchmigrate.sources.source import Source

Node = TypeVar("Node", bound=ast.AST)
Def = ast.FunctionDef | ast.AsyncFunctionDef
AnyFunction = Def | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
Loop = ast.For | ast.AsyncFor | ast.While

NOT_LITERAL: Any = object()

parent: Callable[[ast.AST], ast.AST] = attrgetter("parent")
"""The node that holds this one; None for a module."""

source_of: Callable[[ast.AST], Source] = attrgetter("scope.source")
project_of: Callable[[ast.AST], Project] = attrgetter("scope.source.project")
position: Callable[[ast.AST], tuple[int, int]] = attrgetter("lineno", "col_offset")


def ancestors(node: ast.AST) -> Iterator[ast.AST]:
    while node := parent(node):
        yield node


def text_of(node: ast.AST) -> str:
    return source_of(node).text_of(node)


def enclosing(node: ast.AST, kind: type[Node]) -> Node | None:
    while (node := parent(node)) and not isinstance(node, kind):
        pass
    return cast("Node | None", node)


def enclosing_def(node: ast.AST) -> Def | None:
    return enclosing(node, cast("type[Def]", Def))


def enclosing_loop(node: ast.AST) -> Loop | None:
    return enclosing(node, cast("type[Loop]", Loop))


def is_in_constructor(node: ast.AST) -> bool:
    return getattr(enclosing_def(node), "name", None) == "__init__"


def is_inside(node: ast.AST, outer: ast.AST) -> bool:
    return node is outer or outer in ancestors(node)


def statement_of(node: ast.AST) -> ast.stmt:
    while not isinstance(node, ast.stmt):
        node = parent(node)
    return node


def is_compound(statement: ast.AST) -> bool:
    return hasattr(statement, "body")


def targets_of(statement: ast.AST) -> list[ast.expr]:
    """Empty unless it is an assignment."""
    return statement.targets if type(statement) is ast.Assign else []


def assigned_value(target: ast.AST) -> ast.expr | None:
    """`value` in `target = value`, and in `target += value`."""
    above = parent(target)
    return above.value if isinstance(above, ast.Assign | ast.AnnAssign | ast.AugAssign) else None


@memo
def block_of(statement: ast.stmt) -> list[ast.stmt]:
    """The list of statements that holds this one."""
    holder = parent(statement)
    for field in ("finalbody", "orelse"):
        block: list[ast.stmt] = getattr(holder, field, [])
        if block and position(block[0]) <= position(statement):
            return block
    body: list[ast.stmt] = vars(holder)["body"]
    return body


def statements_before(statement: ast.stmt) -> list[ast.stmt]:
    """Those of its own block."""
    block = block_of(statement)
    return block[: block.index(statement)]


def statements_after(statement: ast.stmt) -> list[ast.stmt]:
    block = block_of(statement)
    return block[block.index(statement) + 1 :]


def own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """What lies in a function or module, without the insides of nested functions and classes."""
    pending = children(scope)
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, AnyFunction | ast.ClassDef):
            pending += children(node)


def nodes_under(top: ast.AST) -> list[ast.AST]:
    """It too, then level by level."""
    found = [top]
    for node in found:
        found += children(node)
    return found


def calls_under(*nodes: ast.AST) -> list[ast.Call]:
    return [each for node in nodes for each in nodes_under(node) if type(each) is ast.Call]


def names_under(top: ast.AST) -> list[ast.Name]:
    return [each for each in nodes_under(top) if type(each) is ast.Name]


def returned(function: AnyFunction) -> list[ast.expr]:
    if type(function) is ast.Lambda:
        return [function.body]
    exits = _by_function(source_of(function), ast.Return).get(function, ())
    return [exit.value for exit in exits if exit.value]


def yields(function: AnyFunction) -> list[ast.Yield | ast.YieldFrom]:
    source = source_of(function)
    kinds = (ast.Yield, ast.YieldFrom)
    return [node for kind in kinds for node in _by_function(source, kind).get(function, ())]


@memo
def _by_function(source: Source, kind: type[ast.AST]) -> dict[ast.AST | None, list[Any]]:
    found: dict[ast.AST | None, list[Any]] = {}
    for node in source.index.of_type(kind):
        found.setdefault(enclosing_def(node), []).append(node)
    return found


def parameters(function: AnyFunction) -> list[ast.arg]:
    """The parameters that can be given by position."""
    return [*function.args.posonlyargs, *function.args.args]


def function_of(parameter: ast.arg) -> AnyFunction:
    function = parent(parent(parameter))
    assert isinstance(function, AnyFunction)
    return function


def decorated_with(function: AnyFunction, *names: str) -> bool:
    decorators = getattr(function, "decorator_list", ())
    return bool(decorators) and any(last_name(each) in names for each in decorators)


def last_name(node: ast.AST) -> str | None:
    """`c` for both `c` and `a.b.c`."""
    if type(node) is ast.Attribute:
        return node.attr
    return node.id if type(node) is ast.Name else None


def is_read(node: ast.AST) -> bool:
    return type(getattr(node, "ctx", None)) is ast.Load


def call_of(function: ast.AST) -> ast.Call | None:
    """The call in which this expression is the thing called."""
    above = parent(function)
    return above if type(above) is ast.Call and above.func is function else None


def receiver(call: ast.Call) -> ast.expr:
    """`x` in `x.method()`."""
    assert isinstance(call.func, ast.Attribute)
    return call.func.value


def method_name(node: ast.AST | None) -> str | None:
    """`method` if the node is `x.method(...)`."""
    if type(node) is ast.Call and type(node.func) is ast.Attribute:
        return node.func.attr
    return None


def is_method_call(node: ast.AST | None, *names: str) -> TypeGuard[ast.Call]:
    return method_name(node) in names


def method_calls(source: Source, name: str) -> list[ast.Call]:
    """Each `x.name(...)` of a file."""
    return list(filter(None, map(call_of, source.index.attributes.get(name, ()))))


def without_call(node: ast.AST) -> ast.AST:
    """`f` for both `f` and `f(...)`."""
    return node.func if type(node) is ast.Call else node


def is_super(node: ast.AST) -> bool:
    return type(node) is ast.Call and last_name(node.func) == "super"


def method_called_on(node: ast.AST) -> ast.Call | None:
    """The call `node.method(...)`, if the node is used that way."""
    above = parent(node)
    return call_of(above) if type(above) is ast.Attribute else None


def call_given(argument_value: ast.AST) -> ast.Call | None:
    """The call that takes this expression as an argument, by position or by keyword."""
    above = parent(argument_value)
    if type(above) is ast.keyword:
        above = parent(above)
    return above if type(above) is ast.Call and above.func is not argument_value else None


def call_using(node: ast.AST) -> ast.Call | None:
    """The call that has this expression as its receiver or an argument."""
    return method_called_on(node) or call_given(node)


def user_of(node: ast.AST) -> ast.AST:
    """That call, else the expression's parent."""
    return call_using(node) or parent(node)


def keyword(call: ast.Call, name: str) -> ast.keyword | None:
    return next((given for given in call.keywords if given.arg == name), None)


def argument(call: ast.Call, index: int | None, *names: str) -> ast.expr | None:
    """The argument at a position or under one of its names, unless `*args` hides it."""
    for given in call.keywords:
        if given.arg in names:
            return given.value
    if index is None or index >= len(call.args):
        return None
    return None if ast.Starred in map(type, call.args[: index + 1]) else call.args[index]


def all_arguments(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(given.value for given in call.keywords)]


def unpacked_dicts(call: ast.Call) -> list[ast.expr]:
    """Each `options` in `**options`."""
    return [given.value for given in call.keywords if given.arg is None]


def unpacks_arguments(call: ast.Call) -> bool:
    """Whether `*args` or `**kwargs` may pass more than can be seen."""
    return ast.Starred in map(type, call.args) or bool(unpacked_dicts(call))


def comma_separated(node: ast.expr) -> list[ast.expr]:
    """The parts of `a, b`, or a lone `a`: indices, targets, the classes of an `except`."""
    return node.elts if type(node) is ast.Tuple else [node]


def literal(node: ast.AST | None) -> Any:
    """The value of a constant or a negated number, else NOT_LITERAL."""
    if type(node) is ast.Constant:
        return node.value
    if type(node) is ast.UnaryOp and isinstance(node.op, ast.USub):
        value = literal(node.operand)
        return -value if isinstance(value, int | float) else NOT_LITERAL
    return NOT_LITERAL


def is_repeatable(node: ast.AST) -> bool:
    """Whether writing the expression twice costs little and changes nothing."""
    if type(node) is ast.Attribute:
        return is_repeatable(node.value)
    if type(node) is ast.Subscript:
        return is_repeatable(node.value) and is_repeatable(node.slice)
    return type(node) is ast.Name or literal(node) is not NOT_LITERAL


def same_code(first: ast.AST, second: ast.AST) -> bool:
    is_alike = type(first) is type(second) and last_name(first) == last_name(second)
    return is_alike and _code_of(first) == _code_of(second)


_code_of = memo(ast.unparse)
