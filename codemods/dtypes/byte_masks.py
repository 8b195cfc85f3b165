"""Pass bool masks where uint8 masks are no longer accepted.

Masks were uint8 until PyTorch 1.2. Today `masked_fill`, `masked_select`, `masked_scatter`,
`x[mask] = 0` and the attention layers raise an error unless the mask is bool.

```diff
-    scores = scores.masked_fill(padding, -1e9)
+    scores = scores.masked_fill(padding.bool(), -1e9)
```

The cast goes where the mask is used, so uint8 images, counts and arithmetic stay as they are. In
code for a release before 2.0, a mask of unknown dtype is cast too, which changes nothing if it is
bool already. An index is cast only if something shows that it is a mask. Reading `x[mask]` and
`torch.where` still take uint8 and are left alone.
"""

import ast

from torchmigrate.analysis.kinds import NONE, UNKNOWN, Items, Made, Tensor, only
from torchmigrate.analysis.library.tensors import MASKED
from torchmigrate.analysis.scripting import is_scripted
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    comma_separated,
    is_repeatable,
    method_name,
    project_of,
)
from torchmigrate.analysis.tensors.masks import COMPARED, Mask, is_mask, masks_of
from torchmigrate.analysis.tensors.methods import may_be_own_method
from torchmigrate.analysis.tensors.operations import as_functions, operation
from torchmigrate.analysis.tensors.usage import is_mask_elsewhere, is_tensor_elsewhere
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Edit, rename_method, replace

from ._releases import may_have_byte_masks

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="1.2", applies=may_have_byte_masks)

GIVE_BOOLS = ("bool", "eq", "ne", "gt", "ge", "lt", "le")
PADDING_MASKS = [f"{of}key_padding_mask" for of in ("", "src_", "tgt_", "memory_")]
# These may also be floats that are added to the scores.
ATTENTION_MASKS = ["attn_mask", "src_mask", "tgt_mask", "memory_mask", "mask"]


@codemod.on_method(*MASKED)
@codemod.on_call(*as_functions(*MASKED))
def masked(call: ast.Call) -> Outcomes:
    done = operation(call)
    mask = done.argument(0, "mask") if done else None
    if not done or not mask or not _may_be_bytes(mask):
        return
    if done.is_function or not may_be_own_method(call) or Mask.BYTE in masks_of(mask):
        yield Fix(mask, f"`{done.name}` no longer takes a uint8 mask", _as_bool(mask))


@codemod.on_keyword(*PADDING_MASKS, *ATTENTION_MASKS)
def attention(given: ast.keyword) -> Outcomes:
    call, mask = call_given(given.value), given.value
    layers = only(value_of(call.func), Made) if call else []
    if not any(each.name.startswith(("torch.nn.Multihead", "torch.nn.Transf")) for each in layers):
        return
    masks = masks_of(mask)
    if not (
        _may_be_bytes(mask) if given.arg in PADDING_MASKS else Mask.BYTE in masks and is_mask(masks)
    ):
        return
    message = "attention no longer takes a uint8 mask"
    if not is_repeatable(mask) or not (value_of(mask) & (NONE | UNKNOWN) or Mask.FOREIGN in masks):
        yield Fix(mask, message, _as_bool(mask))
    else:
        yield Fix(
            mask, message, replace(mask, "None if {mask} is None else {mask}.bool()", mask=mask)
        )


@codemod.on_node(ast.AugAssign)
def combined_in_place(node: ast.AugAssign) -> Outcomes:
    if not isinstance(node.op, ast.BitAnd | ast.BitOr | ast.BitXor | ast.Mult):
        return
    target = masks_of(node.target)
    if Mask.BOOL in target and is_mask(target) and Mask.BYTE in masks_of(node.value):
        yield Fix(node, "a bool mask cannot be updated with a uint8 one", _as_bool(node.value))


@codemod.on_node(ast.Assign, ast.AugAssign)
def filled_through_index(statement: ast.Assign | ast.AugAssign) -> Outcomes:
    """Assigning one value through a mask is `masked_fill_` underneath."""
    target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
    if isinstance(target, ast.Subscript):
        fixes = [*_assigned_at(target.slice)]
        yield from () if fixes and only(value_of(target.value), Items) else fixes


@codemod.on_method("index_put", "index_put_")
def put(call: ast.Call) -> Outcomes:
    if isinstance(indices := argument(call, 0, "indices"), ast.Tuple):
        yield from _assigned_at(indices)


def _assigned_at(indices: ast.expr) -> Outcomes:
    for index in comma_separated(indices):
        if not isinstance(index, ast.Constant | ast.Slice) and _is_byte_index(index):
            yield Fix(index, "assignment no longer takes a uint8 mask", _as_bool(index))


def _is_byte_index(index: ast.expr) -> bool:
    masks = masks_of(index)
    if (Mask.NO in masks and not _is_bytes_or_floats(index)) or not _may_be_bytes(index):
        return False
    if Mask.BYTE in masks or (is_mask(masks) and Mask.UNTYPED not in masks):
        return True
    return is_mask_elsewhere(index) and is_tensor_elsewhere(index)


def _is_bytes_or_floats(index: ast.expr) -> bool:
    """Floats cannot index, so they come from another call of the function that made it."""
    return {kind.dtype for kind in only(value_of(index), Tensor)} == {"byte", "float"}


def _may_be_bytes(mask: ast.expr) -> bool:
    if isinstance(mask, ast.Compare) or method_name(mask) in GIVE_BOOLS:
        return False
    masks, project = masks_of(mask), project_of(mask)
    if Mask.BYTE in masks:
        return True
    if isinstance(getattr(mask, "op", None), ast.Invert) and not project.may_predate("1.2"):
        return False  # Of a uint8 mask, this would have been true everywhere.
    if project.written_before("1.2"):
        return not masks <= COMPARED
    return bool(project.written_before("2.0")) and not masks <= COMPARED | {Mask.FOREIGN}


def _as_bool(mask: ast.expr) -> Edit:
    if is_scripted(mask):  # TorchScript has no `bool` method.
        return replace(mask, "{mask}.to($torch.bool)", mask=mask)
    if isinstance(mask, ast.Call) and method_name(mask) == "byte":
        return rename_method(mask, "bool")
    return replace(mask, "{mask}.bool()", mask=mask)
