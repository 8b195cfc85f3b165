"""Copy the result of a ReLU before it is edited in place.

ReLU's backward pass used to read its input. Since PyTorch 1.10 it reads its result, so a residual
that is added to that result in place, or a dropout with `inplace=True`, makes `backward` fail.

```diff
-        out = self.activation(self.conv(x))
+        out = self.activation(self.conv(x)).clone()
-        self.head = nn.Sequential(nn.ReLU(), nn.Dropout(rate, inplace=True))
+        self.head = nn.Sequential(nn.ReLU(), nn.Dropout(rate, inplace=False))
```

The ReLU may also end a `Sequential` or one of the project's modules. A ReLU that is itself in place
never allowed such an edit, and stays. So does code under `no_grad`.
"""

import ast

from torchmigrate.analysis import flow, instances
from torchmigrate.analysis.containers import contents
from torchmigrate.analysis.devices.operands import is_part_of_module
from torchmigrate.analysis.kinds import Library, Made, some
from torchmigrate.analysis.memo import memo, recursive
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import (
    argument,
    is_read,
    last_name,
    literal,
    method_name,
    parent,
    source_of,
)
from torchmigrate.analysis.tensors.gradients import is_without_grad
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace
from torchmigrate.sources.source import Source

codemod = Codemod(
    __name__, __doc__, Effect.CRASH, applies=lambda project: project.may_predate("1.10")
)

_MESSAGE = "the result of a ReLU can no longer be edited in place"
_FUNCTIONS = ("torch.relu", "torch.nn.functional.relu")


@codemod.on_node(ast.Assign)
def result(assignment: ast.Assign) -> Outcomes:
    variable, call = assignment.targets[0], assignment.value
    if not isinstance(variable, ast.Name) or not isinstance(call, ast.Call):
        return
    edits = _edits_in(source_of(call)).get(variable.id, ())
    if not edits or not (last_name(call.func) == "relu" or is_part_of_module(call.func)):
        return
    is_edited = any(variable in definitions(each) and not is_without_grad(each) for each in edits)
    if is_edited and _is_relu_result(call):
        yield Fix(call, _MESSAGE, replace(call, "{result}.clone()", result=call))


@codemod.on_keyword("inplace")
def dropout(flag: ast.keyword) -> Outcomes:
    call = parent(flag)
    if literal(flag.value) is not True or not isinstance(call, ast.Call):
        return
    if "dropout" not in (qualified_name(call.func) or "").lower():
        return
    holder = parent(call)
    layers = getattr(holder, "args", None) or getattr(holder, "elts", [])
    before = layers[layers.index(call) - 1] if call in layers[1:] else None
    inputs = [each.args[0] for each in _runs_of(call) if each.args]
    if (before and _ends_in_relu(before)) or any(map(_is_relu_result, inputs)):
        yield Fix(flag, _MESSAGE, replace(flag.value, "False"))


def _runs_of(dropout: ast.Call) -> list[ast.Call]:
    """The calls that run it, if all of them use its result and so do not rely on the edit."""
    is_function = ".functional." in (qualified_name(dropout.func) or "")
    runs = [dropout] if is_function else list(instances.calls_through(dropout))
    return [] if any(isinstance(parent(run), ast.Expr) for run in runs) else runs


@memo
def _edits_in(source: Source) -> dict[str, list[ast.Name]]:
    """The variables that the file's statements change in place."""
    index = source.index
    changed = [
        *(update.target for update in index.of_type(ast.AugAssign)),
        *(part.value for part in index.of_type(ast.Subscript) if not is_read(part)),
        *(
            method.value
            for name, methods in index.attributes.items()
            if name.endswith("_") and not name.endswith(("__", "requires_grad_"))
            for method in methods
        ),
    ]
    found: dict[str, list[ast.Name]] = {}
    for each in changed:
        if isinstance(each, ast.Name):
            found.setdefault(each.id, []).append(each)
    return found


def _is_relu_result(tensor: ast.AST) -> bool:
    makers = (maker for maker, path in flow.producers(tensor) if not path)
    return any(isinstance(maker, ast.Call) and _runs_relu(maker) for maker in makers)


def _runs_relu(call: ast.Call) -> bool:
    if any(each.name in _FUNCTIONS for each in some(value_of(call.func), Library)):
        return literal(argument(call, 1, "inplace")) is not True
    return (method_name(call) == "relu" and not call.args) or _ends_in_relu(call.func)


@recursive(empty=False, too_deep=False)
def _ends_in_relu(layer: ast.AST) -> bool:
    for made in some(value_of(layer), Made):
        if made.call and made.name == "torch.nn.ReLU":
            return literal(argument(made.call, 0, "inplace")) is not True
        if made.call and made.name == "torch.nn.Sequential" and made.call.args:
            return any(map(_ends_in_relu, _last_layers(made.call.args[-1])))
    return False


def _last_layers(given: ast.expr) -> list[ast.AST]:
    if not isinstance(given, ast.Starred):
        return [given]
    lists = [maker for maker, _ in flow.producers(given.value) if isinstance(maker, ast.List)]
    ends = (part for each in lists for part in (contents(each, (None,)) or ())[-1:])
    return [node for node, path in ends if node and not path]
