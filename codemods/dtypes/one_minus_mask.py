"""Negate masks without subtracting them from 1.

Comparisons gave uint8 tensors, so `1 - mask` was the usual logical not. Since PyTorch 1.2 they
give bool tensors, and subtracting those raises an error.

```diff
-negative = 1 - positive
+negative = ~positive
```

A mask that may also be uint8 becomes `mask == 0`. Where it may be a float or an array as well, a
cast that follows is moved inside, or a small helper looks at the dtype. `1 - x` stays where
nothing shows that `x` can be a comparison.
"""

import ast

from torchmigrate.analysis.library.dtypes import dtype_of
from torchmigrate.analysis.passing import only_moves
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import (
    ancestors,
    method_called_on,
    method_name,
    parent,
    project_of,
    source_of,
)
from torchmigrate.analysis.tensors.masks import (
    COMPARED,
    Mask,
    Masks,
    is_complement,
    is_mask,
    masks_of,
)
from torchmigrate.analysis.tensors.operations import rearranged_from
from torchmigrate.analysis.tensors.usage import (
    is_mask_argument,
    is_mask_elsewhere,
    is_subscript_index,
    is_surely_tensor,
    later_uses,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Edit, Helper, replace

from ._releases import may_have_byte_masks

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="1.2", applies=may_have_byte_masks)

CALLED_ON_MASKS = ("float", "long", "byte", "type_as", "to", "type", "nonzero", "any", "all")
ONE_MINUS = Helper(
    "one_minus",
    '''def one_minus(mask):
    """`1 - mask`, or for a mask its negation: bool tensors cannot be subtracted."""
    if getattr(mask, "dtype", None) in (torch.bool, torch.uint8):
        return mask == 0
    return 1 - mask
''',
)


@codemod.on_node(ast.BinOp)
def complement(node: ast.BinOp) -> Outcomes:
    if is_complement(node) and (edit := _negated(node)) and not _follows_dtype_test(node):
        yield Fix(node, "a comparison now gives a bool tensor, which cannot be subtracted", edit)


def _negated(node: ast.BinOp) -> Edit | None:
    masks = masks_of(node.right)
    if masks == {Mask.BOOL} or (masks and masks <= COMPARED and _is_tensor(node)):
        return replace(node, "~{mask}", mask=node.right)
    if is_mask_argument(node):
        return _is_zero(node)
    # Callers that compare now pass bools, whatever the project itself passes.
    unseen = {Mask.UNTYPED, Mask.UNKNOWN, Mask.FOREIGN}
    is_open = project_of(node).written_before("1.2") and masks & unseen
    if Mask.BOOL not in masks and (not is_open or masks <= {Mask.NO, Mask.FOREIGN}):
        return None
    if is_mask(masks) and (Mask.UNTYPED not in masks or _is_tensor(node)):
        return _is_zero(node)
    return _of_any_dtype(node, masks)


def _of_any_dtype(node: ast.BinOp, masks: Masks) -> Edit | None:
    uses = list(later_uses(node))
    if any(map(is_mask_argument, uses)) or is_mask_elsewhere(node.right):
        return _is_zero(node)
    cast = method_called_on(node)
    if cast and method_name(cast) in ("float", "double"):
        return replace(cast, "1 - {mask}.{cast}()", mask=node.right, cast=str(method_name(cast)))
    looks_like_mask = Mask.UNTYPED in masks or any(map(_suits_mask, uses))
    looks_like_mask = looks_like_mask or _inverts_argument(node)
    if Mask.BOOL in masks or (looks_like_mask and source_of(node).has_text("torch")):
        return replace(node, "{helper}({mask})", helper=ONE_MINUS, mask=node.right)
    return None


def _inverts_argument(node: ast.BinOp) -> bool:
    """Whether `1 - parameter`, at most rearranged, is counted, joined to a mask or returned."""
    given: ast.expr = node.right
    while inner := rearranged_from(given):
        given = inner
    if not isinstance(given, ast.Name) or not all(type(it) is ast.arg for it in definitions(given)):
        return False
    return any(
        isinstance(parent(use), ast.Return)
        or isinstance(getattr(parent(use), "op", None), ast.BitAnd | ast.BitOr)
        or method_name(method_called_on(use)) in ("sum", "cumsum")
        for use in later_uses(node)
    )


def _is_zero(node: ast.BinOp) -> Edit:
    return replace(node, "{mask} == 0", mask=node.right)


def _is_tensor(node: ast.BinOp) -> bool:
    return is_surely_tensor(node.right) or is_surely_tensor(node)


def _suits_mask(use: ast.AST) -> bool:
    call = method_called_on(use)
    if call and dtype_of(value_of(call)) == "bool":
        return False  # Code that casts to bool already knows about it.
    if call and only_moves(call):
        return False
    return is_subscript_index(use) or method_name(call) in CALLED_ON_MASKS


def _follows_dtype_test(node: ast.AST) -> bool:
    """Whether the code around already tells bool from other dtypes."""
    for above in ancestors(node):
        branches = [above, *(above.body if isinstance(above, ast.FunctionDef) else ())]
        tests = [each.test for each in branches if isinstance(each, ast.If | ast.IfExp)]
        if any("torch.bool" in ast.unparse(test) for test in tests):
            return True
    return False
