"""Copy the result of a ReLU before it is edited in place.

ReLU's backward pass used to read its input. Since PyTorch 1.10 it reads its result, so a residual
that is added to that result in place, or a dropout with `inplace=True`, makes `backward` fail.

```diff
-        out = self.activation(self.conv(x))
+        out = self.activation(self.conv(x)).clone()
-        self.head = nn.Sequential(nn.ReLU(), nn.Dropout(rate, inplace=True))
+        self.head = nn.Sequential(nn.ReLU(), nn.Dropout(rate, inplace=False))
```

The ReLU may also end a `Sequential` or one of the project's modules, and the edit may go through a
view, a list or another function. A ReLU that is itself in place never allowed such an edit, and
stays. So does code under `no_grad`.
"""

import ast

from torchmigrate.analysis import flow
from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.classes import derives_from, find_method, is_torch_module
from torchmigrate.analysis.constructors import runs_of
from torchmigrate.analysis.kinds import Instance, Library, Made, some
from torchmigrate.analysis.library.tables import words
from torchmigrate.analysis.memo import recursive
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.sequences import layer_before, layers_given, layers_in
from torchmigrate.analysis.syntax import (
    argument,
    calls_under,
    enclosing,
    is_in_constructor,
    literal,
    method_name,
    parent,
    position,
    receiver,
    returned,
    source_of,
)
from torchmigrate.analysis.tensors.gradients import is_without_grad
from torchmigrate.analysis.tensors.operations import VIEWS
from torchmigrate.analysis.values import value_of
from torchmigrate.analysis.walks import reachable
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(
    __name__, __doc__, Effect.CRASH, applies=lambda project: project.may_predate("1.10")
)

_MESSAGE = "the result of a ReLU can no longer be edited in place"
_FUNCTIONS = ("torch.relu", "torch.nn.functional.relu")
_SEQUENTIAL = "torch.nn.Sequential"
_FILLING = ("__init__", "add_module")
_EDITS = words(
    "add_ sub_ mul_ div_ clamp_ masked_fill_ scatter_ index_fill_ index_add_ squeeze_ unsqueeze_"
)
_MAX_TRACE = 20


@codemod.on_node(ast.AugAssign, ast.Assign)
def update(statement: ast.AugAssign | ast.Assign) -> Outcomes:
    if isinstance(statement, ast.AugAssign):
        yield from _copied(statement.target)
    elif isinstance(part := statement.targets[0], ast.Subscript):
        yield from _copied(part.value)


@codemod.on_method(*_EDITS)
def method(call: ast.Call) -> Outcomes:
    yield from _copied(receiver(call))


def _copied(edited: ast.expr) -> Outcomes:
    cls = enclosing(edited, ast.ClassDef)
    is_in_layer = cls and not is_in_constructor(edited) and is_torch_module(cls)
    if not is_in_layer and not source_of(edited).has_text("relu"):
        return
    runs = _relu_runs_behind(edited)
    if not runs or is_without_grad(edited):
        return
    for run in _calls_nearby(edited) or runs:
        yield Fix(run, _MESSAGE, replace(run, "{result}.clone()", result=run))


@codemod.on_keyword("inplace")
def in_place_layer(flag: ast.keyword) -> Outcomes:
    call = parent(flag)
    if literal(flag.value) is not True or not isinstance(call, ast.Call):
        return
    if not (qualified_name(call.func) or "").startswith("torch.nn."):
        return
    before = layer_before(call)
    inputs = [run.args[0] for run in _used_runs(call) if run.args] if _is_dropout(call.func) else []
    if (before and _ends_in_relu(before)) or any(map(_relu_runs_behind, inputs)):
        yield Fix(flag, _MESSAGE, replace(flag.value, "False"))


def _used_runs(layer: ast.Call) -> list[ast.Call]:
    """The calls that run it, if all of them use its result and so do not rely on the edit."""
    runs = list(runs_of(layer.func))
    return [] if any(isinstance(parent(run), ast.Expr) for run in runs) else runs


def _calls_nearby(edited: ast.expr) -> list[ast.Call]:
    """A block that ends in a ReLU has other users, which need no copy."""
    made = [maker for maker, path in flow.origins(edited) or () if not path]
    calls = [maker for maker in made if isinstance(maker, ast.Call) and sites(maker)]
    return [call for call in calls if _relu_runs_behind(call)] if len(calls) == len(made) else []


def _relu_runs_behind(tensor: ast.AST) -> list[ast.Call]:
    behind = reachable([tensor], _shares_memory_with, _MAX_TRACE)
    return [made for made in behind if isinstance(made, ast.Call) and _runs_relu(made)]


def _shares_memory_with(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, ast.Call) and node.args and _is_dropout(node.func):
        return [node.args[0]]  # It gives its input back when it drops nothing.
    if isinstance(node, ast.Call) and method_name(node) in VIEWS:
        return [receiver(node)]
    made = [
        maker for maker, path in flow.producers(node) if maker and not path and maker is not node
    ]
    return [node.value] if isinstance(node, ast.Subscript) and not made else made


def _is_dropout(layer: ast.AST) -> bool:
    names = [kind.name for kind in value_of(layer) if isinstance(kind, Made | Library)]
    return any("dropout" in name.lower() for name in names)


def _runs_relu(call: ast.Call) -> bool:
    if any(each.name in _FUNCTIONS for each in some(value_of(call.func), Library)):
        return literal(argument(call, 1, "inplace")) is not True
    return (method_name(call) == "relu" and not call.args) or _ends_in_relu(call.func)


@recursive(empty=False, too_deep=False)
def _ends_in_relu(layer: ast.AST) -> bool:
    value = value_of(layer)
    for made in some(value, Made):
        if made.call and made.name == "torch.nn.ReLU":
            return literal(argument(made.call, 0, "inplace")) is not True
        if made.call and made.name == _SEQUENTIAL:
            return _closes_with_relu(layers_in(made.call))
    for own in some(value, Instance):
        constructor = find_method(own.node, "__init__")
        if forward := find_method(own.node, "forward"):
            return isinstance(layer, ast.Call) and any(map(_relu_runs_behind, returned(forward)))
        if constructor and derives_from(own.node, _SEQUENTIAL):
            calls = [it for it in calls_under(constructor) if method_name(it) in _FILLING]
            ordered = sorted(calls, key=position)
            return _closes_with_relu([each for call in ordered for each in layers_given(call)])
    return False


def _closes_with_relu(layers: list[ast.AST]) -> bool:
    working = [layer for layer in layers if not _is_dropout(layer)]
    return any(map(_ends_in_relu, working[-1:]))
