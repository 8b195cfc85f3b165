"""Flatten the arguments of `dot`.

In early releases, `torch.dot` took tensors of any shape and multiplied them element by element.
It now takes vectors only.

```diff
-    return torch.dot(mask, truth)
+    return torch.dot(mask.flatten(), truth.flatten())
```

In code for PyTorch 0.3 or older, arguments are flattened if they are seen to have several
dimensions, or if both are parameters of unknown shape. NumPy's `dot` stays.
"""

import ast

from torchmigrate.analysis.scopes import may_be_parameter
from torchmigrate.analysis.tensors.methods import is_tensor_method
from torchmigrate.analysis.tensors.operations import as_functions, operation
from torchmigrate.analysis.values import possible_ranks
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(
    __name__,
    __doc__,
    Effect.CRASH,
    applies=lambda project: bool(project.written_before("0.4")),
)


@codemod.on_method("dot")
@codemod.on_call(*as_functions("dot"))
def product(call: ast.Call) -> Outcomes:
    done = operation(call)
    other = done.argument(0, "tensor", "other") if done else None
    if not done or not other or not (done.is_function or is_tensor_method(call, if_unknown=False)):
        return
    sides = [side for side in (done.subject, other) if possible_ranks(side) != {1}]
    is_shaped = any((rank or 0) > 1 for side in sides for rank in possible_ranks(side))
    if is_shaped or (len(sides) == 2 and all(map(may_be_parameter, sides))):
        edits = [replace(side, "{it}.flatten()", it=side) for side in sides]
        yield Fix(call, "`dot` now takes vectors only", *edits)
