"""Put recurrent layers' first states on the device of the layer.

A state made with `torch.zeros` or from NumPy is on the CPU, so an RNN, LSTM, GRU or custom cell
that has moved to a GPU refuses it.

```diff
-        context = Variable(torch.zeros(x.size(1), 3))
+        context = Variable(torch.zeros(x.size(1), 3).to(x.device))
```

States are found by where they flow: inline, through an `init_hidden`, in tuples and lists, or on
`self`. One that the constructor stores is moved where it is used, so `state_dict()` keeps its
keys. A leaf that requires grad moves before it becomes a leaf. Parameters, buffers and states
that the code moves itself stay.
"""

import ast
import re

from torchmigrate.analysis.devices.meeting import journey_of
from torchmigrate.analysis.devices.operations import factory_name
from torchmigrate.analysis.devices.weights import method_around, own_weight
from torchmigrate.analysis.syntax import returned
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect

from ..device._stray import (
    FACTORIES,
    can_move_when_made,
    is_meant_for_cpu,
    moves_for,
    placed_when_made,
)

codemod = Codemod(__name__, __doc__, Effect.CRASH)

_MAKES_STATE = re.compile(r"(init|zero|begin|blank|start|new).*(hidden|state|h0|lstm|rnn)", re.I)


@codemod.on_call(*FACTORIES)
def state(call: ast.Call) -> Outcomes:
    if not factory_name(call):
        return
    yield from (move.outcome for move in moves_for(call) if move.is_state)
    if _is_state_for_callers(call) and (device := own_weight(call)):
        message = "this first state is made on the CPU, wherever the model is"
        yield Fix(call, message, *placed_when_made(call, device))


def _is_state_for_callers(call: ast.Call) -> bool:
    """Whether an `init_hidden` gives it to code that cannot be seen, so only the name tells."""
    method = method_around(call)
    if not method or not _MAKES_STATE.search(method.name) or "dict" in method.name:
        return False
    journey = journey_of(call)
    if journey.meetings or journey.is_moved or is_meant_for_cpu(call):
        return False
    is_returned = any(trail.node in returned(method) for trail in journey.visited)
    return is_returned and can_move_when_made(call)
