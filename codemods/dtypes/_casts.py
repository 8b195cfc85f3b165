"""Casts that give old code the dtype that it used to get."""

import ast

from torchmigrate.analysis.kinds import Array, Tensor, only
from torchmigrate.analysis.library.methods import CASTS
from torchmigrate.analysis.syntax import (
    last_name,
    method_called_on,
    method_name,
    project_of,
    text_of,
    unpacked_dicts,
    without_call,
)
from torchmigrate.analysis.tensors.masks import Mask, masks_of
from torchmigrate.analysis.tensors.operations import rearranged_from
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Fix, Report
from torchmigrate.rewriting import Edit, Helper, change_call, replace, replace_statement

from .._shared.float_dtype import default_float

WHITE = 255
"""What is multiplied or divided by this is an image."""
AS_NUMBERS = Helper(
    "as_numbers",
    '''def as_numbers(value):
    """The value, or for a mask its zeros and ones: bool tensors do no arithmetic."""
    return value.byte() if getattr(value, "dtype", None) is torch.bool else value
''',
)


def as_numbers(operand: ast.expr) -> Edit | None:
    """For what may be a comparison's result, or something else."""
    masks = masks_of(operand)
    if masks == {Mask.BOOL}:
        return as_bytes(operand)
    edit = replace(operand, "{helper}({operand})", helper=AS_NUMBERS, operand=operand)
    return edit if Mask.BOOL in masks else None


def as_bytes(mask: ast.expr) -> Edit:
    if only(value_of(mask), Array):
        return replace(mask, '{mask}.astype("uint8")', mask=mask)
    return replace(mask, "{mask}.byte()", mask=mask)


def updated_as_bytes(node: ast.AugAssign, operator: str, message: str) -> Fix | Report:
    """A bool tensor cannot change its dtype in place, so the name gets a new tensor."""
    if isinstance(node.target, ast.Subscript) or only(value_of(node.target), Array):
        return Report(node, message, "make the mask uint8 with `.byte()` where it is created")
    other = (
        "{other}.byte()" if operator == "-" and only(value_of(node.value), Tensor) else "{other}"
    )
    template = f"{{mask}} = {{mask}}.byte() {operator} {other}"
    return Fix(node, message, replace_statement(node, template, mask=node.target, other=node.value))


def with_float_dtype(call: ast.Call) -> Edit:
    dtype = default_float(project_of(call))
    unpacked = unpacked_dicts(call)
    if unpacked:  # They may hold a dtype, which then wins.
        return replace(unpacked[0], '{"dtype": {dtype}, **{rest}}', dtype=dtype, rest=unpacked[0])
    return change_call(call, keywords={"dtype": dtype})


def has_default_dtype(call: ast.Call) -> bool:
    """Whether a factory's own choice of dtype is what the code goes on to use."""
    if any(given.arg in ("dtype", "out") for given in call.keywords):
        return False
    unpacked = unpacked_dicts(call)
    if len(unpacked) > 1 or any("dtype" in text_of(options) for options in unpacked):
        return False
    made: ast.AST = call
    while (next_call := method_called_on(made)) and rearranged_from(next_call):
        made = next_call
    return method_name(next_call) not in {*CASTS, "type", "type_as", "to"}


def may_all_be_masks(*operands: ast.expr) -> bool:
    """Whether each is sometimes a mask, and none has been through the helper."""
    is_done = any(last_name(without_call(it)) == AS_NUMBERS.name for it in operands)
    return not is_done and all(masks_of(each) & {Mask.BOOL, Mask.BYTE} for each in operands)
