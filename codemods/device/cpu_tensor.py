"""Move tensors made on the CPU to the device of the tensors that they meet.

`torch.zeros`, `torch.arange`, `torch.LongTensor` and their like make CPU tensors, wherever the
model is. Using one with a tensor on a GPU is an error.

```diff
-    rows = torch.zeros(labels.size(0), classes)
+    rows = torch.zeros(labels.size(0), classes).to(labels.device)
```

A tensor that a constructor stores is moved where it is used, so `state_dict()` keeps its keys.
Random numbers are still drawn on the CPU. What torch allows stays: 0-dim tensors, CPU indices,
`copy_` and assignment to slices. So do tensors that the code moves itself, datasets, models that
nothing moves, training scripts that never speak of a device, and files for PyTorch 1.12 or later
that already read `.device`. Where no device can be named, the use is reported. The window of
`torch.stft` joins its signal, and the lengths from `pad_packed_sequence` and the tensors of a
distribution join what they meet. An index joins a tensor that `.cpu()` fetched, and a layer that
`forward` builds for one call joins its input.

An argument counts as a tensor if its name or its uses suggest one. Since it may yet be a number or
an array, it is asked with `getattr(image, "device", None)`.
"""

import ast

from torchmigrate.analysis.devices.building import method_once_built
from torchmigrate.analysis.devices.likely import device_of_leader, likely_leader
from torchmigrate.analysis.devices.models import moves_of
from torchmigrate.analysis.devices.moves import factory_name, is_move
from torchmigrate.analysis.devices.placed import (
    UNPACK,
    Trail,
    is_on_cpu,
    may_be_placed,
    reaches,
    where,
)
from torchmigrate.analysis.devices.places import WITH_MODEL, Where
from torchmigrate.analysis.devices.sharing import is_drawn_on_cpu
from torchmigrate.analysis.devices.uses import is_index_tensor
from torchmigrate.analysis.flow import consumers, destinations, nearby_consumers
from torchmigrate.analysis.kinds import NONE
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.syntax import (
    argument,
    call_of,
    comma_separated,
    enclosing_def,
    is_repeatable,
    keyword,
    parent,
    project_of,
    receiver,
    source_of,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

from ._at_use import Move, moved_when_used, once
from ._intent import is_cpu_script, is_meant_for_cpu
from ._mismatches import meetings_of
from ._moving import moved_beside, moved_to
from ._stray import FACTORIES, moves_for, moves_from

codemod = Codemod(__name__, __doc__, Effect.CRASH)

_BUILT_ON_THE_SPOT = ("Linear", "LayerNorm", "PReLU", "Conv1d", "Conv2d", "Conv3d", "BatchNorm1d",
                      "BatchNorm2d", "BatchNorm3d")  # fmt: skip


@codemod.on_reference(*FACTORIES)
def made(factory: ast.expr) -> Outcomes:
    if not is_cpu_script(source_of(factory)):
        yield from (move.outcome for move in moves_from(factory) if not move.is_state)


@codemod.on_method("sample", "rsample")
def drawn(call: ast.Call) -> Outcomes:
    if is_drawn_on_cpu(call) and not is_cpu_script(source_of(call)):
        yield from (move.outcome for move in moves_for(call))


@codemod.on_method("cpu")
def fetched(call: ast.Call) -> Outcomes:
    for use in nearby_consumers(call):
        if isinstance(part := parent(use), ast.Subscript) and part.value is use:
            yield from _indices_fetched(part)


@codemod.on_method("to", "cuda")
def looked_up(move: ast.Call) -> Outcomes:
    """A table that stays on the CPU, while the rows that are taken from it move."""
    if isinstance(part := receiver(move), ast.Subscript):
        table = part.value
        joins_index = isinstance(table, ast.Call) and factory_name(table) and meetings_of(table)
        yield from () if joins_index else _indices_fetched(part)


def _indices_fetched(part: ast.Subscript) -> Outcomes:
    """Since 1.13, a tensor on the CPU refuses an index that is on a device."""
    for index in filter(is_index_tensor, comma_separated(part.slice)):
        if is_on_cpu(part.value) and reaches(Trail(index), WITH_MODEL | Where.ARGUMENT):
            edit = replace(index, "{index}.cpu()", index=index)
            move = Move(Fix(index, "a tensor on the CPU needs its index there", edit), False)
            yield once(index, move).outcome


@codemod.on_call(UNPACK)
def lengths(call: ast.Call) -> Outcomes:
    """They are on the CPU, wherever the sequences are."""
    for read, path in destinations(Part(call, (1,))):
        for meeting in meetings_of(read) if read and not path else ():
            if move := moved_when_used(meeting, is_state=False):
                yield move.outcome


@codemod.on_call("torch.stft", "torch.istft")
def window(call: ast.Call) -> Outcomes:
    """Before 1.7, a window shorter than the transform was copied to the signal's device."""
    signal, given = argument(call, 0, "input"), argument(call, 4, "window")
    if not signal or not given or not is_repeatable(signal) or is_meant_for_cpu(call):
        return
    is_suspect = is_on_cpu(given) or project_of(call).may_predate("1.7")
    if not is_suspect or value_of(given) >= NONE or may_be_placed(given):
        return
    if where(signal) & (WITH_MODEL | Where.ARGUMENT) and not is_move(given):
        yield Fix(given, "the window must be on the signal's device", moved_beside(given, signal))


@codemod.on_call(*(f"torch.nn.{name}" for name in _BUILT_ON_THE_SPOT))
def passing_layer(made: ast.Call) -> Outcomes:
    """A layer that a method builds for one call is not among those that move with the module."""
    method = method_once_built(made)
    if not method or keyword(made, "device") or moves_of(made) or is_meant_for_cpu(made):
        return
    uses = consumers(made)
    if any(type(use) is ast.Attribute or enclosing_def(use) is not method for use in uses):
        return
    for run in filter(None, map(call_of, uses)):
        leader = likely_leader(run.args[0]) if run.args else None
        if leader and not is_cpu_script(source_of(made)):
            edit = moved_to(run.func, device_of_leader(leader))
            yield once(
                run.func, Move(Fix(made, "this layer stays on the CPU", edit), False)
            ).outcome
