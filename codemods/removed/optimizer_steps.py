"""Keep an optimiser's step count in a tensor.

Code that fills or resets an optimiser's state itself, as the shared Adam of A3C does, gave `step`
a Python number. Since PyTorch 1.12 the built-in optimisers refuse anything but a tensor.

```diff
-                state['step'] = 0
+                state['step'] = torch.tensor(0.0)
```

An optimiser whose `step` method is all the project's own keeps its number.
"""

import ast

from torchmigrate.analysis.classes import derives_from, find_method
from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.kinds import Instance, Kind, Made
from torchmigrate.analysis.parts import written_entries
from torchmigrate.analysis.syntax import (
    calls_under,
    is_read,
    literal,
    method_name,
)
from torchmigrate.analysis.values import scalar_types, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(
    __name__, __doc__, Effect.CRASH, needs="1.12", applies=lambda it: it.may_predate("2.0")
)

COUNTING = [
    f"torch.optim.{name}"
    for name in ("Adam", "AdamW", "Adamax", "Adagrad", "Adadelta", "RMSprop", "Rprop", "ASGD")
]


@codemod.on_node(ast.Assign)
def stored(statement: ast.Assign) -> Outcomes:
    target = statement.targets[0]
    if not isinstance(target, ast.Subscript):
        return
    if literal(target.slice) == "step":
        count, state = statement.value, target.value
    elif entry := written_entries(statement.value).get("step"):
        count, state = entry, target
    else:
        return
    types = scalar_types(count)
    if types and types <= {"int", "float", "number"} and _is_state_of_weight(state):
        number = literal(count)
        given = str(float(number)) if isinstance(number, int) else "$builtins.float({count})"
        edit = replace(count, f"$torch.tensor({given})", count=count)
        yield Fix(count, "an optimiser's `step` must now be a tensor", edit)


def _is_state_of_weight(state: ast.expr) -> bool:
    """Whether it is one of the values of `optimizer.state`."""
    if isinstance(state, ast.Subscript) and not is_read(state):
        tables: list[ast.AST] = [state.value]
    else:
        tables = [made for made, path in producers(state) if made and path]
    owners = [
        inner.value
        for table in tables
        for inner in ast.walk(table)
        if isinstance(inner, ast.Attribute) and inner.attr == "state"
    ]
    return any(_counts_in_tensors(kind) for owner in owners for kind in value_of(owner))


def _counts_in_tensors(optimizer: Kind) -> bool:
    if not isinstance(optimizer, Instance):
        return isinstance(optimizer, Made) and optimizer.name in COUNTING
    own = find_method(optimizer.node, "step")
    is_inherited = not own or "step" in map(method_name, calls_under(own))
    return is_inherited and derives_from(optimizer.node, *COUNTING)
