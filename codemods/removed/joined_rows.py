"""Give `cat` and `stack` the rows of a tensor as a sequence.

They took a tensor for the sequence of its rows, which is how the directions of an RNN's state were
often joined. Now they take only a list or a tuple.

```diff
-both = torch.cat(state[-2:], 1)
+both = torch.cat(tuple(state[-2:]), 1)
```

The argument must be known to be a tensor, an iterator or a dictionary's `values()`.
"""

import ast

from torchmigrate.analysis.kinds import Items, only
from torchmigrate.analysis.syntax import argument, method_name, project_of
from torchmigrate.analysis.values import is_tensor, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)

_SEQUENCES = (ast.List, ast.Tuple, ast.ListComp)


@codemod.on_call("torch.cat", "torch.stack")
def joining(call: ast.Call) -> Outcomes:
    rows = argument(call, 0, "tensors")
    if not rows or isinstance(rows, _SEQUENCES) or not project_of(call).may_predate("1.0"):
        return
    is_lazy = any(each.type == "iterator" for each in only(value_of(rows), Items))
    if is_tensor(rows) or is_lazy or method_name(rows) == "values":
        edit = replace(rows, "$builtins.tuple({rows})", rows=rows)
        yield Fix(call, "only a list or a tuple of tensors can now be joined", edit)
