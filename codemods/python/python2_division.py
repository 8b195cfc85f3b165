"""Keep Python 2's division of integers whole.

In Python 2, `/` between integers rounded down. Today it gives a float, which fails as a size or
an index and silently changes everything else.

```diff
-steps = len(ids) / BATCH_SIZE
+steps = len(ids) // BATCH_SIZE
```

In code for Python 2 that lacks `from __future__ import division`, `/` becomes `//` if both sides
are known to be integers, or if the result is used where only an integer works. In other code
only that use counts, and it must be on the spot if something in the project is for Python 3 only.
Where the sides may be integers or floats, a small helper looks at them; in a file that uses torch
or NumPy, only if something else points to integers, as a divisor of `2` does.
Tensors are left to `integer-division`.
"""

import ast

from torchmigrate.analysis.classes import class_of_self
from torchmigrate.analysis.dialect import (
    has_python_3_code,
    imports_future,
    is_python_2,
    never_ran_on_python_3,
)
from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Array, Scalar, Tensor, only, some
from torchmigrate.analysis.memo import recursive
from torchmigrate.analysis.python_guards import has_alternative
from torchmigrate.analysis.syntax import (
    is_repeatable,
    literal,
    parent,
    source_of,
)
from torchmigrate.analysis.tensors.operations import operands_of
from torchmigrate.analysis.values import scalar_types, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Edit, Helper, replace, replace_operator, replace_statement

from .._shared.whole_division import is_rounded_down, reads_as_whole
from ._sizes import KEEPS_WHOLE, is_size

codemod = Codemod(__name__, __doc__, Effect.SILENT)

Division = ast.BinOp | ast.AugAssign
MESSAGE = "Python 2 rounded this division down"
DIVIDE = Helper(
    "divide_keeping_integers",
    '''
def divide_keeping_integers(a, b):
    """`a / b`, rounded down if both are integers."""
    are_whole = isinstance(a, numbers.Integral) and isinstance(b, numbers.Integral)
    return a // b if are_whole else a / b
''',
    ("numbers",),
)


@codemod.on_node(ast.BinOp, ast.AugAssign)
def division(node: Division) -> Outcomes:
    if not isinstance(node.op, ast.Div) or any(
        type(literal(side)) is float for side in operands_of(node)
    ):
        return
    source = source_of(node)
    if not is_python_2(source) or imports_future(source, "division"):
        if _fails_as_size(node):
            message = "`/` gives a float, and an integer is needed here"
            yield Fix(node, message, replace_operator(node, "//"), effect=Effect.CRASH)
    elif not never_ran_on_python_3(source) and not is_size(node):
        return
    elif _is_whole(node) or (_may_be_whole(node) and is_size(node)):
        yield Fix(node, MESSAGE, replace_operator(node, "//"))
    elif _is_often_whole(node):
        yield Fix(node, MESSAGE, _through_helper(node))


@codemod.on_reference("operator.div")
def function(node: ast.expr) -> Outcomes:
    if isinstance(node, ast.Attribute) and not has_alternative(node):
        edit = replace(node, "{divide}", divide=DIVIDE)
        yield Fix(node, "Python 3 has no `operator.div`", edit, effect=Effect.CRASH)


def _fails_as_size(node: Division) -> bool:
    """Code that shows nothing of Python 3 may be for Python 2, though it shows nothing of that."""
    source = source_of(node)
    if is_size(node, follow=False, trusts_unseen=False):
        return (_is_whole(node) or _may_be_whole(node)) and not some(value_of(node), Array)
    if imports_future(source, "division") or has_python_3_code(source.project):
        return False
    return _may_be_whole(node) and is_size(node, trusts_unseen=False)


def _through_helper(node: Division) -> Edit:
    a, b = operands_of(node)
    if isinstance(node, ast.AugAssign):
        return replace_statement(node, "{a} = {divide}({a}, {b})", divide=DIVIDE, a=a, b=b)
    return replace(node, "{divide}({a}, {b})", divide=DIVIDE, a=a, b=b)


def _is_often_whole(node: Division) -> bool:
    """Among tensors and arrays, most values that cannot be seen are floats."""
    if not all(map(_may_be_integer, operands_of(node))) or is_rounded_down(node):
        return False
    text = source_of(node).text
    if "torch" not in text and "numpy" not in text:
        return isinstance(node, ast.BinOp) or is_repeatable(node.target)
    if not isinstance(node, ast.BinOp):
        return False
    is_seen = all(only(value_of(side), Scalar) for side in operands_of(node))
    above = parent(node)
    is_exponent = isinstance(above, ast.BinOp) and type(above.op) is ast.Pow and above.right is node
    return is_seen or is_exponent or _divides_size(node) or reads_as_whole(node)


def _divides_size(node: ast.BinOp) -> bool:
    """Floats were divided by `2.` in Python 2, out of habit, and settings are mostly counts."""
    is_setting = isinstance(node.left, ast.Attribute) and not class_of_self(node.left.value)
    return is_setting or type(literal(node.right)) is int


def _may_be_integer(node: ast.expr) -> bool:
    """A sum that starts at 0 and grows by floats does not count."""
    value = value_of(node) - NONE
    types = {scalar.type for scalar in some(value, Scalar)}
    if not value or not value - UNKNOWN <= {*some(value, Scalar)} or types == {"str"}:
        return False
    if "float" in types and any(isinstance(made, ast.AugAssign) for made, _ in producers(node)):
        return False
    if isinstance(node, ast.BinOp):
        return all(map(_may_be_integer, operands_of(node)))
    return types != {"float"}


@recursive(empty=True, too_deep=False)
def _is_whole(node: ast.AST) -> bool:
    """Whether Python 2 gave an integer, which it did for a division of two."""
    if isinstance(node, Division) and isinstance(node.op, KEEPS_WHOLE):
        return all(_is_whole(side) for side in operands_of(node))
    if arrays := only(value_of(node), Array):
        return all(array.dtype == "int" for array in arrays)
    types = scalar_types(node) - {"none", "str"}
    if "number" not in types:
        return bool(types) and types <= {"int", "bool"}
    made = [part.node for part in producers(node)]
    return all(maker and maker is not node and _is_whole(maker) for maker in made)


def _may_be_whole(node: Division) -> bool:
    values = [value_of(side) for side in operands_of(node)]
    has_float = any(scalar.type == "float" for value in values for scalar in some(value, Scalar))
    return not has_float and not any(some(value, Tensor) or some(value, Array) for value in values)
