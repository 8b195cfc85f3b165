"""Keep `~` on a uint8 mask a logical not.

`~` turned 0 into 1 and 1 into 0. Since PyTorch 1.2 it flips every bit of a uint8 tensor, which
gives 255 and 254, so each element counts as true. Nothing raises an error.

```diff
-visible = ~occluded
+visible = occluded == 0
```

The new form is also right for bool tensors and arrays, so a mask of unknown dtype gets it too.
An index that may be an integer goes through a small helper. `~` on a comparison stays.
"""

import ast

from torchmigrate.analysis.syntax import source_of
from torchmigrate.analysis.tensors.masks import Mask, masks_of
from torchmigrate.analysis.tensors.usage import is_subscript_index, is_surely_tensor, later_uses
from torchmigrate.analysis.values import untraced_parameter
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Helper, replace

codemod = Codemod(__name__, __doc__, Effect.SILENT, only_before="1.2")

INVERTED = Helper(
    "inverted",
    '''
def inverted(index):
    """`~index`, which used to be a logical not for a uint8 tensor."""
    return index == 0 if getattr(index, "dtype", None) is torch.uint8 else ~index
''',
)


@codemod.on_node(ast.UnaryOp)
def inversion(node: ast.UnaryOp) -> Outcomes:
    if isinstance(node.op, ast.Invert) and _may_be_bytes(node):
        message = "`~` on a uint8 mask now flips every bit"
        if _may_be_position(node):
            edit = replace(node, "{invert}({it})", invert=INVERTED, it=node.operand)
        else:
            edit = replace(node, "{mask} == 0", mask=node.operand)
        yield Fix(node, message, edit)


def _may_be_position(node: ast.UnaryOp) -> bool:
    """`items[~i]` counts from the end."""
    parameter = untraced_parameter(node.operand)
    return parameter is not None and "mask" not in parameter.arg and is_subscript_index(node)


def _may_be_bytes(node: ast.UnaryOp) -> bool:
    masks = masks_of(node.operand)
    if Mask.BYTE in masks:
        return True
    # Without a known release this would only be advice, and on a guess.
    if not source_of(node).project.written_before("1.2") or Mask.NO in masks:
        return False
    if not masks & {Mask.UNKNOWN, Mask.FOREIGN}:
        return False
    if is_surely_tensor(node.operand) or is_surely_tensor(node):
        return True
    uses = later_uses(node, arithmetic=True)
    return source_of(node).has_text("torch") and any(
        is_subscript_index(use) or is_surely_tensor(use) for use in uses
    )
