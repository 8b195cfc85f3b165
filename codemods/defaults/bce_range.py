"""Report binary cross-entropy on targets outside 0 to 1.

Old releases computed the loss for any target, and GANs smoothed their labels up to 1.2. Such a
target now raises an error. A probability of exactly 0 or 1 also costs 100 now, and cost 27.6.

```python
labels = torch.empty(4).uniform_(0.7, 1.2)
```

Clamping would change the numbers, so nothing is rewritten. Only bounds that are constants are
seen. The higher cost is mentioned once for a project, as advice.
"""

import ast
from collections.abc import Iterator

from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.names import references
from torchmigrate.analysis.syntax import last_name, method_name, receiver
from torchmigrate.analysis.values import constant_of
from torchmigrate.engine.codemod import Codemod, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.sources.project import Project

from ._bce import FUNCTION, LAYER, losses

codemod = Codemod(__name__, __doc__, Effect.CRASH, only_before="1.5")

BOUNDS = {"fill_": slice(1), "uniform_": slice(2), "uniform": slice(2), "full": slice(1, 2),
          "full_like": slice(1, 2)}  # fmt: skip
KEEP_VALUES = {"to", "cuda", "cpu", "float", "view", "reshape", "reshape_as", "unsqueeze", "detach"}
WRAPPERS = {"Variable", "from_numpy", "tensor", "Tensor", "FloatTensor"}


@codemod.on_reference(LAYER, FUNCTION)
def cross_entropy(reference: ast.expr) -> Outcomes:
    for loss in losses(reference):
        if any(not 0 <= bound <= 1 for bound in _bounds(loss.target, set())):
            yield Report(
                loss.call,
                "binary cross-entropy now refuses targets outside 0 to 1",
                "keep the labels in range, or write the loss out with `torch.log`",
            )


@codemod.on_project
def saturation(project: Project) -> Outcomes:
    if not project.target_mentions("BCELoss", "binary_cross_entropy"):
        return
    uses = [*references(project, LAYER), *references(project, FUNCTION)]
    for use in uses[:1]:
        yield Report(
            use,
            "a wrong probability of exactly 0 or 1 now costs 100 in this loss, and cost 27.6",
            "expect higher losses if the model's outputs saturate",
            Effect.ADVICE,
        )


def _bounds(target: ast.expr, seen: set[ast.AST]) -> Iterator[float]:
    for made, _ in producers(target):
        if not isinstance(made, ast.Call) or made in seen:
            continue
        seen.add(made)
        name = last_name(made.func) or ""
        if name in BOUNDS:
            constants = map(constant_of, made.args[BOUNDS[name]])
            yield from (bound for bound in constants if isinstance(bound, int | float))
        elif method_name(made) in KEEP_VALUES:
            yield from _bounds(receiver(made), seen)
        elif name in WRAPPERS and made.args:
            yield from _bounds(made.args[0], seen)
