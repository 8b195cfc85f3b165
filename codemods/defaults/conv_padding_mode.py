"""Keep convolutions padding as they did.

From PyTorch 1.1 to 1.4, a convolution took any `padding_mode`, and padded with zeros unless it
was `circular`. That mode spread the `padding` over both sides; it now pads each side by all of it.

```diff
-reflecting = nn.Conv1d(1, 1, 3, padding=1, padding_mode='reflect')
+reflecting = nn.Conv1d(1, 1, 3, padding=1, padding_mode='zeros')
```

The author may have meant the mode as it works today, but trained weights have never seen it. A mode
that varies, and circular padding, are reported.
"""

import ast

from torchmigrate.analysis.constructors import calls_of, given
from torchmigrate.analysis.syntax import literal
from torchmigrate.analysis.values import constant_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.SILENT, needs="1.5", only_before="1.5")

MESSAGE = "PyTorch 1.5 changed what a convolution's `padding_mode` does"


@codemod.on_reference(*(f"torch.nn.Conv{rank}d" for rank in (1, 2, 3)))
def convolution(layer: ast.expr) -> Outcomes:
    for call in calls_of(layer):
        mode, padding = given(call, 8, "padding_mode"), given(call, 4, "padding")
        if not mode or (name := constant_of(mode)) == "zeros":
            continue
        if name == "circular":
            if padding and constant_of(padding) != 0:
                yield Report(call, MESSAGE, "it padded each side by half of `padding`; halve it")
        elif isinstance(literal(mode), str):
            yield Fix(call, MESSAGE, replace(mode, '"zeros"'))
        else:
            remedy = "every mode but `circular` padded with zeros; pass `zeros` for those"
            yield Report(call, MESSAGE, remedy, None if isinstance(name, str) else Effect.ADVICE)
