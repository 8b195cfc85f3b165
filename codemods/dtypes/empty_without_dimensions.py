"""Test for an empty tensor by its number of elements.

Before PyTorch 0.4 a tensor had no dimensions exactly when it was empty, so `dim() == 0` was the
usual test for "nothing found". Today an empty result keeps its dimensions and the test never holds.

```diff
-if found.dim() == 0:
+if found.numel() == 0:
```

`if found.size():` meant the same. A test that tells a single number from a vector, as newer
code does before `item()`, stays.
"""

import ast

from torchmigrate.analysis.conditions import is_only_tested
from torchmigrate.analysis.library.ranks import rank_of
from torchmigrate.analysis.syntax import (
    literal,
    method_name,
    parent,
    receiver,
    statement_of,
)
from torchmigrate.analysis.tensors.operations import operation
from torchmigrate.analysis.values import is_tensor, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import rename_method, replace

from ._releases import has_known_release

codemod = Codemod(__name__, __doc__, Effect.SILENT, only_before="0.4", applies=has_known_release)

MESSAGE = "an empty tensor now has dimensions"
TESTS = {(ast.Eq, 0), (ast.NotEq, 0), (ast.Gt, 0), (ast.Lt, 1), (ast.GtE, 1)}


@codemod.on_method("dim", "ndimension")
def dimensions(call: ast.Call) -> Outcomes:
    if _tests_emptiness(call, call):
        yield Fix(call, MESSAGE, rename_method(call, "numel"))


@codemod.on_method("size")
def truth_of_size(call: ast.Call) -> Outcomes:
    if is_only_tested(call) and not call.args and is_tensor(receiver(call)):
        yield Fix(call, MESSAGE, rename_method(call, "numel"))


@codemod.on_call("builtins.len")
def length_of_size(call: ast.Call) -> Outcomes:
    size = call.args[0] if call.args else None
    if isinstance(size, ast.Call) and method_name(size) == "size" and _tests_emptiness(call, size):
        yield Fix(call, MESSAGE, replace(call, "{tensor}.numel()", tensor=receiver(size)))


def _tests_emptiness(count: ast.Call, asking: ast.Call) -> bool:
    test, done = parent(count), operation(asking)
    if done is None:
        return False
    if isinstance(test, ast.Compare) and test.left is count:
        if (type(test.ops[0]), literal(test.comparators[0])) not in TESTS:
            return False
    elif not is_only_tested(count):
        return False
    around = {method_name(node) for node in ast.walk(statement_of(count))}
    return rank_of(value_of(done.subject)) != 0 and "item" not in around
