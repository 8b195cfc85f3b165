"""The tests and `try` statements that decide whether a piece of code runs."""

import ast
import operator
from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any, NamedTuple, cast

from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.syntax import (
    Def,
    ancestors,
    block_of,
    enclosing,
    is_compound,
    last_name,
    parent,
    position,
    statement_of,
)

Branching = ast.If | ast.IfExp
COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt, ast.LtE: operator.le,
    ast.Gt: operator.gt, ast.GtE: operator.ge, ast.Is: operator.eq, ast.IsNot: operator.ne,
}  # fmt: skip


class Condition(NamedTuple):
    """Code runs only if `test` comes out as `outcome`."""

    test: ast.expr
    outcome: bool


def enclosing_choice(node: ast.AST) -> Branching | None:
    return enclosing(node, cast("type[Branching]", Branching))


def negated(test: ast.AST | None) -> ast.expr | None:
    """`x` in `not x`."""
    return test.operand if type(test) is ast.UnaryOp and type(test.op) is ast.Not else None


def set_by_parent(node: ast.AST) -> Iterator[Condition]:
    """The conditions of the `if`, `and`, `or` or `case` that directly holds a node."""
    above = parent(node)
    if isinstance(above, ast.If) and isinstance(node, ast.stmt):
        yield Condition(above.test, block_of(node) is above.body)
    elif isinstance(above, ast.IfExp) and node is not above.test:
        yield Condition(above.test, node is above.body)
    elif isinstance(above, ast.BoolOp) and isinstance(node, ast.expr):
        for earlier in above.values[: above.values.index(node)]:
            yield Condition(earlier, isinstance(above.op, ast.And))
    elif isinstance(above, ast.match_case) and isinstance(above.pattern, ast.MatchValue):
        yield Condition(above.pattern.value, True)


def conditions_around(node: ast.AST) -> Iterator[Condition]:
    """Innermost first: the branches that hold a node, and its function's early returns."""
    for child in (node, *ancestors(node)):
        yield from set_by_parent(child)
        if isinstance(child, ast.stmt) and isinstance(function := parent(child), Def):
            for earlier in _early_returns(function):
                if position(earlier) < position(child):
                    yield Condition(earlier.test, False)


@memo
def _early_returns(function: Def) -> list[ast.If]:
    tests = (each for each in function.body if isinstance(each, ast.If))
    return [test for test in tests if isinstance(test.body[-1], ast.Return)]


def is_truth_value(node: ast.AST) -> bool:
    """Whether it is a test itself, or an operand of `not`, `and` or `or`."""
    above = parent(node)
    is_logic = isinstance(above, ast.BoolOp) or negated(above) is node
    return is_logic or getattr(above, "test", None) is node


def is_only_tested(node: ast.AST) -> bool:
    """Whether nothing but its truth is used. In `n = a or b`, the value of `a` is too."""
    above = parent(node)
    return is_only_tested(above) if isinstance(above, ast.BoolOp) else is_truth_value(node)


def precedes(statement: ast.stmt, node: ast.AST) -> bool:
    """Whether every way to the node passes the statement."""
    return any(
        isinstance(above, ast.stmt)
        and block_of(above) is block_of(statement)
        and position(above) > position(statement)
        for above in (node, *ancestors(node))
    )


def always_passes(block: Iterable[ast.stmt], statements: Container[ast.AST]) -> bool:
    """Whether every way to the end of a block passes one of the statements."""
    return any(
        always_passes(each.body, statements) and always_passes(each.orelse, statements)
        if isinstance(each, ast.If)
        else isinstance(each, ast.Raise) or (each in statements and not is_compound(each))
        for each in block
    )


def exclude_each_other(first: ast.AST, second: ast.AST) -> bool:
    """Whether the two stand in different branches of one choice."""
    opposite = {(test, not outcome) for test, outcome in conditions_around(first)}
    return not opposite.isdisjoint(conditions_around(second))


def attempts_around(node: ast.AST) -> Iterator[tuple[ast.Try, ast.AST]]:
    """Each `try` around a node, with its statement or handler that holds the node."""
    for child in (node, *ancestors(node)):
        if isinstance(above := parent(child), ast.Try):
            yield above, child


def only_imports(attempt: ast.Try) -> bool:
    return all(isinstance(each, ast.Import | ast.ImportFrom) for each in attempt.body)


def recovers_from(handler: ast.ExceptHandler) -> set[str | None]:
    """The names of the errors after which a handler lets the program go on."""
    if isinstance(handler.body[-1], ast.Raise):
        return set()
    return set(map(last_name, ast.walk(handler.type))) if handler.type else {"Exception"}


def may_be_caught(node: ast.AST, error: str) -> bool:
    """Whether it stands anywhere in a `try` that names the error and goes on."""
    attempts = (attempt for attempt, part in attempts_around(node) if part in attempt.body)
    return any(error in recovers_from(each) for attempt in attempts for each in attempt.handlers)


def is_expected_to_raise(node: ast.AST, error: str) -> bool:
    """Whether its statement stands alone in a `try` or a test's `with` that names the error."""
    statement = statement_of(node)
    holder = parent(statement)
    if not isinstance(holder, ast.Try | ast.With) or holder.body != [statement]:
        return False
    if isinstance(holder, ast.Try):
        return any(error in recovers_from(handler) for handler in holder.handlers)
    return any(error in map(last_name, ast.walk(item)) for item in holder.items)
