"""Expand a one-row cell state to the batch.

The recurrent cells of PyTorch 0.2 broadcast a state of one row over the batch. Today's cells
demand a row for each input.

```diff
-            hidden, context = self.cell(step, (hidden, context))
+            hidden, context = self.cell(step, (hidden, context.expand_as(hidden)))
```

Expanding changes nothing for a state that already has its rows. In code for 0.3, or for an unknown
release, it is done only where an `LSTMCell`'s other state has the batch's rows.
"""

import ast

from torchmigrate.analysis import flow, instances
from torchmigrate.analysis.devices.moves import factory_name, is_move
from torchmigrate.analysis.devices.placed import may_be_placed
from torchmigrate.analysis.syntax import (
    argument,
    is_repeatable,
    literal,
    method_name,
    project_of,
    receiver,
)
from torchmigrate.analysis.torch_names import CELLS, VARIABLE
from torchmigrate.analysis.values import library_name
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(
    __name__,
    __doc__,
    Effect.CRASH,
    applies=lambda project: project.may_predate("0.4"),
)

_MESSAGE = "a state of one row no longer broadcasts over the batch"


@codemod.on_call(*CELLS)
def cell(made: ast.Call) -> Outcomes:
    broadcast = project_of(made).written_before("0.3")
    for call in instances.calls_through(made):
        inputs, given = argument(call, 0, "input"), argument(call, 1, "hx")
        if inputs is None or given is None:
            continue
        states = given.elts if isinstance(given, ast.Tuple | ast.List) else [given]
        short = [state for state in states if _may_have_one_row(state)]
        whole = [each for each in states if each not in short and is_repeatable(each)]
        for state in short:
            if whole and may_be_placed(whole[0]):
                edit = replace(state, "{state}.expand_as({other})", state=state, other=whole[0])
                yield Fix(state, _MESSAGE, edit)
            elif broadcast and is_repeatable(inputs):
                edit = replace(state, "{state}.expand({x}.size(0), -1)", state=state, x=inputs)
                yield Fix(state, _MESSAGE, edit)


def _may_have_one_row(state: ast.AST, depth: int = 4) -> bool:
    makers = [node for node, path in flow.producers(state) if type(node) is ast.Call and not path]
    return depth > 0 and any(_makes_one_row(maker, depth) for maker in makers)


def _makes_one_row(call: ast.Call, depth: int) -> bool:
    if library_name(call.func) == VARIABLE and call.args:
        return _may_have_one_row(call.args[0], depth - 1)
    if is_move(call) or method_name(call) in ("zero_", "fill_", "float"):
        return _may_have_one_row(receiver(call), depth - 1)
    is_made = factory_name(call) in ("zeros", "ones", "randn", "Tensor", "FloatTensor")
    sizes = call.args if is_made or method_name(call) == "new" else []
    return len(sizes) == 2 and literal(sizes[0]) == 1
