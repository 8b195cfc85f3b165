"""Place tensors by `.device`, not by the number from `get_device()`.

`get_device()` gives -1 for a CPU tensor, and torch refuses that as a device. Elsewhere its number
means a CUDA device, whatever the tensor is on.

```diff
-        steps = torch.arange(n, device=x.get_device())
+        steps = torch.arange(n, device=x.device)
```

Where the number is also compared or printed it stays, and each unguarded use as a device goes
through `default_device()`.
"""

import ast

from torchmigrate.analysis.devices.hardcoded import (
    hard_coded,
    is_unconditional,
    names_cuda_by_habit,
    picks_device,
)
from torchmigrate.analysis.devices.numbers import tensor_asked
from torchmigrate.analysis.devices.spellings import is_cuda_call
from torchmigrate.analysis.devices.takers import final_uses, is_given_as_device
from torchmigrate.analysis.syntax import call_given, enclosing_def, source_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

from ._default import default_device
from ._indices import as_device

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="0.4", applies=names_cuda_by_habit)

NOT_A_DEVICE = "`get_device()` gives -1 on the CPU, which is not a device"


@codemod.on_method("get_device")
@codemod.on_call("torch.get_device")
def number_as_device(call: ast.Call) -> Outcomes:
    if not is_unconditional(call) or tensor_asked(call) is None:
        return
    uses = [use for use in final_uses(call) if is_given_as_device(use) and is_unconditional(use)]
    if uses and (edit := as_device(call)):
        yield Fix(call, NOT_A_DEVICE, edit)
        return
    for use in uses:
        taker = call_given(use)
        is_handled = taker and (is_cuda_call(taker) or picks_device(enclosing_def(use)))
        if isinstance(use, ast.expr) and not is_handled and use not in hard_coded(source_of(use)):
            yield Fix(use, NOT_A_DEVICE, replace(use, default_device(use, use)))
