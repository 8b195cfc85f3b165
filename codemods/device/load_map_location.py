"""Let checkpoints saved on a GPU load on machines without one.

`torch.load` puts each tensor back on the device that it was saved from, and fails if there is no
such device.

```diff
-checkpoint = torch.load(path)
+checkpoint = torch.load(path, map_location=None if torch.cuda.is_available() else 'cpu')
```

With CUDA, every tensor loads where it did. What goes straight into `load_state_dict` is copied to
the model's device anyway, so it loads on the CPU. A given `map_location` stays, as do loads in
datasets, in code for PyTorch 2, and behind a CUDA switch that is not on by default.
"""

import ast

from torchmigrate.analysis import calls, flow
from torchmigrate.analysis.devices.guards import guards_of
from torchmigrate.analysis.devices.settings import truth_on
from torchmigrate.analysis.loaders import in_dataset
from torchmigrate.analysis.memo import recursive
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    keyword,
    method_name,
    parent,
    unpacks_arguments,
)
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, change_call

codemod = Codemod(
    __name__,
    __doc__,
    Effect.CRASH,
    applies=lambda project: project.may_predate("2.0"),
)


@codemod.on_call("torch.load")
def load(call: ast.Call) -> Outcomes:
    if argument(call, 1, "map_location") or unpacks_arguments(call):
        return
    if _is_switched_off(call) or in_dataset(call):
        return
    place = '"cpu"' if _is_copied(call) else 'None if $torch.cuda.is_available() else "cpu"'
    message = "a checkpoint saved on a GPU does not load without one"
    yield Fix(call, message, change_call(call, keywords={"map_location": Code(place)}))


def _is_switched_off(call: ast.Call) -> bool:
    return any(truth_on(test, "cpu") is not outcome for test, outcome in guards_of(call))


@recursive(empty=True, too_deep=False)
def _is_copied(loaded: ast.AST) -> bool:
    return all(map(_goes_into_module, flow.consumers(loaded)))


def _goes_into_module(use: ast.AST) -> bool:
    above = parent(use)
    if isinstance(above, ast.Subscript):
        return _is_copied(above)
    if isinstance(above, ast.Assign):
        return all(isinstance(target, ast.Name) and readers(target) for target in above.targets)
    call = call_given(use)
    if call is None or method_name(call) != "load_state_dict":
        return False
    return not keyword(call, "assign") and not calls.sites(call)
