"""Read a scheduler's rate with `get_last_lr`.

Up to PyTorch 1.0, `get_lr()` gave the rate in force. It now applies the epoch's decay to the
optimiser's rate, which has had it already, so it reports a second decay at each boundary.

```diff
-    print(epoch, scheduler.get_lr()[0])
+    print(epoch, scheduler.get_last_lr()[0])
```

`LambdaLR` and schedulers that define `get_lr` themselves stay. A scheduler that builds its own
rate on another's `get_lr` is reported.
"""

import ast

from torchmigrate.analysis.classes import class_of
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Instance, some
from torchmigrate.analysis.library.layers import library_classes
from torchmigrate.analysis.release_guards import is_guarded
from torchmigrate.analysis.syntax import (
    call_of,
    enclosing_def,
    parent,
    project_of,
    receiver,
    same_code,
    source_of,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import rename_method

from ._schedulers import CHAINED, decays_by_chaining, follows_epochs, is_optimiser_step

codemod = Codemod(__name__, __doc__, Effect.SILENT, needs="1.4", only_before="1.1")

MESSAGE = "since PyTorch 1.1, `get_lr()` applies a decay a second time"


@codemod.on_method("get_lr")
def get_lr(call: ast.Call) -> Outcomes:
    if call.args or call.keywords or is_guarded(call):
        return
    value = value_of(receiver(call)) - NONE
    method = enclosing_def(call)
    cls = class_of(method) if method and method.name in ("get_lr", "step") else None
    if cls and follows_epochs(Instance(cls)):
        if any(map(decays_by_chaining, value)) or CHAINED & set(library_classes(Instance(cls))):
            yield Report(call, MESSAGE, "compute the rate from `base_lrs` and `last_epoch`")
        return
    is_scheduler = any(map(decays_by_chaining, value)) and all(
        map(follows_epochs, some(value, Instance))
    )
    if is_scheduler or (value == UNKNOWN and _can_only_be_torch(call)):
        yield Fix(call, MESSAGE, rename_method(call, "get_last_lr"))


def _can_only_be_torch(call: ast.Call) -> bool:
    """Whether it is stepped or gives a list, and no class of the project has such a method."""
    if any("get_lr" in it.index.declarations for it in project_of(call).mentioning("get_lr")):
        return False
    steps = filter(None, map(call_of, source_of(call).index.attributes.get("step", ())))
    own_steps = [step for step in steps if same_code(receiver(step), receiver(call))]
    if any(map(is_optimiser_step, own_steps)):
        return False
    return bool(own_steps) or isinstance(parent(call), ast.Subscript)
