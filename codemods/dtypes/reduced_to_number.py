"""Keep full reductions giving Python numbers.

Before PyTorch 0.4, `sum()`, `mean()`, `max()` and `norm()` of a tensor outside autograd gave a
Python number. Today they give a tensor, which prints as `tensor(3)`, stays on its device, and
cannot be rounded or written as JSON.

```diff
-correct += predicted.eq(labels.data).sum()
+correct += predicted.eq(labels.data).sum().item()
```

A reduction changes if it comes from `.data`, since that of a `Variable` was a `Variable`. It stays
if the result is used as a tensor. Other tensors are converted only where a number is needed, as in
`round`, in text or beside an array.
"""

import ast
from itertools import permutations

from torchmigrate.analysis.kinds import UNKNOWN, Tensor, only, some
from torchmigrate.analysis.syntax import enclosing_def, method_name, parent, source_of, text_of
from torchmigrate.analysis.tensors.operations import as_functions, operands_of, operation
from torchmigrate.analysis.tensors.plain import (
    REDUCTIONS,
    needs_number,
    needs_tensor,
    was_made_plain,
    was_plain_tensor,
)
from torchmigrate.analysis.tensors.usage import later_uses
from torchmigrate.analysis.values import tensor_ranks, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

from ._releases import has_known_release

codemod = Codemod(__name__, __doc__, Effect.SILENT, only_before="0.4", applies=has_known_release)


@codemod.on_method(*REDUCTIONS)
@codemod.on_call(*as_functions(*REDUCTIONS))
def reduction(call: ast.Call) -> Outcomes:
    if not _gave_number(call):
        return
    uses = later_uses(call, arithmetic=True)
    if needs_number(call) or not any(
        needs_tensor(use) or _joins_larger_tensor(use) for use in uses
    ):
        edit = replace(call, "{reduced}.item()", reduced=call)
        yield Fix(call, "a full reduction now gives a tensor, not a Python number", edit)


@codemod.on_node(ast.BinOp)
def with_array(arithmetic: ast.BinOp) -> Outcomes:
    """Tensors did not mix with arrays, so one without dimensions was a number here."""
    for number, other in permutations(operands_of(arithmetic)):
        if method_name(other) == "numpy" and _is_left_a_tensor(number):
            edit = replace(number, "$builtins.float({number})", number=number)
            yield Fix(number, "an array does not mix with a tensor", edit, effect=Effect.CRASH)


def _is_left_a_tensor(number: ast.expr) -> bool:
    is_converted = isinstance(number, ast.Call) and _gave_number(number)
    ranks = tensor_ranks(number)
    return ranks == {0} and not is_converted


@codemod.on_call("builtins.round")
def rounding(call: ast.Call) -> Outcomes:
    if call.args and some(value_of(call.args[0]), Tensor):
        edit = replace(call.args[0], "$builtins.float({number})", number=call.args[0])
        yield Fix(call, "`round` does not take a tensor", edit, effect=Effect.CRASH)


def _gave_number(call: ast.Call) -> bool:
    scope = enclosing_def(call)
    done, results = operation(call), only(value_of(call), Tensor)
    is_total = done and results and not done.argument(0) and not call.keywords
    if done and is_total and any(map(needs_number, later_uses(call, arithmetic=True))):
        return was_plain_tensor(done.subject) or was_made_plain(done.subject)
    if ".data" not in (text_of(scope) if scope else source_of(call).text):
        return False
    is_unseen = done and value_of(call) == UNKNOWN and not call.args and not call.keywords
    if done and is_unseen and source_of(call).has_text("torch"):
        # `item` also serves if this `data` is an array, but an object's own is seldom a Variable's.
        return was_plain_tensor(done.subject) and "self.data" not in text_of(done.subject)
    if done is None or not results or any(result.rank != 0 for result in results):
        return False
    has_dim = done.name not in ("dot", "dist") and done.argument(done.name == "norm", "dim")
    return not has_dim and was_plain_tensor(done.subject)


def _joins_larger_tensor(use: ast.AST) -> bool:
    results = only(value_of(parent(use)), Tensor) if isinstance(parent(use), ast.BinOp) else []
    return bool(results) and all(kind.rank != 0 for kind in results)
