"""Stop casts to CPU tensor types from pulling tensors off their device.

`x.type(torch.FloatTensor)` changes the dtype and also moves `x` to the CPU, so the result cannot
be used with the model's tensors.

```diff
-        weights = mask.type(torch.FloatTensor)
+        weights = mask.float()
```

A cast stays if its result never meets a tensor on a device. If the result is also needed on the
CPU, it is moved where it meets one.
"""

import ast

from torchmigrate.analysis.devices.meeting import journey_of
from torchmigrate.analysis.devices.moves import cpu_type_of
from torchmigrate.analysis.devices.placed import may_be_placed, where
from torchmigrate.analysis.devices.places import Where
from torchmigrate.analysis.syntax import receiver
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import change_call, rename_method

from ._mismatches import meetings_of
from ._stray import moves_for

codemod = Codemod(__name__, __doc__, Effect.CRASH)


@codemod.on_method("type")
def cast(call: ast.Call) -> Outcomes:
    wanted = cpu_type_of(call)
    if not wanted or not (meetings := meetings_of(call)):
        return
    tensor = receiver(call)
    was_placed = may_be_placed(tensor) and Where.CPU not in where(tensor)
    meets_model = all(meeting.where & (Where.WEIGHTS | Where.PLACED) for meeting in meetings)
    if not (was_placed and meets_model) or journey_of(call).may_need_cpu:
        yield from (move.outcome for move in moves_for(call))
        return
    method = wanted.removeprefix("torch.").removesuffix("Tensor").lower() or "float"
    yield Fix(
        call,
        f"`.type({wanted})` also moves the tensor to the CPU",
        rename_method(call, method),
        change_call(call, drop=call.args),
    )
