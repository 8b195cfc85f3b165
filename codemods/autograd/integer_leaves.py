"""Stop asking for the gradient of integers.

Up to PyTorch 0.4.0, a tensor of integers could be a parameter or require a gradient, though it
never got one. Now that raises an error.

```diff
-order = nn.Parameter(torch.LongTensor([1, 0]))
+order = nn.Parameter(torch.LongTensor([1, 0]), requires_grad=False)
```

The tensor must be seen to hold integers. A parameter stays in `state_dict()`.
"""

import ast

from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import argument, literal, unpacks_arguments
from torchmigrate.analysis.tensors.gradients import holds_integers
from torchmigrate.analysis.torch_names import PARAMETER, WRAPPERS
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import change_call, replace

codemod = Codemod(
    __name__, __doc__, Effect.CRASH, applies=lambda project: project.may_predate("0.4.1")
)


@codemod.on_call(*WRAPPERS)
def leaf(call: ast.Call) -> Outcomes:
    flag = argument(call, 1, "requires_grad")
    is_wanted = literal(flag) is True if flag else qualified_name(call.func) == PARAMETER
    if not is_wanted or not call.args or unpacks_arguments(call):
        return
    if holds_integers(call.args[0]):
        off = {"requires_grad": "False"}
        edit = replace(flag, "False") if flag else change_call(call, keywords=off)
        yield Fix(call, "a tensor of integers can no longer require a gradient", edit)
