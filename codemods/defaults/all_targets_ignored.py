"""Report a mean loss whose targets may all be ignored.

Where every target of a batch was the `ignore_index`, cross-entropy gave 0. Since PyTorch 1.11 it
gives NaN, as for a time step that holds only padding or a crop with no labelled pixel.

```python
criterion = nn.CrossEntropyLoss(ignore_index=0)  # reported
```

Whether such a batch occurs depends on the data, so nothing is rewritten. Summed and unreduced
losses gave the same as now, and are not mentioned.
"""

import ast

from torchmigrate.analysis.constructors import calls_of, given
from torchmigrate.analysis.values import constant_of
from torchmigrate.engine.codemod import Codemod, Outcomes, Report
from torchmigrate.plan import Effect

codemod = Codemod(
    __name__,
    __doc__,
    Effect.ADVICE,
    applies=lambda project: bool(project.written_before("1.11")),
)

LOSSES = ("CrossEntropyLoss", "NLLLoss", "NLLLoss2d", "functional.cross_entropy",
          "functional.nll_loss")  # fmt: skip
NOT_A_MEAN = {"reduction": ("sum", "none"), "reduce": (False,), "size_average": (False,)}


@codemod.on_reference(*(f"torch.nn.{name}" for name in LOSSES))
def loss(reference: ast.expr) -> Outcomes:
    for call in calls_of(reference):
        is_mean = not any(constant_of(given(call, None, it)) in NOT_A_MEAN[it] for it in NOT_A_MEAN)
        if is_mean and given(call, None, "ignore_index"):
            yield Report(
                call,
                "this loss is now NaN, and was 0, for a batch whose targets are all ignored",
                "if that can happen, skip such a batch",
            )
