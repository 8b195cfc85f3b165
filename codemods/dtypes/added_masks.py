"""Keep counting where masks are added.

Comparisons gave uint8 tensors, so their sum counted how many held. Since PyTorch 1.2 they give
bool tensors, whose sum is a logical or: `(a + b).eq(2)` is never true. Nothing raises an error.

```diff
-both = predicted + actual
+both = predicted.byte() + actual
```

A sum that is only compared with zero or used as a mask stays. Comparisons of things that may be
NumPy arrays are changed only if the sum is compared with a count. What is only sometimes a mask
goes through a helper. Adding in place to part of a mask is reported.
"""

import ast

from torchmigrate.analysis.kinds import Array, only
from torchmigrate.analysis.memo import recursive
from torchmigrate.analysis.syntax import literal, method_called_on, method_name, parent, source_of
from torchmigrate.analysis.tensors.masks import COMPARED, Mask, is_mask, masks_of
from torchmigrate.analysis.tensors.operations import (
    as_functions,
    operands_of,
    operation,
    other_operand,
)
from torchmigrate.analysis.tensors.usage import (
    is_mask_argument,
    is_subscript_index,
    is_surely_tensor,
    later_uses,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

from ._casts import as_bytes, as_numbers, may_all_be_masks, updated_as_bytes

codemod = Codemod(__name__, __doc__, Effect.SILENT, only_before="1.2")

MESSAGE = "adding comparisons is now a logical or, not a count"
OPERATORS = {ast.Gt: "gt", ast.GtE: "ge", ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt"}
TESTS_OF_TRUTH = {("gt", 0), ("ge", 1), ("eq", 0), ("ne", 0), ("lt", 1)}
TESTS_OF_COUNT = {("gt", 1), ("ge", 2), ("eq", 2), ("eq", 3), ("ne", 2), ("lt", 2)}


@codemod.on_node(ast.BinOp, ast.AugAssign)
def operator(node: ast.BinOp | ast.AugAssign) -> Outcomes:
    if isinstance(node.op, ast.Add):
        yield from _sum(node, *operands_of(node))


@codemod.on_method("add", "add_")
@codemod.on_call(*as_functions("add"))
def method(call: ast.Call) -> Outcomes:
    done = operation(call)
    if done and (other := done.argument(0, "other")):
        yield from _sum(call, done.subject, other)


def _sum(node: ast.AST, left: ast.expr, right: ast.expr) -> Outcomes:
    if isinstance(left, ast.Constant) or isinstance(right, ast.Constant):
        return
    sides = masks_of(left), masks_of(right)
    if not all(masks & COMPARED and is_mask(masks) for masks in sides):
        if all(Mask.UNKNOWN in masks for masks in sides) and _test_of(node) in TESTS_OF_COUNT:
            yield from _count_of_anything(node, left)
        elif isinstance(node, ast.BinOp) and _sometimes_counts(node) and (edit := as_numbers(left)):
            yield Fix(node, MESSAGE, edit)
        return
    uses = list(later_uses(node))
    if not _counts(uses):
        return
    if only(value_of(left), Array) or any(map(is_surely_tensor, (left, right, node))):
        if isinstance(node, ast.AugAssign):
            yield updated_as_bytes(node, "+", MESSAGE)
        elif method_name(node) == "add_":
            yield Report(node, MESSAGE, "make the mask uint8 with `.byte()` where it is created")
        else:
            yield Fix(node, MESSAGE, as_bytes(left))
    elif any(_test_of(use) in TESTS_OF_COUNT for use in uses):
        yield from _count_of_anything(node, left)
    elif not source_of(node).has_text("numpy") and any(map(method_called_on, uses)):
        yield Report(node, MESSAGE, "if these are tensors, call `.byte()` on the first")


def _sometimes_counts(node: ast.BinOp) -> bool:
    is_open = may_all_be_masks(node.left, node.right) and Mask.BOOL in masks_of(node.right)
    return is_open and _counts(list(later_uses(node)))


def _count_of_anything(node: ast.AST, left: ast.expr) -> Outcomes:
    """Multiplying by one makes bools integers, and changes no other number."""
    is_scaled = literal(getattr(left, "left", None)) == 1
    may_be_mask = method_called_on(node) or masks_of(left) & COMPARED
    if isinstance(node, ast.BinOp) and may_be_mask and not is_scaled:
        yield Fix(node, MESSAGE, replace(left, "1 * {mask}", mask=left))


def _counts(uses: list[ast.AST]) -> bool:
    final = [use for use in uses if not isinstance(parent(use), ast.Assign)]
    return not final or not all(map(_tests_truth, final))


@recursive(empty=True, too_deep=False)
def _tests_truth(use: ast.AST) -> bool:
    total = parent(use)
    if isinstance(total, ast.BinOp) and isinstance(total.op, ast.Add):
        other = masks_of(other_operand(total, use))
        return is_mask(other) and not _counts(list(later_uses(total)))
    if method_name(method_called_on(use)) in ("nonzero", "any", "all", "bool"):
        return True
    return _test_of(use) in TESTS_OF_TRUTH or is_subscript_index(use) or is_mask_argument(use)


def _test_of(use: ast.AST) -> tuple[str | None, object] | None:
    """`("gt", 0)` for both `use > 0` and `use.gt(0)`."""
    above, call = parent(use), method_called_on(use)
    if isinstance(above, ast.Compare) and above.left is use:
        return OPERATORS.get(type(above.ops[0])), literal(above.comparators[0])
    return (method_name(call), literal(call.args[0])) if call and call.args else None
