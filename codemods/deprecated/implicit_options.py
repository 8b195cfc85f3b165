"""Spell out the defaults that PyTorch is about to require.

`meshgrid` warns without `indexing`, and `checkpoint` without `use_reentrant`. The values written
are the ones that these calls have always had.

```diff
-rows, columns = torch.meshgrid(heights, widths)
+rows, columns = torch.meshgrid(heights, widths, indexing="ij")
```

PyTorch recommends `use_reentrant=False`, but that changes which tensors get gradients, so the
choice is left to the owner. Calls with `**` options stay as they are.
"""

import ast

from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.release_guards import is_guarded
from torchmigrate.analysis.syntax import argument, unpacked_dicts
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, change_call

codemod = Codemod(__name__, __doc__, Effect.ADVICE, needs="2.0")

DEFAULTS = {
    "torch.meshgrid": (None, "indexing", '"ij"'),
    "torch.utils.checkpoint.checkpoint": (None, "use_reentrant", "True"),
    "torch.utils.checkpoint.checkpoint_sequential": (3, "use_reentrant", "True"),
}


@codemod.on_call(*DEFAULTS)
def implicit(call: ast.Call) -> Outcomes:
    index, name, default = DEFAULTS[str(qualified_name(call.func))]
    may_be_given = argument(call, index, name) or unpacked_dicts(call)
    if not may_be_given and not is_guarded(call):
        edit = change_call(call, keywords={name: Code(default)})
        yield Fix(call, f"leaving out `{name}` is deprecated", edit)
