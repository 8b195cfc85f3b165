"""Report an Adam whose `eps` is large enough to matter.

Before PyTorch 1.3, Adam added `eps` before it corrected the bias of its second moment, which made
`eps` count some 30 times as much in the first step, and 3 times in the hundredth. Early steps are
now larger wherever gradients are not far above `eps`.

```python
actor = torch.optim.Adam(weights, lr=7e-4, eps=1e-5)  # reported
```

No option gives the old update, so nothing is rewritten. An `eps` of 1e-8, the default, or less is
not mentioned.
"""

import ast

from torchmigrate.analysis.constructors import calls_of, given
from torchmigrate.analysis.values import constant_of
from torchmigrate.engine.codemod import Codemod, Outcomes, Report
from torchmigrate.plan import Effect

codemod = Codemod(__name__, __doc__, Effect.ADVICE, only_before="1.3")

DEFAULT_EPS = 1e-8


@codemod.on_reference("torch.optim.Adam", "torch.optim.AdamW", "torch.optim.adam.Adam")
def adam(optimiser: ast.expr) -> Outcomes:
    for call in calls_of(optimiser):
        eps = given(call, 3, "eps")
        number = constant_of(eps)
        if eps and not (isinstance(number, int | float) and number <= DEFAULT_EPS):
            yield Report(
                call,
                "since PyTorch 1.3, Adam's `eps` damps the first few hundred steps less",
                "expect other numbers early in training; a warm-up has a like effect",
            )
