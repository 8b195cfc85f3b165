"""Stop asking `type()` which kind of tensor this is.

`Variable`, `FloatTensor` and `LongTensor` were classes of their own. Since PyTorch 0.4, `type(x)`
is always `torch.Tensor`: comparisons are never true, so the usual `repackage_hidden` recurses until
it fails, and `type(x)(...)` always makes floats on the CPU.

```diff
-    if type(h) == Variable:
+    if isinstance(h, Variable):
-counts = type(labels)(2).zero_()
+counts = labels.new(2).zero_()
```

A check that raised for a `Variable` now does so only for a tensor that requires a gradient.
In code for 0.4 or later, only `type(x) == Variable` and `type(x.data)(...)` change.
"""

import ast

from torchmigrate.analysis.devices.takers import final_uses
from torchmigrate.analysis.kinds import Tensor, some
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import (
    call_given,
    call_of,
    is_repeatable,
    last_name,
    method_name,
    parent,
    project_of,
    receiver,
)
from torchmigrate.analysis.tensors.usage import is_surely_tensor
from torchmigrate.analysis.torch_names import VARIABLE
from torchmigrate.analysis.values import holds_module, is_tensor, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import rename_attribute, replace

codemod = Codemod(__name__, __doc__, Effect.SILENT)

MESSAGE = "since PyTorch 0.4, every tensor's `type()` is `torch.Tensor`"
CLASSES = {
    VARIABLE,
    *(f"torch.{name}Tensor" for name in ("Float", "Double", "Half", "Long", "Int", "Byte")),
}


@codemod.on_call("builtins.type")
def class_of_tensor(call: ast.Call) -> Outcomes:
    if len(call.args) != 1:
        return
    (tensor,), above = call.args, parent(call)
    is_old = project_of(call).written_before("0.4")
    if isinstance(above, ast.Compare) and len(above.ops) == 1:
        yield from _compared(above, call, is_old)
    elif (is_old or _is_old_habit(tensor)) and _makes_tensors(call, tensor):
        yield Fix(call, MESSAGE, replace(call, "{x}.new", x=tensor))
    elif is_old and (cast := call_given(call)) and _casts_tensor(cast):
        yield Fix(call, MESSAGE, replace(cast, "{x}.type_as({y})", x=receiver(cast), y=tensor))


@codemod.on_reference(VARIABLE)
def refused(cls: ast.expr) -> Outcomes:
    """Code that raised for a `Variable` and took a plain tensor now refuses them all."""
    test = call_given(cls)
    check = parent(test) if test and last_name(test.func) == "isinstance" else None
    if not test or not isinstance(check, ast.If) or not isinstance(check.body[0], ast.Raise):
        return
    if is_repeatable(test.args[0]) and project_of(cls).written_before("0.4"):
        edit = replace(test, "{test} and {x}.requires_grad", test=test, x=ast.unparse(test.args[0]))
        yield Fix(test, "every tensor is now a `Variable`", edit, effect=Effect.CRASH)


@codemod.on_attribute("__class__")
def class_attribute(cls: ast.Attribute) -> Outcomes:
    if project_of(cls).written_before("0.4") and _makes_tensors(cls, cls.value):
        yield Fix(cls, MESSAGE, rename_attribute(cls, "new"))


def _is_old_habit(tensor: ast.expr) -> bool:
    """`.data` once told a tensor's class from `Variable`. Later, only floats keep their dtype."""
    if last_name(tensor) != "data" or not project_of(tensor).may_predate("1.12"):
        return False
    return all(kind.dtype in ("float", None) for kind in some(value_of(tensor), Tensor))


def _makes_tensors(cls: ast.expr, tensor: ast.expr) -> bool:
    """Whether a tensor's class is only ever called, at once or under a name."""
    uses = final_uses(cls)
    calls = [call for call in map(call_of, uses) if call]
    if not calls or len(calls) < len(uses):
        return False
    is_unwrapped = isinstance(tensor, ast.Attribute) and tensor.attr == "data"
    return is_tensor(tensor) or (is_unwrapped and any(map(is_surely_tensor, calls)))


def _casts_tensor(call: ast.Call) -> bool:
    return method_name(call) == "type" and not holds_module(receiver(call))


def _compared(test: ast.Compare, call: ast.Call, is_old: bool | None) -> Outcomes:
    other = test.comparators[0] if test.left is call else test.left
    name, is_equal = qualified_name(other), isinstance(test.ops[0], ast.Eq | ast.Is)
    if name not in CLASSES or not (is_equal or isinstance(test.ops[0], ast.NotEq | ast.IsNot)):
        return
    if is_old or (is_equal and name == VARIABLE):
        new = "isinstance({x}, {cls})" if is_equal else "not isinstance({x}, {cls})"
        yield Fix(test, MESSAGE, replace(test, new, x=call.args[0], cls=other))
