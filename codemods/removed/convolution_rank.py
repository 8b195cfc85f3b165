"""Use the convolution that has as many dimensions as its kernel.

`Conv1d` once ran whatever convolution its weight described, so a layer with a kernel of `(1, 2)`
was a two-dimensional one. Now it refuses the four-dimensional input.

```diff
-gate = nn.Conv1d(2, 1, kernel_size=(1, 2), dilation=2)
+gate = nn.Conv2d(2, 1, kernel_size=(1, 2), dilation=2)
```

The weights keep their names and shapes. Where `isinstance` tells the two classes apart, as code
that initialises weights does, that test is reported. A kernel that cannot be seen stays.
"""

import ast

from torchmigrate.analysis.kinds import Items, Tensor, only
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import argument
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import rename_reference

from ._ranks import tests_of_class

codemod = Codemod(__name__, __doc__, Effect.CRASH)

MESSAGE = "this kernel has more dimensions than the convolution accepts"
LAYERS = [f"torch.nn.{name}{rank}d" for name in ("Conv", "ConvTranspose") for rank in (1, 2)]
FUNCTIONS = [f"torch.nn.functional.{name}1d" for name in ("conv", "conv_transpose")]


@codemod.on_call(*LAYERS)
def layer(call: ast.Call) -> Outcomes:
    kernel = argument(call, 2, "kernel_size")
    old = str(qualified_name(call.func))
    if isinstance(kernel, ast.Tuple | ast.List) and ast.Starred not in map(type, kernel.elts):
        ranks = {len(kernel.elts)}
    elif old.endswith("1d"):
        ranks = {len(kind.fields or ()) for kind in only(value_of(kernel), Items)}
    else:
        return
    if new := _wider(old, ranks):
        yield Fix(call, MESSAGE, rename_reference(call.func, new))
        yield from tests_of_class(call, old, new)


@codemod.on_call(*FUNCTIONS)
def function(call: ast.Call) -> Outcomes:
    weights = only(value_of(argument(call, 1, "weight")), Tensor)
    if new := _wider(str(qualified_name(call.func)), {(kind.rank or 0) - 2 for kind in weights}):
        yield Fix(call, MESSAGE, rename_reference(call.func, new))


def _wider(old: str, ranks: set[int]) -> str | None:
    rank = min(ranks) if len(ranks) == 1 else 0
    return f"{old[:-2]}{rank}d" if int(old[-2]) < rank <= 3 else None
