"""Keep `torch.arange` making floats from integers.

`torch.arange` made a float tensor whatever its bounds were. Since PyTorch 0.4.1 integer bounds
give an integer tensor, which `mm`, `mean` and the losses refuse.

```diff
-steps = torch.arange(0, 4)
+steps = torch.arange(0, 4, dtype=torch.float)
```

A range stays if it has `dtype=`, `out=` or a float bound, is cast straight away, or is used as an
index, which floats never could be.
"""

import ast

from torchmigrate.analysis.tensors.usage import uses_as_index
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect

from ._casts import has_default_dtype, with_float_dtype
from ._integers import is_float
from ._releases import has_known_release

codemod = Codemod(
    __name__,
    __doc__,
    Effect.CRASH,
    only_before="0.4.1",
    applies=has_known_release,
)


@codemod.on_call("torch.arange")
def arange(call: ast.Call) -> Outcomes:
    bounds = [*call.args, *(given.value for given in call.keywords if given.arg)]
    has_float_bound = any(all(map(is_float, value_of(bound))) for bound in bounds)
    if not has_float_bound and has_default_dtype(call) and not uses_as_index(call):
        message = "`torch.arange` now gives integers for integer bounds"
        yield Fix(call, message, with_float_dtype(call))
