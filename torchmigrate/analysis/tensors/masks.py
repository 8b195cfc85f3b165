"""Whether a mask is bool or uint8 once the code is migrated."""

import ast
from collections.abc import Iterable
from enum import Enum, auto

from torchmigrate.analysis import calls, flow
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Array, Items, Kind, Tensor, Value, only
from torchmigrate.analysis.memo import recursive
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.syntax import function_of, literal, project_of
from torchmigrate.analysis.tensors.operations import operands_of, operation, rearranged_from
from torchmigrate.analysis.tensors.usage import is_mask_argument, uses_as_index
from torchmigrate.analysis.values import value_of, value_of_parts


class Mask(Enum):
    BOOL = auto()
    BYTE = auto()
    UNTYPED = auto()
    """A comparison, but perhaps of arrays or numbers."""
    FOREIGN = auto()
    """It came through a public parameter, so other callers may pass another dtype."""
    UNKNOWN = auto()
    NO = auto()


Masks = frozenset[Mask]
COMPARED: Masks = frozenset({Mask.BOOL, Mask.UNTYPED})
_BOOL: Masks = frozenset({Mask.BOOL})
_UNKNOWN: Masks = frozenset({Mask.UNKNOWN})
_NO: Masks = frozenset({Mask.NO})
_KEEP_DTYPE = ("any", "all", "zeros_like", "ones_like")
_CAST_TO_BYTES = ("sub", "neg", "mm", "bmm", "matmul", "mv")
_BY_DTYPE = {"bool": Mask.BOOL, "comparison": Mask.BOOL, "byte": Mask.BYTE, None: Mask.UNKNOWN}


def is_complement(node: ast.AST) -> bool:
    """Whether the node is `1 - x`."""
    return isinstance(node, ast.BinOp) and type(node.op) is ast.Sub and literal(node.left) == 1


def is_mask(masks: Masks) -> bool:
    """Whether every origin that can be seen is a comparison or uint8."""
    return bool(masks - {Mask.FOREIGN}) and not masks & {Mask.NO, Mask.UNKNOWN}


@recursive(empty=frozenset(), too_deep=_UNKNOWN)
def masks_of(node: ast.AST) -> Masks:
    value = value_of(node)
    by_value = _of_value(value)
    if by_value == _NO and not _is_whole_tensor(value):
        return _NO
    found = _traced(node, value)
    if found is None or (Mask.UNKNOWN in found and Mask.UNKNOWN not in by_value):
        found = by_value | (found or _NO) & {Mask.FOREIGN}
    elif Mask.UNKNOWN in found:
        found |= by_value - _NO
    if Mask.UNTYPED in found and only(value, Tensor):
        return found - {Mask.UNTYPED} | _BOOL
    return found


def _is_whole_tensor(value: Value) -> bool:
    """Arithmetic on masks counts as integer, and may yet be rewritten to give a mask."""
    return any(isinstance(kind, Tensor) and kind.dtype == "int" for kind in value)


def _of_value(value: Value) -> Masks:
    return frozenset(map(_of_kind, value - NONE))


def _of_kind(kind: Kind) -> Mask:
    if isinstance(kind, Tensor) or (isinstance(kind, Array) and kind.dtype == "comparison"):
        return _BY_DTYPE.get(kind.dtype, Mask.NO)
    return Mask.UNKNOWN if kind in UNKNOWN else Mask.NO


def _traced(node: ast.AST, value: Value) -> Masks | None:
    if isinstance(node, ast.Compare):
        return frozenset(Mask.UNTYPED if kind in UNKNOWN else _of_kind(kind) for kind in value)
    if isinstance(node, ast.UnaryOp):
        return _of_unary(node)
    if isinstance(node, ast.BinOp | ast.AugAssign):
        return _of_binary(node)
    if given := _handed_back(node):
        return _of_parts(given)
    if (earlier := flow.origins(node)) is not None:
        return _of_parts(earlier) | ({Mask.FOREIGN} if _is_public_parameter(node) else set())
    if isinstance(node, ast.Subscript) and only(value_of(node.value), Items):
        held = flow.producers(node)
        return None if Part(node) in held else _of_parts(held)
    done = operation(node)
    if done and done.name in ("cat", "stack"):
        return _of_parts([Part(done.subject, (None,))])
    if done and done.name in _CAST_TO_BYTES and project_of(node).written_before("1.2"):
        return frozenset({Mask.BYTE}) if masks_of(done.subject) == _BOOL else None
    if done and done.name == "clamp" and masks_of(done.subject) == {Mask.BYTE}:
        return masks_of(done.subject)
    source = _with_same_dtype(node)
    if source is None or masks_of(source) == _NO:
        return None
    return masks_of(source)


def _with_same_dtype(node: ast.AST) -> ast.expr | None:
    done = operation(node)
    if done and done.name == "type_as":
        return done.argument(0, "other")
    return done.subject if done and done.name in _KEEP_DTYPE else rearranged_from(node)


def _handed_back(node: ast.AST) -> list[Part]:
    """The argument of a helper such as `to_variable`, whose other callers do not matter here."""
    sites = calls.sites(node) if isinstance(node, ast.Call) else ()
    given = [site.argument_returned(moved=True) for site in sites]
    return [Part(each) for each in given] if all(given) else []


def _of_parts(parts: Iterable[Part]) -> Masks:
    found: Masks = frozenset()
    for holder, way in parts:
        for part in flow.producers(holder, way) if holder and way else [Part(holder)]:
            if part.node and not part.path:
                found |= masks_of(part.node)
            else:
                found |= _of_value(value_of_parts([part]))
    return found


def _is_public_parameter(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and any(
        isinstance(binding, ast.arg) and _is_public(getattr(function_of(binding), "name", "_"))
        for binding in flow.bindings_of(node)
    )


def _is_public(name: str) -> bool:
    return not name.startswith("_") or name.endswith("__")


def _of_unary(node: ast.UnaryOp) -> Masks | None:
    operand = masks_of(node.operand)
    if not isinstance(node.op, ast.Invert):
        return (
            frozenset({Mask.BYTE}) if isinstance(node.op, ast.USub) and is_mask(operand) else None
        )
    if not project_of(node).written_before("1.2"):
        return operand
    negated = {Mask.BYTE: Mask.BOOL, Mask.UNKNOWN: Mask.UNTYPED}
    return frozenset(negated.get(mask, mask) for mask in operand - {Mask.FOREIGN})


def _of_complement(node: ast.BinOp | ast.AugAssign) -> Masks:
    if is_mask_argument(node):
        return _BOOL
    operand = masks_of(operands_of(node)[1])
    may_get_bools = {Mask.BYTE, Mask.FOREIGN} <= operand and project_of(node).written_before("1.2")
    return operand | _BOOL if may_get_bools else operand


def scaled_mask(node: ast.AST) -> ast.expr | None:
    """`mask` in `mask * -1` or `mask ^ 1`, if that was a mask again and is used as an index."""
    if not isinstance(node, ast.BinOp) or not isinstance(node.op, ast.Mult | ast.BitXor):
        return None
    for mask, number in ((node.left, node.right), (node.right, node.left)):
        if type(literal(number)) is int and project_of(node).written_before("1.2"):
            return mask if is_mask(masks_of(mask)) and uses_as_index(node) else None
    return None


def _of_binary(node: ast.BinOp | ast.AugAssign) -> Masks | None:
    if is_complement(node):
        return _of_complement(node)
    if scaled := scaled_mask(node):
        return frozenset({Mask.BYTE}) if Mask.BOOL in masks_of(scaled) else None
    left, right = map(masks_of, operands_of(node))
    if isinstance(node.op, ast.BitAnd | ast.BitOr | ast.BitXor):
        return left | right
    if not is_mask(left) or not is_mask(right):
        return None if left and right else frozenset()
    is_count = isinstance(node.op, ast.Add) and project_of(node).written_before("1.2")
    if is_count or isinstance(node.op, ast.Sub):
        return frozenset({Mask.BYTE}) if (left | right) & {Mask.BOOL, Mask.BYTE} else None
    return left | right
