"""Keep `pairwise_distance` measuring along dimension 1.

It used to reduce the channels of a batch of maps or sequences. It now reduces the last dimension,
which is the same one only for matrices.

```diff
-change = F.pairwise_distance(before, after)
+change = F.pairwise_distance(before.movedim(1, -1), after.movedim(1, -1))
```

Only inputs that are seen to have more than two dimensions change. With `keepdim` they are reported.
Before 0.4 the distances were a column, and they stay one where the code needs that dimension.
"""

import ast

from torchmigrate.analysis.constructors import calls_of
from torchmigrate.analysis.instances import calls_through
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    comma_separated,
    literal,
    method_called_on,
    method_name,
    parent,
    project_of,
)
from torchmigrate.analysis.tensors.operations import operation
from torchmigrate.analysis.tensors.usage import later_uses
from torchmigrate.analysis.values import possible_ranks
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import change_call, replace

codemod = Codemod(__name__, __doc__, Effect.SILENT, needs="1.10", only_before="1.10")

LAYER = "torch.nn.PairwiseDistance"
MESSAGE = "`pairwise_distance` now reduces the last dimension, and reduced dimension 1"


@codemod.on_reference(LAYER, "torch.nn.functional.pairwise_distance", "torch.pairwise_distance")
def distance(reference: ast.expr) -> Outcomes:
    is_layer = qualified_name(reference) == LAYER
    for options in calls_of(reference):
        keepdim = argument(options, 2 if is_layer else 4, "keepdim")
        for call in calls_through(options) if is_layer else [options]:
            sides = [side for side in (argument(call, 0, "x1"), argument(call, 1, "x2")) if side]
            if not keepdim and project_of(call).written_before("0.4") and _needs_column(call):
                edit = change_call(options, keywords={"keepdim": "True"})
                yield Fix(call, "the distances are no longer a column", edit, effect=Effect.CRASH)
            if not any(map(_has_many_dimensions, sides)):
                continue
            if keepdim and literal(keepdim) is not False:
                yield Report(call, MESSAGE, "use `(x1 - x2).norm(dim=1, keepdim=True)`")
            else:
                yield Fix(call, MESSAGE, *(replace(x, "{x}.movedim(1, -1)", x=x) for x in sides))


def _needs_column(distances: ast.Call) -> bool:
    def names_second_dimension(use: ast.AST) -> bool:
        above, later = parent(use), operation(method_called_on(use))
        if isinstance(above, ast.List | ast.Tuple) and (joined := operation(call_given(above))):
            return joined.name == "cat" and literal(joined.argument(0, "dim")) == 1
        if isinstance(above, ast.Subscript):
            return above.value is use and len(comma_separated(above.slice)) == 2
        is_by_dimension = later is not None and later.name in ("squeeze", "size", "sum", "mean")
        return bool(later and is_by_dimension and literal(later.argument(0, "dim")) == 1)

    return any(map(names_second_dimension, later_uses(distances, arithmetic=True, nearby=True)))


def _has_many_dimensions(side: ast.expr) -> bool:
    ranks = [rank or 0 for rank in possible_ranks(side)]
    return method_name(side) != "movedim" and max(ranks, default=0) > 2 and 1 not in ranks
