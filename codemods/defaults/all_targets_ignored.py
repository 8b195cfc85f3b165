"""Report a mean loss whose targets may all be ignored.

Where every target of a batch was the `ignore_index`, cross-entropy gave 0. Since PyTorch 1.11 it
gives NaN, as for a time step that holds only padding or a crop with no labelled pixel.

```python
criterion = nn.CrossEntropyLoss(ignore_index=0)  # reported
```

Whether such a batch occurs depends on the data, so nothing is rewritten, and it is mentioned once
for a project. Summed and unreduced losses gave the same as now.
"""

import ast

from torchmigrate.analysis.constructors import calls_of, given
from torchmigrate.analysis.names import references
from torchmigrate.analysis.values import constant_of
from torchmigrate.engine.codemod import Codemod, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.sources.project import Project

codemod = Codemod(
    __name__,
    __doc__,
    Effect.ADVICE,
    applies=lambda project: (
        bool(project.written_before("1.11")) and project.target_mentions(OPTION)
    ),
)

LOSSES = ("CrossEntropyLoss", "NLLLoss", "NLLLoss2d", "functional.cross_entropy",
          "functional.nll_loss")  # fmt: skip
OPTION = "ignore_index"
NOT_A_MEAN = {"reduction": ("sum", "none"), "reduce": (False,), "size_average": (False,)}


@codemod.on_project
def first_loss(project: Project) -> Outcomes:
    uses = (use for name in LOSSES for use in references(project, f"torch.nn.{name}"))
    calls = (call for use in uses for call in calls_of(use))
    if call := next(filter(_is_mean_of_some, calls), None):
        yield Report(
            call,
            "a mean loss is now NaN, and was 0, for a batch whose targets are all ignored",
            f"if that can happen to a loss with an `{OPTION}`, skip such a batch",
        )


def _is_mean_of_some(call: ast.Call) -> bool:
    is_mean = not any(constant_of(given(call, None, it)) in NOT_A_MEAN[it] for it in NOT_A_MEAN)
    return is_mean and given(call, None, OPTION) is not None
