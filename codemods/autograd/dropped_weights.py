"""Keep a weight with dropout from becoming a parameter.

Outside training, `F.dropout` gave a new Variable, and since PyTorch 1.0 it gives its input. Weight
dropout stores that on the layer, which registers it as a parameter. After the first evaluation,
the next training step raises a `TypeError`.

```diff
-        weight = F.dropout(raw, self.p, self.training)
+        weight = F.dropout(raw, self.p, self.training).clone()
```

Only a result that is stored as an attribute changes, and only if its input is a `Parameter` or
comes from `getattr`.
"""

import ast

from torchmigrate.analysis.flow import nearby_consumers, producers
from torchmigrate.analysis.names import is_call_of, is_passed_to
from torchmigrate.analysis.syntax import argument, parent, targets_of
from torchmigrate.analysis.torch_names import PARAMETER
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.CRASH, only_before="1.0")


@codemod.on_call("torch.nn.functional.dropout")
def dropout(call: ast.Call) -> Outcomes:
    weight = argument(call, 0, "input")
    if not weight or not any(map(_is_stored, nearby_consumers(call))):
        return
    makers = (made for made, path in producers(weight) if made and not path)
    if any(is_call_of(made, PARAMETER, "builtins.getattr") for made in makers):
        message = "outside training, dropout now gives the parameter itself"
        yield Fix(call, message, replace(call, "{dropped}.clone()", dropped=call))


def _is_stored(use: ast.AST) -> bool:
    is_set = is_passed_to(use, "builtins.setattr")
    return is_set or ast.Attribute in map(type, targets_of(parent(use)))
