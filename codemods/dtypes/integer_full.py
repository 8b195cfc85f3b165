"""Keep `torch.full` making floats from an integer.

`torch.full` made a float tensor whatever it was filled with. Since PyTorch 1.7 an integer gives
an integer tensor, which losses refuse and which cuts off any fraction stored in it.

```diff
-label = torch.full((4,), real_label)
+label = torch.full((4,), real_label, dtype=torch.float)
```

Indices stay, and so do calls with `dtype=`, `out=`, a float, or a cast straight after them.
"""

import ast

from torchmigrate.analysis.constructors import calls_of, given
from torchmigrate.analysis.syntax import project_of
from torchmigrate.analysis.tensors.usage import uses_as_index
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect

from ._casts import has_default_dtype, with_float_dtype
from ._integers import is_float, is_whole

codemod = Codemod(__name__, __doc__, Effect.SILENT, only_before="1.7")


@codemod.on_reference("torch.full")
def full(function: ast.expr) -> Outcomes:
    for call in calls_of(function):
        yield from _filled(call)


def _filled(call: ast.Call) -> Outcomes:
    fill = value_of(given(call, 1, "fill_value"))
    if all(map(is_float, fill)) or not has_default_dtype(call):
        return
    if uses_as_index(call, nearby=True):
        return  # Floats were no indices, so this line is newer than the rest.
    if any(map(is_whole, fill)) or project_of(call).written_before("1.7"):
        message = "`torch.full` now takes its dtype from the fill value"
        yield Fix(call, message, with_float_dtype(call))
