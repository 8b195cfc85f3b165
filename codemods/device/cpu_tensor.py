"""Move tensors made on the CPU to the device of the tensors that they meet.

`torch.zeros`, `torch.arange`, `torch.LongTensor` and their like make CPU tensors, wherever the
model is. Using one with a tensor on a GPU is an error.

```diff
-    rows = torch.zeros(labels.size(0), classes)
+    rows = torch.zeros(labels.size(0), classes).to(labels.device)
```

A tensor that a constructor stores is moved where it is used, so `state_dict()` keeps its keys.
Random numbers are still drawn on the CPU. What torch allows stays: 0-dim tensors, CPU indices,
`copy_` and assignment to slices. So do tensors that the code moves itself, datasets, and models
that nothing moves. Where no device can be named, the use is reported.
"""

import ast

from torchmigrate.engine.codemod import Codemod, Outcomes
from torchmigrate.plan import Effect

from ._stray import FACTORIES, moves_from

codemod = Codemod(__name__, __doc__, Effect.CRASH)


@codemod.on_reference(*FACTORIES)
def made(factory: ast.expr) -> Outcomes:
    yield from (move.outcome for move in moves_from(factory) if not move.is_state)
