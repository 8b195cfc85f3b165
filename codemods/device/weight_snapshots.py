"""Keep `.cpu()` making a copy, also where the model is on the CPU.

`.cpu()` copies a tensor from a GPU, but gives back one that is on the CPU already. There, saved
best weights would go on changing with the model, and an edit of the copy would reach the original.

```diff
-        best = {name: weight.cpu() for name, weight in net.state_dict().items()}
+        best = {name: weight.to("cpu", copy=True) for name, weight in net.state_dict().items()}
```

This is done in programs that hard-coded CUDA, for weights and gradients that are kept while
training goes on, and for any tensor if it or its copy is then edited in place. A copy that is only
printed, computed with or written to a file stays.
"""

import ast
from collections.abc import Iterator

from torchmigrate.analysis import flow
from torchmigrate.analysis.devices.hardcoded import hard_coded, names_cuda_by_habit
from torchmigrate.analysis.devices.models import moves_module
from torchmigrate.analysis.devices.placed import may_be_placed
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.programs import programs_with
from torchmigrate.analysis.scopes import running_scope
from torchmigrate.analysis.syntax import (
    Loop,
    ancestors,
    call_given,
    calls_under,
    is_inside,
    is_method_call,
    last_name,
    method_called_on,
    method_name,
    own_nodes,
    position,
    receiver,
    source_of,
)
from torchmigrate.analysis.tensors.gradients import trains
from torchmigrate.analysis.tensors.leaves import weight_verdicts
from torchmigrate.analysis.tensors.memory import storage_of
from torchmigrate.analysis.tensors.operations import MAY_BE_VIEWS
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace
from torchmigrate.sources.source import Source

from ._copies import sharing_shows

codemod = Codemod(__name__, __doc__, Effect.SILENT, needs="0.4", applies=names_cuda_by_habit)

MESSAGE = "on the CPU, this is the tensor itself and no copy of it"
_UPDATES = ("step", "load_state_dict", "zero_grad", "copy_", "fill_", "add_", "sub_", "mul_")


@codemod.on_method("cpu")
def fetch(call: ast.Call) -> Outcomes:
    original = storage_of(receiver(call))
    if original is None:
        return
    state = method_called_on(call)
    if state and method_name(state) == "state_dict":
        if _outlasts_update(state) and _ran_on_cuda(source_of(call)):
            yield Fix(state, MESSAGE, replace(state, "$copy.deepcopy({state})", state=state))
    elif _would_show(call, original) and not moves_module(call) and _ran_on_cuda(source_of(call)):
        yield Fix(call, MESSAGE, replace(call, '{it}.to("cpu", copy=True)', it=receiver(call)))


@memo
def _ran_on_cuda(source: Source) -> bool:
    return any(map(hard_coded, programs_with(source)))


def _would_show(call: ast.Call, original: ast.expr) -> bool:
    is_snapshot = _is_trained(original) and _outlasts_update(call)
    return is_snapshot or (sharing_shows(call) and may_be_placed(receiver(call)))


def _is_trained(tensor: ast.AST) -> bool:
    if last_name(tensor) == "grad" or any(weight_verdicts(tensor)):
        return True
    made = (node for node, _ in flow.producers(tensor) if node)
    return any(method_name(call) == "state_dict" for call in calls_under(*made))


def _outlasts_update(copy: ast.Call) -> bool:
    """Whether it is read, or kept in something, after weights have been updated."""
    holders = [part for part in flow.trace([Part(copy)], _next_holders) if part.node]
    for scope in {running_scope(node) for node, _ in holders if node}:
        uses = [node for node, _ in holders if node and running_scope(node) is scope]
        if scope is not running_scope(copy) and ast.Attribute in map(type, uses):
            return True
        # The copy comes into a scope by a call, and goes on under a name.
        entries = [use for use in uses if isinstance(use, ast.Call)]
        updates = [node for node in own_nodes(scope) if _updates(node)]
        if any(_lies_between(entry, update, uses) for entry in entries for update in updates):
            return True
    return False


def _next_holders(part: Part) -> Iterator[Part]:
    yield from flow.destinations(part)
    collector = call_given(part.node) if part.node and part.path else None
    if collector and last_name(collector.func) == "OrderedDict":
        yield Part(collector, part.path)
    call = method_called_on(part.node) if part.node and not part.path else None
    if is_method_call(call, "numpy", "detach", *MAY_BE_VIEWS):
        yield Part(call)


def _updates(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and (method_name(node) in _UPDATES or trains(node))


def _lies_between(entry: ast.AST, update: ast.AST, uses: list[ast.AST]) -> bool:
    later = [use for use in uses if not is_inside(use, update) and not isinstance(use, ast.Call)]
    if any(position(entry) < position(update) < position(use) for use in later):
        return True
    loops = [up for up in ancestors(entry) if isinstance(up, Loop) and is_inside(update, up)]
    return any(
        position(use) < position(entry) or not is_inside(use, loop)
        for loop in loops[-1:]
        for use in uses
        if not is_inside(entry, use)
    )
