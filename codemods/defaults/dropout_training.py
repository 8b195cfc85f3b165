"""Keep functional dropout off where it was off.

Before PyTorch 1.0, `F.dropout` did nothing unless it was given `training=True`. It now drops by
default, also in evaluation, so a model that left the argument out gives random results.

```diff
-        x = F.dropout(x, 0.3)
+        x = F.dropout(x, 0.3, training=False)
```

The author may have meant `training=self.training`; that would change how the model trains.
"""

import ast

from torchmigrate.analysis.constructors import calls_of
from torchmigrate.engine.codemod import Codemod, Outcomes
from torchmigrate.plan import Effect

from ._keywords import spell_out

codemod = Codemod(__name__, __doc__, Effect.SILENT, only_before="1.0")


@codemod.on_reference(*(f"torch.nn.functional.dropout{rank}" for rank in ("", "2d", "3d")))
def dropout(function: ast.expr) -> Outcomes:
    for call in calls_of(function):
        yield from spell_out(
            call, 2, "training", "False", "this dropout was off by default before PyTorch 1.0"
        )
