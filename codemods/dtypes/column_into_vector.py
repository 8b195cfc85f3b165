"""Flatten a column that is assigned to a vector.

Before PyTorch 0.4, an assignment to part of a tensor only needed as many elements on both sides.
Today a column of shape `(n, 1)` does not fit into a slice of shape `(n,)`.

```diff
-    samples[:, step] = words.data
+    samples[:, step] = words.data.reshape(-1)
```

The slice must be known to have one dimension, and the value to have more or to come from
`multinomial`, `topk` or `gather`. Wherever that code runs today, the flattening changes nothing.
"""

import ast

from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.kinds import Tensor, only
from torchmigrate.analysis.library.ranks import rank_of
from torchmigrate.analysis.syntax import comma_separated
from torchmigrate.analysis.tensors.operations import operation
from torchmigrate.analysis.values import is_tensor, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

from ._releases import has_known_release

codemod = Codemod(__name__, __doc__, Effect.CRASH, only_before="0.4", applies=has_known_release)

GIVE_COLUMNS = ("multinomial", "topk", "gather")


@codemod.on_node(ast.Assign)
def assignment(statement: ast.Assign) -> Outcomes:
    part, value = statement.targets[0], statement.value
    if not isinstance(part, ast.Subscript) or isinstance(value, ast.Constant):
        return
    if not _takes_one_dimension(part) or not is_tensor(value):
        return
    rank = rank_of(value_of(value))
    if rank > 1 if rank is not None else _may_be_column(value):
        message = "a column can no longer be assigned to a slice with one dimension"
        yield Fix(value, message, replace(value, "{column}.reshape(-1)", column=value))


def _takes_one_dimension(part: ast.Subscript) -> bool:
    indices = comma_separated(part.slice)
    others = [index for index in indices if not isinstance(index, ast.Slice)]
    if not others or not only(whole := value_of(part.value), Tensor):
        return False
    return rank_of(whole) == len(others) + 1 and all(rank_of(value_of(it)) == 0 for it in others)


def _may_be_column(value: ast.AST) -> bool:
    while isinstance(value, ast.Attribute) and value.attr == "data":
        value = value.value
    made = [done for maker, _ in producers(value) if (done := operation(maker))]
    return any(done.name in GIVE_COLUMNS for done in made)
