"""Give `random.sample` a sequence.

`random.sample` turned a set into a tuple by itself. Since Python 3.11 it raises a `TypeError`.

```diff
-chosen = random.sample(seen - {2}, 2)
+chosen = random.sample(tuple(seen - {2}), 2)
```

The draws are the ones that Python 3.10 made. A population of unknown type changes only where
the sample is made a set, or in a lambda applied to a table in a file that makes sets.
"""

import ast

from torchmigrate.analysis.constructors import calls_of
from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.kinds import UNKNOWN, Items, some
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    last_name,
    method_name,
    parent,
    source_of,
)
from torchmigrate.analysis.values import library_name, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)

SET_METHODS = ("union", "intersection", "difference", "symmetric_difference")


@codemod.on_reference("random.sample")
def sample(function: ast.expr) -> Outcomes:
    for call in calls_of(function):
        population = argument(call, 0, "population")
        if population and (_may_be_set(population) or _is_among_sets(call, population)):
            edit = replace(population, "$builtins.tuple({it})", it=population)
            yield Fix(call, "since Python 3.11, `random.sample` refuses a set", edit)


def _is_among_sets(call: ast.Call, population: ast.expr) -> bool:
    if isinstance(holder := parent(call), ast.Lambda):
        is_applied = method_name(call_given(holder)) in ("apply", "map")
        is_hinted = is_applied and bool(source_of(call).index.mentions("set"))
    else:
        taker = call_given(call)
        is_hinted = taker is not None and library_name(taker.func) == "builtins.set"
    return is_hinted and value_of(population) >= UNKNOWN


def _may_be_set(node: ast.expr, follow: bool = True) -> bool:
    if any(kind.type in ("set", "dict") for kind in some(value_of(node), Items)):
        return True
    for made, path in producers(node):
        if path or made is None:
            continue
        if isinstance(made, ast.BinOp) and follow and _may_be_set(made.left, follow=False):
            return True
        is_frozen = isinstance(made, ast.Call) and last_name(made.func) == "frozenset"
        # A view that is passed directly is made a list by `lazy-iterators`.
        is_view = made is not node and method_name(made) in ("keys", "items")
        if is_frozen or is_view or method_name(made) in SET_METHODS:
            return True
    return False
