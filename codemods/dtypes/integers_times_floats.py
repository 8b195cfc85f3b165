"""Report arithmetic between an integer tensor and a float.

Before PyTorch 1.3 the float was cut to an integer and the result stayed an integer tensor, so
`counts * 0.5` was all zeros and `100. * correct / n` lost its fraction. Today the result is a
float tensor, or in place an error.

```python
accuracy = 100. * correct / total
```

The old result was usually a bug, so the code is left as it is.
"""

import ast

from torchmigrate.analysis.kinds import Scalar, only
from torchmigrate.analysis.syntax import literal, parent
from torchmigrate.analysis.values import scalar_types, value_of
from torchmigrate.engine.codemod import Codemod, Outcomes, Report
from torchmigrate.plan import Effect

from ._integers import is_float, is_whole, is_whole_tensor, old_value

codemod = Codemod(__name__, __doc__, Effect.SILENT, only_before="1.3")

ARITHMETIC = ast.Mult | ast.Div | ast.Add | ast.Sub


@codemod.on_node(ast.BinOp)
def arithmetic(node: ast.BinOp) -> Outcomes:
    if not isinstance(node.op, ARITHMETIC):
        return
    for number, other in ((node.left, node.right), (node.right, node.left)):
        if _has_fraction(number, node) and _is_integer_tensor(other):
            yield Report(
                node,
                "an integer tensor and a float gave integers, and now give floats",
                "check that the exact result is wanted, and say so with `.float()`",
            )


@codemod.on_node(ast.AugAssign)
def in_place(node: ast.AugAssign) -> Outcomes:
    if not isinstance(node.op, ARITHMETIC) or scalar_types(node.value) != {"float"}:
        return
    if all(map(is_whole_tensor, old_value(node.target))):
        message = "an integer tensor cannot be updated with a float, which used to be cut off"
        yield Report(node, message, "make the tensor a float one, or use `int()`", Effect.CRASH)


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
