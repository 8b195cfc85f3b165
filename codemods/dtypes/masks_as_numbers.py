"""Cast comparisons to uint8 where they are used as numbers.

Comparisons gave uint8 tensors. Since PyTorch 1.2 they give bool tensors, on which subtraction,
negation, `abs`, `argmax`, `argmin`, `topk` and matrix products raise an error.

```diff
-only_first = first - second
+only_first = first.byte() - second.byte()
```

`mask ^ 1` and `mask * -1 + 1` are cast where they index, since an int64 result would be taken
for positions. So are `mask * 255`, an image, and `tolist`. uint8 wraps below zero, as before.
`1 - mask` has a codemod of its own. What is only sometimes a mask goes through a helper.
"""

import ast

from torchmigrate.analysis.kinds import Tensor, some
from torchmigrate.analysis.syntax import literal, method_called_on, project_of, receiver
from torchmigrate.analysis.tensors.masks import Mask, is_complement, is_mask, masks_of, scaled_mask
from torchmigrate.analysis.tensors.operations import as_functions, operands_of, operation
from torchmigrate.analysis.tensors.usage import is_surely_tensor
from torchmigrate.analysis.values import is_tensor, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

from ._casts import WHITE, as_bytes, as_numbers, may_all_be_masks, updated_as_bytes
from ._releases import may_have_byte_masks

codemod = Codemod(__name__, __doc__, Effect.CRASH, applies=may_have_byte_masks)

NEED_NUMBERS = ("argmax", "argmin", "topk", "kthvalue", "abs", "neg", "sub", "median", "bincount")
WITH_NUMBER: dict[type, str] = {ast.Add: "+", ast.Mult: "*", ast.BitXor: "^"}
PRODUCTS = ("mm", "bmm", "matmul", "mv", "dot")
MESSAGE = "a comparison now gives a bool tensor, which is not a number"


@codemod.on_node(ast.BinOp, ast.AugAssign)
def binary(node: ast.BinOp | ast.AugAssign) -> Outcomes:
    left, right = operands_of(node)
    subtracts = isinstance(node.op, ast.Sub) and not is_complement(node)
    with_number = WITH_NUMBER.get(type(node.op)) if type(literal(right)) is int else None
    sign = "-" if subtracts else with_number
    if isinstance(node, ast.AugAssign) and sign and _is_bool(left, node):
        yield updated_as_bytes(node, sign, MESSAGE)
    elif sign == "*" and literal(right) == WHITE and project_of(node).written_before("1.2"):
        yield from _cast(node, left)
    elif isinstance(node.op, ast.MatMult) and isinstance(node, ast.BinOp):
        yield from _between_masks(node, left, right)
    elif subtracts:
        casts = list(_cast(node, left, right))
        yield from casts or _between_masks(node, left, right)
    elif (mask := scaled_mask(node)) and _is_bool(mask, node):
        message = "arithmetic on a comparison now gives positions, not a mask"
        yield Fix(node, message, as_bytes(mask), effect=Effect.SILENT)


@codemod.on_node(ast.Assign)
def stored_in_mask(statement: ast.Assign) -> Outcomes:
    """A tensor as an index needs the same dtype on both sides."""
    target = statement.targets[0]
    if not isinstance(target, ast.Subscript) or not some(value_of(target.slice), Tensor):
        return
    holder = masks_of(target.value) - {Mask.FOREIGN}
    if holder == {Mask.BYTE}:
        yield from _cast(statement.value, statement.value)
    elif holder == {Mask.BOOL} and masks_of(statement.value) == {Mask.BYTE}:
        edit = replace(statement.value, "{mask}.bool()", mask=statement.value)
        yield Fix(statement.value, "a bool mask cannot be updated with a uint8 one", edit)


@codemod.on_method("tolist")
def listed(call: ast.Call) -> Outcomes:
    if project_of(call).written_before("1.2") and _is_bool(receiver(call), call):
        message = "a comparison now gives `True` and `False`, not 1 and 0"
        yield Fix(call, message, as_bytes(receiver(call)), effect=Effect.SILENT)


@codemod.on_call("torch.ByteTensor")
def wrapped(call: ast.Call) -> Outcomes:
    if len(call.args) == 1 and is_tensor(call.args[0]):
        yield from _cast(call, call.args[0])


@codemod.on_node(ast.UnaryOp)
def negation(node: ast.UnaryOp) -> Outcomes:
    if isinstance(node.op, ast.USub):
        yield from _cast(node, node.operand)


@codemod.on_method(*NEED_NUMBERS)
@codemod.on_call(*as_functions(*NEED_NUMBERS))
def method(call: ast.Call) -> Outcomes:
    if done := operation(call):
        yield from _cast(call, done.subject, done.argument(0) if done.name == "sub" else None)


@codemod.on_method(*PRODUCTS)
@codemod.on_call(*as_functions(*PRODUCTS))
def product(call: ast.Call) -> Outcomes:
    if (done := operation(call)) and (other := done.argument(0, "mat2", "other", "vec")):
        yield from _between_masks(call, done.subject, other)


def _between_masks(node: ast.AST, *operands: ast.expr) -> Outcomes:
    """Both had one dtype, so a mask only ever met another mask."""
    if (
        isinstance(node, ast.expr)
        and project_of(node).written_before("1.2")
        and may_all_be_masks(*operands)
    ):
        edits = list(filter(None, map(as_numbers, operands)))
        yield from [Fix(node, MESSAGE, *edits)] if edits else []


def _cast(node: ast.AST, *operands: ast.expr | None) -> Outcomes:
    if edits := [as_bytes(each) for each in operands if each and _is_bool(each, node)]:
        yield Fix(node, MESSAGE, *edits)


def _is_bool(operand: ast.expr, result: ast.AST) -> bool:
    if isinstance(operand, ast.Constant) or not is_mask(masks := masks_of(operand)):
        return False
    if Mask.UNTYPED in masks:
        # NumPy refuses to subtract bools too, and Python's have no methods.
        is_difference = isinstance(getattr(result, "op", None), ast.Sub) and method_called_on(
            result
        )
        return bool(is_difference) or is_surely_tensor(operand) or is_surely_tensor(result)
    return Mask.BOOL in masks
