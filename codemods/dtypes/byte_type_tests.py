"""Let tests for uint8 masks accept bool ones.

Code told masks from indices by their type, which was uint8. Since PyTorch 1.2 a comparison gives
bool, so the assertion fails or the wrong branch runs.

```diff
-    assert mask.dtype == torch.uint8
+    assert mask.dtype in (torch.uint8, torch.bool)
```

A test changes if its tensor is seen to be a comparison, or is also used as a mask.
"""

import ast

from torchmigrate.analysis.names import type_test_of
from torchmigrate.analysis.syntax import parent, text_of
from torchmigrate.analysis.tensors.masks import COMPARED, masks_of
from torchmigrate.analysis.tensors.usage import is_mask_elsewhere
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.SILENT, needs="1.2", only_before="1.2")

MESSAGE = "a comparison now gives a bool tensor, not a uint8 one"
AMONG: dict[type, str] = {ast.Eq: "in", ast.Is: "in", ast.NotEq: "not in", ast.IsNot: "not in"}


@codemod.on_reference("torch.uint8")
def dtype_test(byte: ast.expr) -> Outcomes:
    test = parent(byte)
    if not isinstance(test, ast.Compare) or test.comparators != [byte]:
        return
    dtype, among = test.left, AMONG.get(type(test.ops[0]))
    if among and isinstance(dtype, ast.Attribute) and _may_be_bool(dtype.value):
        template = f"{{dtype}} {among} ({{byte}}, $torch.bool)"
        yield Fix(test, MESSAGE, replace(test, template, dtype=dtype, byte=byte))


@codemod.on_reference("torch.ByteTensor")
def class_test(byte: ast.expr) -> Outcomes:
    test = type_test_of(byte)
    if test and "BoolTensor" not in text_of(test) and _may_be_bool(test.args[0]):
        yield Fix(byte, MESSAGE, replace(byte, "({byte}, $torch.BoolTensor)", byte=byte))


def _may_be_bool(tensor: ast.expr) -> bool:
    return bool(masks_of(tensor) & COMPARED) or is_mask_elsewhere(tensor)
