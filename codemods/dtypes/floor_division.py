"""Keep `//` on tensors rounding towards zero.

Despite its name, floor division of tensors truncated: `-7 // 2` was -3. Since PyTorch 1.13 it
rounds down to -4, as Python does. Nothing raises an error.

```diff
-centres = (left + right) // 2
+centres = torch.div(left + right, 2, rounding_mode="trunc")
```

Indices, counts and other tensors that cannot be negative keep `//`, and so does anything that is
not seen to be a tensor. What is only sometimes a tensor goes through a small helper. Under a lower
bound such as `torch>=1.7`, code that may have been edited since 1.13 stays.
"""

import ast

from torchmigrate.analysis.evidence import demands_tensor
from torchmigrate.analysis.flow import nearby_consumers, producers
from torchmigrate.analysis.kinds import UNKNOWN, Scalar, Tensor, only, some
from torchmigrate.analysis.library.dtypes import dtype_of
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.syntax import last_name, method_called_on, method_name
from torchmigrate.analysis.tensors.operations import (
    WITH_INDICES,
    as_functions,
    operands_of,
    operation,
    rearranged_from,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.era import may_be_written_since
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Helper, rename_attribute, replace

from ._integers import is_whole_tensor, old_value, truncating

codemod = Codemod(
    __name__,
    __doc__,
    Effect.SILENT,
    needs="1.8",
    only_before="1.13",
    applies=lambda project: not may_be_written_since(project, "1.13"),
)

MESSAGE = "`//` on tensors now rounds negative numbers down, not towards zero"
NEVER_NEGATIVE = {"argmax", "argmin", "argsort", "nonzero", "multinomial", "randperm", "abs",
                  "size", "len", "numel"}  # fmt: skip
MAX_STEPS = 6
DIVIDE = Helper(
    "truncate_if_tensor",
    '''
def truncate_if_tensor(a, b):
    """`a // b`, rounded towards zero for a tensor."""
    return torch.div(a, b, rounding_mode="trunc") if torch.is_tensor(a) else a // b
''',
)


@codemod.on_node(ast.BinOp, ast.AugAssign)
def operator(node: ast.BinOp | ast.AugAssign) -> Outcomes:
    if not isinstance(node.op, ast.FloorDiv):
        return
    left, right = operands_of(node)
    is_tensor = only(old_value(left), Tensor) or (
        isinstance(node, ast.BinOp) and only(old_value(right), Tensor)
    )
    is_unseen = isinstance(node, ast.BinOp) and not is_tensor and old_value(left) == UNKNOWN
    if (is_tensor or (is_unseen and _gives_tensor(node))) and _may_be_negative(left, right):
        yield Fix(node, MESSAGE, truncating(node))
    elif _is_sometimes_tensor(node) and _may_be_negative(left, right):
        assert isinstance(node, ast.BinOp)
        yield Fix(node, MESSAGE, replace(node, "{by}({a}, {b})", by=DIVIDE, a=left, b=right))


@codemod.on_method("floor_divide", "floor_divide_")
@codemod.on_call(*as_functions("floor_divide"))
def method(call: ast.Call) -> Outcomes:
    done = operation(call)
    divisor = done.argument(0, "other") if done else None
    if not done or not divisor or not isinstance(call.func, ast.Attribute):
        return
    if only(value_of(call), Tensor) and _may_be_negative(done.subject, divisor):
        renamed = rename_attribute(call.func, done.name.replace("floor_divide", "div"))
        yield Fix(call, MESSAGE, renamed, truncating(call))


def _is_sometimes_tensor(node: ast.AST) -> bool:
    """An attribute that is also a Python number is a size, which only seems to hold tensors."""
    if not isinstance(node, ast.BinOp):
        return False
    value = old_value(node.left)
    is_size = isinstance(node.left, ast.Attribute) and some(value, Scalar)
    return not is_size and any(map(is_whole_tensor, value))


def _gives_tensor(node: ast.AST) -> bool:
    """As a use in its own function shows. Far uses are blurred by containers."""
    return any(
        demands_tensor(use) or method_name(method_called_on(use)) in ("float", "cuda")
        for use in nearby_consumers(node)
    )


def _may_be_negative(dividend: ast.expr, divisor: ast.expr) -> bool:
    has_signed_divisor = isinstance(divisor, ast.UnaryOp) or (
        only(value_of(divisor), Tensor) and not _is_natural(divisor)
    )
    return bool(has_signed_divisor) or not _is_natural(dividend)


def _is_natural(node: ast.AST, steps: int = MAX_STEPS) -> bool:
    if dtype_of(value_of(node)) in ("byte", "bool", "comparison"):
        return True
    return steps > 0 and all(_makes_natural(part, steps - 1) for part in producers(node))


def _makes_natural(part: Part, steps: int) -> bool:
    node, path = part
    if isinstance(node, ast.Call):
        name = last_name(node.func)
        if name in NEVER_NEGATIVE or (name in WITH_INDICES and path[:1] == (1,)):
            return True
        if name == "arange":
            return len(node.args) == 1
        if name in ("sum", "long") and (done := operation(node)):
            return _is_natural(done.subject, steps)
    if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.Sub):
        return _is_natural(node.left, steps) and _is_natural(node.right, steps)
    if isinstance(node, ast.Constant):
        return True
    source = rearranged_from(node) if node else None
    return source is not None and _is_natural(source, steps)
