"""Mend or report arithmetic between an integer tensor and a float.

Before PyTorch 1.3 the float was cut to an integer and the result stayed an integer tensor, so
`counts * 0.5` was all zeros and `100. * correct / n` lost its fraction. Today the result is a
float tensor, or in place an error.

```diff
-counts -= 1.0
+counts -= 1
```

A whole float becomes an integer where the float would fail: in place, and in an index. A moving
average of a `state_dict` skips its integer entries, the batch norms' counters. Anywhere else, as in
`100. * correct / total`, the old result was usually a bug, so the code is left and reported.
"""

import ast

from torchmigrate.analysis.kinds import Scalar, only
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import (
    literal,
    method_name,
    parent,
    receiver,
    statement_of,
)
from torchmigrate.analysis.tensors.usage import uses_as_index
from torchmigrate.analysis.values import scalar_types, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

from ._counters import skipping_counters
from ._integers import is_float, is_whole, is_whole_tensor, old_value

codemod = Codemod(__name__, __doc__, Effect.SILENT, only_before="1.3")

ARITHMETIC = ast.Mult | ast.Div | ast.Add | ast.Sub
MAKE_WHOLE_FLOATS = ("builtins.float", "numpy.ceil", "numpy.floor", "numpy.round")
UPDATE = "an integer tensor cannot be updated with a float, which used to be cut off"


@codemod.on_node(ast.BinOp)
def arithmetic(node: ast.BinOp) -> Outcomes:
    if not isinstance(node.op, ARITHMETIC):
        return
    for number, other in ((node.left, node.right), (node.right, node.left)):
        if (
            _is_whole_float(number, node)
            and _is_integer_tensor(other)
            and uses_as_index(node, True)
        ):
            yield _as_integer(number)
        elif _has_fraction(number, node) and _is_integer_tensor(other):
            yield Report(
                node,
                "an integer tensor and a float gave integers, and now give floats",
                "check that the exact result is wanted, and say so with `.float()`",
            )


@codemod.on_node(ast.AugAssign)
def in_place(node: ast.AugAssign) -> Outcomes:
    if not isinstance(node.op, ARITHMETIC):
        return
    if _scales(node) or _scales(node.value):
        yield from _of_state(node, node.target)
    if scalar_types(node.value) == {"float"} and all(map(is_whole_tensor, old_value(node.target))):
        remedy = "make the tensor a float one, or use `int()`"
        is_exact = _is_whole_float(node.value, node)
        yield _as_integer(node.value) if is_exact else Report(node, UPDATE, remedy, Effect.CRASH)


@codemod.on_method("mul_", "div_", "add_", "sub_")
def in_place_method(call: ast.Call) -> Outcomes:
    name, given = method_name(call), call.args
    if name in ("mul_", "div_") or given[1:] or call.keywords or any(map(_scales, given)):
        yield from _of_state(statement_of(call), receiver(call))
    if name != "div_" and len(given) == 1 and _is_whole_float(given[0], call):
        yield from [_as_integer(given[0])] if _is_integer_tensor(receiver(call)) else ()


def _scales(node: ast.AST) -> bool:
    return isinstance(getattr(node, "op", None), ast.Mult | ast.Div)


def _is_whole_float(number: ast.expr, arithmetic: ast.AST) -> bool:
    if isinstance(getattr(arithmetic, "op", None), ast.Div):
        return False
    if isinstance(number, ast.Call):
        return qualified_name(number.func) in MAKE_WHOLE_FLOATS
    return type(value := literal(number)) is float and value.is_integer()


def _as_integer(number: ast.expr) -> Fix:
    message = "a float now makes the integer tensor's result a float one"
    whole = "$builtins.int({it})" if isinstance(number, ast.Call) else str(int(literal(number)))
    return Fix(number, message, replace(number, whole, it=number), effect=Effect.CRASH)


def _of_state(update: ast.stmt, entry: ast.expr) -> Outcomes:
    if edit := skipping_counters(update, entry):
        yield Fix(update, UPDATE, edit, effect=Effect.CRASH)


def _is_integer_tensor(node: ast.expr) -> bool:
    """A count that starts as 0 may also be a Python integer."""
    value = old_value(node)
    return any(map(is_whole_tensor, value)) and all(map(is_whole, value))


def _has_fraction(number: ast.expr, node: ast.BinOp) -> bool:
    """Whether the operand is a float that makes the result, or its quotient, fractional."""
    divides = any(type(getattr(each, "op", None)) is ast.Div for each in (node, parent(node)))
    if type(value := literal(number)) is float:
        return divides or not value.is_integer()
    scalars = only(value_of(number), Scalar) if divides or type(node.op) is ast.Mult else []
    return bool(scalars) and all(map(is_float, scalars))
