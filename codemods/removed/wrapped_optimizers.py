"""Keep optimisers that wrap another working.

Lookahead, SWA and their like derive from `Optimizer` and skip its constructor. Since PyTorch 2.0
the methods that they inherit need the hooks that it sets up. They also save each weight's state
under its `id`, as `Optimizer` did until 1.6; loading now looks for the weight's position.

```diff
+        Optimizer.__setstate__(self, {"defaults": {}})  # Sets up hooks.
         self.inner = inner
```

A class that hands unknown attributes on to the optimiser that it wraps has the hooks, and stays.
"""

import ast

from torchmigrate.analysis.classes import (
    derives_from,
    members,
    own_members,
    self_attributes,
    self_parameter,
)
from torchmigrate.analysis.syntax import (
    Def,
    calls_under,
    enclosing,
    enclosing_def,
    is_super,
    method_name,
    parent,
    project_of,
    receiver,
    text_of,
)
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Helper, insert_before, replace

codemod = Codemod(
    __name__, __doc__, Effect.CRASH, needs="1.6", applies=lambda it: it.may_predate("2.1")
)

OPTIMIZER = "torch.optim.Optimizer"
NEED_HOOKS = {"zero_grad", "state_dict", "load_state_dict"}
POSITION = Helper(
    "position_in_groups",
    '''
def position_in_groups(weight, optimizer):
    """The number that stands for a weight in the optimiser's `state_dict`."""
    weights = (each for group in optimizer.param_groups for each in group["params"])
    return next((at for at, each in enumerate(weights) if each is weight), id(weight))
''',
    (),
)


@codemod.on_reference(OPTIMIZER)
def optimiser_base(reference: ast.expr) -> Outcomes:
    cls = parent(reference)
    if not isinstance(cls, ast.ClassDef):
        return
    for method in own_members(cls, "__init__"):
        instance = self_parameter(method) if isinstance(method, Def) else None
        if isinstance(method, Def) and instance and _lacks_hooks(cls, method):
            first = method.body[len(method.body) > 1 and bool(ast.get_docstring(method))]
            template = (
                '$torch.optim.Optimizer.__setstate__({it}, {"defaults": {}})  # Sets up hooks.'
            )
            edit = insert_before(first, template, it=instance.arg)
            yield Fix(method, "this optimiser skips `Optimizer.__init__`, so has no hooks", edit)


def _lacks_hooks(cls: ast.ClassDef, constructor: Def) -> bool:
    if {"__init__", "__setstate__"} & set(map(method_name, calls_under(constructor))):
        return False
    if members(cls, "__getattr__") or members(cls, "defaults"):
        return False  # These ask the wrapped optimiser, which is not there yet.
    passed_on = (call for call in calls_under(cls) if method_name(call) in NEED_HOOKS)
    inherits = not all(members(cls, name) for name in NEED_HOOKS)
    is_needed = inherits or any(is_super(receiver(call)) for call in passed_on)
    return is_needed and "_optimizer_step_pre_hooks" not in self_attributes(cls)


@codemod.on_call("builtins.id")
def key_of_state(call: ast.Call) -> Outcomes:
    method, cls = enclosing_def(call), enclosing(call, ast.ClassDef)
    if not method or not cls or method.name != "state_dict" or not derives_from(cls, OPTIMIZER):
        return
    listing, instance = enclosing(call, ast.DictComp), self_parameter(method)
    if not listing or not instance or not project_of(call).written_before("1.6"):
        return
    is_of_state = text_of(listing.generators[0].iter) == f"{instance.arg}.state.items()"
    loads = (each for each in calls_under(cls) if method_name(each) == "load_state_dict")
    if is_of_state and any(is_super(receiver(each)) for each in loads):
        edit = replace(call, "{at}({key}, {it})", at=POSITION, key=call.args[0], it=instance.arg)
        yield Fix(
            call, "saved state is now found by a weight's position", edit, effect=Effect.SILENT
        )
