"""Report the position of a maximum among equal values.

Where several elements tie, `max`, `min`, `argmax` and `argmin` gave the last position on the
CPU, and any of them on CUDA. Since PyTorch 1.7 they give the first, and the gradient of a tied
`max()` is shared.

```python
last_token = is_token.max(1)[1]
```

Only masks are reported, since ties are their rule. Floats and counts can tie too, but nothing in
the code shows where.
"""

import ast

from torchmigrate.analysis.flow import destinations
from torchmigrate.analysis.library.methods import CASTS
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.syntax import last_name, parent
from torchmigrate.analysis.tensors.masks import Mask, is_mask, masks_of
from torchmigrate.analysis.tensors.operations import as_functions, operation
from torchmigrate.engine.codemod import Codemod, Outcomes, Report
from torchmigrate.plan import Effect

codemod = Codemod(__name__, __doc__, Effect.SILENT, only_before="1.7")

EXTREMES = ("max", "min", "argmax", "argmin")


@codemod.on_method(*EXTREMES)
@codemod.on_call(*as_functions(*EXTREMES))
def extreme(call: ast.Call) -> Outcomes:
    done = operation(call)
    if done is None or not (done.name.startswith("arg") or _uses_indices(call)):
        return
    cast = operation(done.subject)
    masks = masks_of(cast.subject if cast and cast.name in CASTS else done.subject)
    if is_mask(masks) and Mask.BOOL in masks:
        yield Report(
            call,
            f"among equal values `{done.name}` now gives the first position, not the last",
            "if the last is wanted, search the flipped tensor",
        )


def _uses_indices(call: ast.Call) -> bool:
    return last_name(parent(call)) == "indices" or bool(destinations(Part(call, (1,))))
