"""Clamp integer tensors to integer bounds.

`clamp` used to cut its bounds to the tensor's own dtype. Today a float bound makes the result a
float, which is no index, and `clamp_` raises an error.

```diff
-    rows = cells.clamp_(0, gain[1] - 1)
+    rows = cells.clamp_(0, int(gain[1] - 1))
```

The tensor must be known to hold integers, and the bound to be a float or a float tensor. An epsilon
stays.
"""

import ast

from torchmigrate.analysis.syntax import literal, text_of
from torchmigrate.analysis.tensors.operations import as_functions, operation
from torchmigrate.analysis.values import constant_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

from ._integers import is_float, is_whole_tensor, old_value

# Later releases take whole tensors as bounds, which `int` cannot convert.
codemod = Codemod(__name__, __doc__, Effect.CRASH, only_before="1.9")


@codemod.on_method("clamp", "clamp_")
@codemod.on_call(*as_functions("clamp", "clamp_"))
def clamping(call: ast.Call) -> Outcomes:
    done = operation(call)
    given = (done.argument(0, "min"), done.argument(1, "max")) if done else ()
    bounds = [bound for bound in given if bound and type(literal(bound)) is not int]
    if not done or not bounds or not all(map(is_whole_tensor, old_value(done.subject))):
        return
    for bound in bounds:
        if done.name == "clamp" and type(least := constant_of(bound)) is float and 0 < least < 1:
            continue  # It guards a division, which the old bound of 0 failed to do.
        if all(map(is_float, old_value(bound))) and "inf" not in text_of(bound).lower():
            edit = replace(bound, "$builtins.int({bound})", bound=bound)
            yield Fix(bound, "a float bound now makes an integer tensor a float one", edit)
