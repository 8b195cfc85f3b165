"""Move the inputs that only `DataParallel` used to move.

`DataParallel` sends a batch to the GPUs itself, so many scripts move the model and the targets, and
leave the inputs on the CPU. On Apple's GPU it only calls the model, and they stay behind.

```diff
-    output = model(images)
+    output = model(images.to(next(model.parameters()).device))
```

This applies where a hard-coded CUDA becomes a device that can be MPS. An argument moves if it is
seen to be a tensor and nothing places it.
"""

import ast

from torchmigrate.analysis.devices.hardcoded import hard_coded, names_cuda_by_habit
from torchmigrate.analysis.devices.models import moves_of
from torchmigrate.analysis.devices.mps import can_use_mps
from torchmigrate.analysis.devices.naming import device_of_layer
from torchmigrate.analysis.devices.placed import may_be_placed
from torchmigrate.analysis.instances import object_uses
from torchmigrate.analysis.kinds import NONE
from torchmigrate.analysis.syntax import (
    all_arguments,
    call_of,
    is_repeatable,
    last_name,
    method_called_on,
    parent,
    source_of,
)
from torchmigrate.analysis.tensors.usage import is_surely_tensor
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code

from ._at_use import Move, once
from ._default import WEIGHTS_DEVICE
from ._moving import moved_to

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="0.4", applies=names_cuda_by_habit)

MESSAGE = "without CUDA, `DataParallel` leaves its inputs where they are"


@codemod.on_call("torch.nn.DataParallel")
def wrapper(made: ast.Call) -> Outcomes:
    source = source_of(made)
    if not hard_coded(source) or not moves_of(made) or not can_use_mps(source):
        return
    for model in object_uses(made):
        if isinstance(model, ast.expr) and is_repeatable(model) and (call := _run_of(model)):
            for given in filter(_is_left_on_cpu, all_arguments(call)):
                edit = moved_to(given, device_of_layer(model, call) or _device_of_any(model))
                yield once(given, Move(Fix(given, MESSAGE, edit), False)).outcome


def _run_of(model: ast.expr) -> ast.Call | None:
    """`model.module` is the model itself, which never moved its inputs."""
    call = method_called_on(model) if last_name(parent(model)) == "forward" else call_of(model)
    return None if last_name(model) == "module" else call


def _is_left_on_cpu(given: ast.expr) -> bool:
    return is_surely_tensor(given) and not value_of(given) >= NONE and not may_be_placed(given)


def _device_of_any(model: ast.expr) -> Code:
    return Code("{helper}({model})", helper=WEIGHTS_DEVICE, model=ast.unparse(model))
