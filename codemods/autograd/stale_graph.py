"""Report an optimiser step between a forward pass and its backward pass.

Before PyTorch 1.5, `step()` changed weights unnoticed, and a later backward pass through an older
graph used the new weights. Now that pass raises.

```python
critic_optimizer.step()  # reported
actor_loss.backward()
```

No rewrite gives the old gradients, which were wrong. Run the forward pass again after the step, or
make both backward passes before it. Only a step and a backward pass in one block are seen.
"""

import ast
from collections.abc import Iterator

from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import (
    calls_under,
    method_name,
    position,
    receiver,
    same_code,
    statement_of,
    statements_after,
    statements_before,
)
from torchmigrate.analysis.tensors.gradients import backward_calls, computed_from
from torchmigrate.engine.codemod import Codemod, Outcomes, Report
from torchmigrate.plan import Effect

codemod = Codemod(
    __name__,
    __doc__,
    Effect.CRASH,
    applies=lambda project: project.may_predate("1.5"),
)


@codemod.on_method("step")
def step(call: ast.Call) -> Outcomes:
    statement = statement_of(call)
    later = set(backward_calls(calls_under(*statements_after(statement))))
    if not later:
        return
    models = list(_models_of(receiver(call)))
    passes = [
        node
        for node in calls_under(*statements_before(statement))
        if any(same_code(node.func, model) for model in models)
    ]
    for backward in sorted(later & computed_from(passes), key=position)[:1]:
        yield Report(
            call,
            f"this step changes weights that the backward pass on line {backward.lineno} needs",
            "run the forward pass again after the step, or step after both backward passes; "
            "either changes the numbers",
        )


def _models_of(optimizer: ast.expr) -> Iterator[ast.expr]:
    """`model` in `SGD(model.parameters())`."""
    for maker, _ in producers(optimizer):
        if isinstance(maker, ast.Call) and str(qualified_name(maker.func)).startswith(
            "torch.optim"
        ):
            for node in ast.walk(maker):
                if isinstance(node, ast.Call) and method_name(node) == "parameters":
                    yield receiver(node)
