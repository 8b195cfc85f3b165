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

from torchmigrate.engine.codemod import Codemod, Outcomes
from torchmigrate.plan import Effect

from ._stray import FACTORIES, moves_from

codemod = Codemod(__name__, __doc__, Effect.CRASH)


@codemod.on_reference(*FACTORIES)
def state(factory: ast.expr) -> Outcomes:
    yield from (move.outcome for move in moves_from(factory) if move.is_state)
