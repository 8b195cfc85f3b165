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

from torchmigrate.analysis.masks import COMPARED, Mask, is_complement, is_mask, masks_of
from torchmigrate.analysis.syntax import (
    ancestors,
    method_called_on,
    method_name,
    project_of,
    source_of,
)
from torchmigrate.analysis.usage import (
    derived,
    is_mask_argument,
    is_subscript_index,
    is_surely_tensor,
)
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Edit, Helper, replace

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="1.2")

CALLED_ON_MASKS = ("float", "long", "byte", "type_as", "nonzero", "any", "all")
ONE_MINUS = Helper(
    "one_minus",
    '''def one_minus(mask):
    """`1 - mask`, also for bool tensors, which cannot be subtracted."""
    if getattr(mask, "dtype", None) is torch.bool:
        return mask == 0
    return 1 - mask
''',
)


@codemod.on_node(ast.BinOp)
def complement(node: ast.BinOp) -> Outcomes:
    if is_complement(node) and (edit := _negated(node)) and not _follows_dtype_test(node):
        yield Fix(node, "a comparison now gives a bool tensor, which cannot be subtracted", edit)


def _negated(node: ast.BinOp) -> Edit | None:
    mask, project = node.right, project_of(node)
    is_zero = replace(node, "{mask} == 0", mask=mask)
    if project.written_before("2.0") is False:
        return is_zero if is_mask_argument(node) else None
    masks = masks_of(mask)
    if masks == {Mask.BOOL} or (masks and masks <= COMPARED and _is_tensor(node)):
        return replace(node, "~{mask}", mask=mask)
    if is_mask_argument(node):
        return is_zero
    is_old = project.written_before("1.2")
    if Mask.BOOL not in masks and not (is_old and masks - {Mask.NO, Mask.BYTE, Mask.FOREIGN}):
        return _for_outside_callers(node) if is_old and Mask.BYTE in masks else None
    if is_mask(masks) and (Mask.UNTYPED not in masks or _is_tensor(node)):
        return is_zero
    if any(map(is_mask_argument, derived(node))):
        return is_zero
    cast = method_called_on(node)
    if cast and method_name(cast) in ("float", "double"):
        return replace(cast, "1 - {mask}.{cast}()", mask=mask, cast=str(method_name(cast)))
    if masks & COMPARED:
        return _by_dtype(node) if Mask.BOOL in masks or "torch" in source_of(node).text else None
    return _by_dtype(node) if _acts_as_mask(node) else None


def _for_outside_callers(node: ast.BinOp) -> Edit | None:
    """The project passes uint8, but what its users compare is now bool."""
    return _by_dtype(node) if Mask.FOREIGN in masks_of(node.right) else None


def _by_dtype(node: ast.BinOp) -> Edit:
    return replace(node, "{helper}({mask})", helper=ONE_MINUS, mask=node.right)


def _is_tensor(node: ast.BinOp) -> bool:
    return is_surely_tensor(node.right) or is_surely_tensor(node)


def _acts_as_mask(node: ast.BinOp) -> bool:
    return "torch" in source_of(node).text and any(
        is_subscript_index(use) or method_name(method_called_on(use)) in CALLED_ON_MASKS
        for use in derived(node)
    )


def _follows_dtype_test(node: ast.AST) -> bool:
    """Whether the code around already tells bool from other dtypes."""
    for above in ancestors(node):
        branches = [above, *(above.body if isinstance(above, ast.FunctionDef) else ())]
        tests = [each.test for each in branches if isinstance(each, ast.If | ast.IfExp)]
        if any("torch.bool" in ast.unparse(test) for test in tests):
            return True
    return False
