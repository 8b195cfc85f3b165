"""Keep an optimiser step before an older graph's backward pass working.

Before PyTorch 1.5, `step()` changed weights unnoticed, and a later backward pass through an older
graph used the new weights. Now that pass raises. A helper steps through `.data`, as optimisers
did, so training gives the numbers that it gave.

```diff
-    critic_optimizer.step()
+    step_unnoticed(critic_optimizer)
```

Those gradients are not the true ones of the older graph. For those, run the forward pass again
after the step, or make both backward passes before it; either changes the numbers. Code whose
release is unknown is only reported. Only a step and a backward pass in one block are seen.
"""

import ast
from collections.abc import Iterator

from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import (
    calls_under,
    method_name,
    position,
    project_of,
    receiver,
    same_code,
    statement_of,
    statements_after,
    statements_before,
)
from torchmigrate.analysis.tensors.gradients import backward_calls, computed_from
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

from .._shared.old_step import STEP

codemod = Codemod(
    __name__,
    __doc__,
    Effect.CRASH,
    applies=lambda project: project.may_predate("1.5"),
)

REMEDY = (
    "run the forward pass again after the step, or step after both backward passes; "
    "either changes the numbers"
)


@codemod.on_method("step")
def step(call: ast.Call) -> Outcomes:
    statement = statement_of(call)
    later = set(backward_calls(calls_under(*statements_after(statement))))
    if not later:
        return
    models = list(_models_of(receiver(call)))
    earlier = calls_under(*statements_before(statement))
    # A graph that a backward pass has freed cannot be the one that a later pass needs.
    freeing = {each for each in backward_calls(earlier) if not each.args and not each.keywords}
    passes = [
        node
        for node in earlier
        if any(same_code(node.func, model) for model in models)
        and freeing.isdisjoint(computed_from([node]))
    ]
    for backward in sorted(later & computed_from(passes), key=position)[:1]:
        message = f"the backward pass on line {backward.lineno} needs weights that this step edits"
        if project_of(call).written_before("1.5") and not call.args and not call.keywords:
            edit = replace(call, "{step}({optimizer})", step=STEP, optimizer=receiver(call))
            yield Fix(call, message, edit)
        else:
            yield Report(call, message, REMEDY)


def _models_of(optimizer: ast.expr) -> Iterator[ast.expr]:
    """`model` in `SGD(model.parameters())`."""
    for maker, _ in producers(optimizer):
        if isinstance(maker, ast.Call) and str(qualified_name(maker.func)).startswith(
            "torch.optim"
        ):
            for node in ast.walk(maker):
                if isinstance(node, ast.Call) and method_name(node) == "parameters":
                    yield receiver(node)
