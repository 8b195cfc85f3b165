"""Copy a snapshot of the weights, also where the model is on the CPU.

`.cpu()` copies a tensor from a GPU, but gives back one that is on the CPU already. There, the
saved best weights would go on changing with the model, and restoring them would do nothing.

```diff
-        best = {name: weight.cpu() for name, weight in net.state_dict().items()}
+        best = {name: weight.to("cpu", copy=True) for name, weight in net.state_dict().items()}
```

Only snapshots that reach `load_state_dict` change, in programs that hard-coded CUDA. One that is
only written to a file stays.
"""

import ast

from torchmigrate.analysis import flow
from torchmigrate.analysis.devices.hardcoded import hard_coded, names_cuda_by_habit
from torchmigrate.analysis.devices.programs import programs_with
from torchmigrate.analysis.syntax import (
    call_given,
    method_called_on,
    method_name,
    parent,
    receiver,
    source_of,
)
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.SILENT, needs="0.4", applies=names_cuda_by_habit)


@codemod.on_method("state_dict")
def snapshot(state: ast.Call) -> Outcomes:
    items = method_called_on(state)
    loop = parent(items) if items and method_name(items) == "items" else None
    built = parent(loop) if isinstance(loop, ast.comprehension) else None
    if not isinstance(built, ast.DictComp) or not isinstance(fetch := built.value, ast.Call):
        return
    if not _only_fetches(fetch):
        return
    takers = map(call_given, flow.consumers(built))
    is_restored = "load_state_dict" in map(method_name, takers)
    if is_restored and any(map(hard_coded, programs_with(source_of(state)))):
        edit = replace(fetch, '{weight}.to("cpu", copy=True)', weight=receiver(fetch))
        yield Fix(fetch, "on the CPU, this is the model's own weight and no copy of it", edit)


def _only_fetches(call: ast.Call) -> bool:
    """`weight.cpu()`, with at most a `detach()` or `data` before it."""
    if method_name(call) != "cpu":
        return False
    weight = ast.unparse(receiver(call))
    return weight.removesuffix(".detach()").removesuffix(".data").isidentifier()
