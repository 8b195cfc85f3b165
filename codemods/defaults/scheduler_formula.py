"""Keep schedulers working each rate out from the epoch.

In PyTorch 1.2 and 1.3, `StepLR` and its kin computed each rate from the initial one. They now
multiply the optimiser's last rate, so a warm-up set by hand, a second scheduler or a partly
restored checkpoint changes every later epoch.

```diff
-    scheduler.step()
+    scheduler.step(scheduler.last_epoch + 1)
```

Given the epoch, a scheduler still uses its formula, with a deprecation warning. Where nothing else
touches the rate, the step stays. Code from before 1.1 is left to `scheduler-order`.
"""

import ast

from torchmigrate.analysis.release_guards import is_guarded
from torchmigrate.analysis.syntax import is_repeatable, receiver
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, change_call

from ._scheduler_rates import needs_formula

codemod = Codemod(
    __name__,
    __doc__,
    Effect.SILENT,
    only_before="1.4",
    applies=lambda project: not project.written_before("1.2"),
)

MESSAGE = "since PyTorch 1.4, a scheduler builds on a rate that other code has changed"


@codemod.on_method("step")
def step(call: ast.Call) -> Outcomes:
    if call.args or call.keywords or not needs_formula(call) or is_guarded(call):
        return
    if is_repeatable(scheduler := receiver(call)):
        epoch = Code("{it}.last_epoch + 1", it=scheduler)
        yield Fix(call, MESSAGE, change_call(call, append=[epoch]))
    else:
        yield Report(call, MESSAGE, "pass the scheduler's `last_epoch + 1`")
