"""Keep the result of `clip_grad_norm_` a Python number.

`clip_grad_norm_` returned the gradients' norm as a float. Since PyTorch 1.5 it returns a tensor on
the gradients' device, which `round` and `json` refuse, as NumPy does when that is a GPU.

```diff
-norm = clip_grad_norm_(model.parameters(), 0.5)
+norm = float(clip_grad_norm_(model.parameters(), 0.5))
```

A result that is dropped, only compared, converted already or used as a tensor stays. So does a call
that may ask for the infinity norm, which was a tensor then too.
"""

import ast

from torchmigrate.analysis.flow import consumers
from torchmigrate.analysis.instances import calls_through
from torchmigrate.analysis.release_guards import is_guarded
from torchmigrate.analysis.syntax import argument, parent, unpacks_arguments
from torchmigrate.analysis.tensors.plain import needs_tensor
from torchmigrate.analysis.values import library_name, scalar_types
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.CRASH, only_before="1.5")

CLIPPING = [
    f"torch.nn.utils.{module}clip_grad_norm{ending}"
    for module in ("", "clip_grad.")
    for ending in ("", "_")
]
MESSAGE = "since PyTorch 1.5, `clip_grad_norm_` returns a tensor, not a float"


@codemod.on_reference(*CLIPPING)
def clipping(function: ast.expr) -> Outcomes:
    for call in calls_through(function):
        if _gave_float(call) and _is_wanted_as_number(call) and not is_guarded(call):
            yield Fix(call, MESSAGE, replace(call, "$builtins.float({norm})", norm=call))


def _gave_float(call: ast.Call) -> bool:
    order = argument(call, 2, "norm_type")
    is_finite = scalar_types(order) == {"int"} if order else not unpacks_arguments(call)
    return is_finite and library_name(call.func) in CLIPPING


def _is_wanted_as_number(norm: ast.Call) -> bool:
    uses = consumers(norm)
    takes_either = (ast.Expr, ast.Assign, ast.Compare)
    is_used = any(not isinstance(parent(use), takes_either) for use in uses)
    return is_used and not any(map(needs_tensor, uses))
