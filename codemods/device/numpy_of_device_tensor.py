"""Bring tensors to the CPU before NumPy reads them.

`.numpy()`, NumPy's functions and an array's index refuse a tensor that is on a device or requires
grad.

```diff
-print(scores.numpy().argmax(1))
+print(scores.detach().cpu().numpy().argmax(1))
```

Only tensors that are moved, or that a model takes or gives, are changed; on the CPU the array
still shares their memory. Where the code writes to the array, a copy would lose the write, so
that is reported. `np.sum` of losses becomes `sum`, which keeps their gradients. A project that
also supports XPU, NPU or XLA is taken at its word.
"""

import ast

from torchmigrate.analysis import flow
from torchmigrate.analysis.devices.building import runs_while_built
from torchmigrate.analysis.devices.hardcoded import names_cuda_by_habit
from torchmigrate.analysis.devices.history import may_become_number, may_require_grad
from torchmigrate.analysis.devices.likely import likely_leader
from torchmigrate.analysis.devices.placed import Trail, reaches
from torchmigrate.analysis.devices.places import WITH_MODEL, Where
from torchmigrate.analysis.devices.sharing import shared_by
from torchmigrate.analysis.devices.uses import is_index_tensor
from torchmigrate.analysis.evidence import is_used_as_tensor
from torchmigrate.analysis.kinds import NONE, NOTHING, Array, Items, Scalar, Tensor, only, some
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.modules import imported_libraries
from torchmigrate.analysis.scopes import definitions, unused_name
from torchmigrate.analysis.syntax import (
    comma_separated,
    last_name,
    method_called_on,
    method_name,
    parent,
    position,
    project_of,
    receiver,
    source_of,
)
from torchmigrate.analysis.tensors.memory import is_stored_into
from torchmigrate.analysis.values import is_tensor, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace
from torchmigrate.sources.source import Source

from ._intent import is_meant_for_cpu, predates_mps

codemod = Codemod(__name__, __doc__, Effect.CRASH, applies=names_cuda_by_habit)

_FUNCTIONS = ("array", "asarray", "argmax", "argmin", "argsort", "sort", "mean", "average", "std",
              "median", "sum", "max", "min", "exp", "log", "sqrt", "abs", "round", "clip", "where",
              "unique", "concatenate", "stack", "vstack", "hstack", "isnan", "transpose", "cumsum",
              "percentile", "bincount", "count_nonzero", "linalg.norm")  # fmt: skip
_MESSAGE = "NumPy cannot read this tensor when it is on a device"


@codemod.on_method("numpy")
def converted(call: ast.Call) -> Outcomes:
    tensor = receiver(call)
    if call.args or call.keywords or _is_for_other_framework(source_of(call)):
        return
    if not _may_be_on_device(Trail(tensor)) and not _is_from_users(tensor):
        return
    if any(map(_is_written, flow.consumers(call))):
        if reaches(Trail(tensor), Where.PLACED) and _is_shared(tensor):
            remedy = "write to the tensor itself: a copy on the CPU would lose the change"
            yield Report(call, f"{_MESSAGE}, and the code writes to the array", remedy)
        if _is_shared(tensor):
            return
    yield Fix(call, _MESSAGE, replace(tensor, _on_cpu("{x}", Trail(tensor)), x=tensor))


@codemod.on_call(*(f"numpy.{name}" for name in _FUNCTIONS))
def given(call: ast.Call) -> Outcomes:
    if not call.args or b"torch" not in source_of(call).content or is_meant_for_cpu(call):
        return
    node = call.args[0]
    containers = only(value_of(node), Items)
    holds_tensors = containers and all(only(kind.element, Tensor) for kind in containers)
    trail = Trail(node, (None,) if holds_tensors else ())
    if not (holds_tensors or _is_running_total(node) or is_tensor(node)) or not _may_be_on_device(
        trail
    ):
        return
    if holds_tensors and _is_total(call) and may_require_grad(trail):
        total = "$builtins.sum({t}.sum() for {t} in {x})"
        yield Fix(call, _MESSAGE, replace(call, total, t=unused_name("t", node), x=node))
    elif not may_become_number(trail):
        each = f"[{_on_cpu('{t}', trail)} for {{t}} in {{x}}]"
        template = each if holds_tensors else _if_tensor(node, _on_cpu("{x}", trail))
        yield Fix(node, _MESSAGE, replace(node, template, t=unused_name("t", node), x=node))


@codemod.on_node(ast.Subscript)
def index(part: ast.Subscript) -> Outcomes:
    """An element is read as a number from any device, and an index on the CPU suits tensors too."""
    indices = [each for each in comma_separated(part.slice) if _may_list_positions(each)]
    if not indices or not _mixes_with_numpy(source_of(part)):
        return
    tensors = [each for each in indices if is_index_tensor(each)]
    if tensors and some(value_of(part.value), Array) and not _is_models_tensor(part.value):
        for tensor in tensors:
            if _may_be_on_device(Trail(tensor)) and not may_become_number(Trail(tensor)):
                yield Fix(
                    tensor, _MESSAGE, replace(tensor, _if_tensor(tensor, "{x}.cpu()"), x=tensor)
                )


def _is_models_tensor(node: ast.expr) -> bool:
    return bool(some(value_of(node), Tensor)) and reaches(Trail(node), Where.INPUT)


def _may_list_positions(index: ast.expr) -> bool:
    if isinstance(index, ast.Name):
        return not all(
            isinstance(parent(it), ast.For | ast.comprehension) for it in definitions(index)
        )
    return isinstance(index, ast.Subscript | ast.Compare)


@memo
def _mixes_with_numpy(source: Source) -> bool:
    return source.has_text("numpy") and source.has_text("torch")


@memo
def _is_for_other_framework(source: Source) -> bool:
    """Their tensors have a `numpy` method too."""
    tops = imported_libraries(source)
    return "torch" not in tops and not tops.isdisjoint(("tensorflow", "paddle", "mindspore"))


def _is_total(call: ast.Call) -> bool:
    """NumPy added up a list of losses with their own `+`, so the sum kept their graphs."""
    return last_name(call.func) == "sum" and len(call.args) == 1 and not call.keywords


def _is_running_total(node: ast.AST) -> bool:
    """A variable that starts as a number, and has tensors added to it."""
    value = value_of(node) - NONE if isinstance(node, ast.Name) else NOTHING
    return bool(some(value, Tensor) and some(value, Scalar)) and not some(value, Array)


def _if_tensor(node: ast.expr, template: str) -> str:
    if _may_be_given_arrays(node) or _is_running_total(node):
        return template + " if $torch.is_tensor({x}) else {x}"
    sides = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
    tensors = [side for side in sides if is_tensor(side)]
    is_open = tensors and all(map(_may_be_given_arrays, tensors))
    return template.replace("{x}", "$torch.as_tensor({x})") if is_open else template


def _may_be_given_arrays(read: ast.expr) -> bool:
    """A parameter that only NumPy reads also takes arrays and lists from the project's users."""
    bindings = definitions(read) if isinstance(read, ast.Name) else ()
    return any(type(each) is ast.arg and not is_used_as_tensor(each) for each in bindings)


def _may_be_on_device(trail: Trail) -> bool:
    node = trail.node
    if is_meant_for_cpu(node):
        return False
    takes_any = predates_mps(project_of(node)) and reaches(trail, Where.ARGUMENT | WITH_MODEL)
    if not (
        reaches(trail, WITH_MODEL) or (takes_any and (is_tensor(node) or _is_running_total(node)))
    ):
        return False
    return not runs_while_built(node) or reaches(trail, Where.PLACED)


def _is_from_users(tensor: ast.expr) -> bool:
    if is_meant_for_cpu(tensor) or runs_while_built(tensor) or not predates_mps(project_of(tensor)):
        return False
    return likely_leader(tensor) is not None


def _on_cpu(hole: str, trail: Trail) -> str:
    return f"{hole}.detach().cpu()" if may_require_grad(trail) else f"{hole}.cpu()"


def _is_written(array: ast.AST) -> bool:
    return is_stored_into(array) or method_name(method_called_on(array)) in ("fill", "sort")


def _is_shared(tensor: ast.expr) -> bool:
    """Whether anything can look at the tensor again after this use."""
    while (
        isinstance(tensor, ast.Subscript)
        or (last_name(tensor) == "data" and shared_by(tensor))
        or method_name(tensor) == "detach"
    ):
        tensor = receiver(tensor) if isinstance(tensor, ast.Call) else vars(tensor)["value"]
    if not isinstance(tensor, ast.Name):
        return isinstance(tensor, ast.Attribute)
    holders = flow.bindings_of(tensor)
    reads = [read for holder in holders for read in flow.reads_of(holder)]
    is_lent = any(
        part.path or type(each) is ast.arg for each in holders for part in flow.assigned(each)
    )
    return is_lent or any(position(read) > position(tensor) for read in reads)
