"""Formulas that show a division to be of integers, whatever is known of its operands."""

import ast

from torchmigrate.analysis.flow import nearby_consumers
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.scopes import running_scope
from torchmigrate.analysis.syntax import (
    call_given,
    call_of,
    is_inside,
    literal,
    parent,
    same_code,
    source_of,
)
from torchmigrate.analysis.tensors.operations import operands_of, operation
from torchmigrate.sources.source import Source

_ROUND_DOWN = ("builtins.int", "math.floor", "numpy.floor", "numpy.int")


def reads_as_whole(division: ast.BinOp) -> bool:
    return (
        _counts_windows(division)
        or any(_multiplies_back(use, division) for use in nearby_consumers(division))
        or any(_is_remainder_of(other, division) for other in _remainders(source_of(division)))
    )


def is_rounded_down(division: ast.AST) -> bool:
    """Whether it, or it plus an integer, goes straight into `int` or `floor`."""
    call = call_given(parent(division) if _adds_one(parent(division)) else division)
    return bool(call and qualified_name(call.func) in _ROUND_DOWN)


def _adds_one(node: ast.AST) -> bool:
    if not isinstance(node, ast.BinOp) or not isinstance(node.op, ast.Add):
        return False
    return any(type(number) is int and number == 1 for number in map(literal, operands_of(node)))


def _counts_windows(division: ast.BinOp) -> bool:
    """`(n + k - 1) / k`, and a convolution's `(n - k) / stride + 1`."""
    dividend = division.left
    if not isinstance(dividend, ast.BinOp) or not isinstance(dividend.op, ast.Add | ast.Sub):
        return False
    terms = list(ast.walk(dividend))
    rounds_up = literal(dividend.right) == 1 and any(same_code(it, division.right) for it in terms)
    return (isinstance(dividend.op, ast.Sub) and rounds_up) or _adds_one(parent(division))


@memo
def _remainders(source: Source) -> list[ast.AST]:
    index = source.index
    named = [*index.attributes.get("fmod", ()), *index.attributes.get("remainder", ())]
    operators = [each for each in index.of_type(ast.BinOp) if type(each.op) is ast.Mod]
    return [*operators, *filter(None, map(call_of, named))]


def _multiplies_back(quotient: ast.AST, division: ast.BinOp) -> bool:
    """`n / k * k` would be `n` again, and `n - quotient * k` zero."""
    product = parent(quotient)
    if not isinstance(product, ast.BinOp) or not isinstance(product.op, ast.Mult):
        return False
    if quotient is not division and not isinstance(getattr(parent(product), "op", None), ast.Sub):
        return False
    return any(same_code(factor, division.right) for factor in operands_of(product))


def _is_remainder_of(other: ast.AST, division: ast.BinOp) -> bool:
    if not is_inside(other, running_scope(division)):
        return False
    if isinstance(other, ast.BinOp):
        is_test = isinstance(parent(other), ast.Compare)  # Of a size, that it divides evenly.
        return not is_test and all(map(same_code, operands_of(other), operands_of(division)))
    done = operation(other)
    return done is not None and same_code(done.subject, division.left)
