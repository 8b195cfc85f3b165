"""Keep full reductions giving Python numbers.

Before PyTorch 0.4, `sum()`, `mean()`, `max()` and `norm()` of a tensor outside autograd gave a
Python number. Today they give a tensor, which prints as `tensor(3)`, stays on its device, and
cannot be rounded or written as JSON.

```diff
-correct += predicted.eq(labels.data).sum()
+correct += predicted.eq(labels.data).sum().item()
```

A reduction changes only if it comes from `.data`, since that of a `Variable` was a `Variable`. It
stays if the result is used as a tensor. Other tensors are converted where they reach `round`.
"""

import ast

from torchmigrate.analysis.flow import bindings_of, origins
from torchmigrate.analysis.kinds import Tensor, only, some
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.operations import operands_of, operation, spellings
from torchmigrate.analysis.syntax import call_given, parent
from torchmigrate.analysis.usage import derived
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

from ._releases import has_known_release

codemod = Codemod(__name__, __doc__, Effect.SILENT, only_before="0.4", applies=has_known_release)

REDUCTIONS = ("sum", "prod", "mean", "std", "var", "max", "min", "median", "norm", "dot", "dist")
MAX_STEPS = 10


@codemod.on_method(*REDUCTIONS)
@codemod.on_call(*spellings(*REDUCTIONS))
def reduction(call: ast.Call) -> Outcomes:
    if not _gave_number(call):
        return
    uses = derived(call, arithmetic=True)
    if not any(_needs_tensor(use) or _joins_larger_tensor(use) for use in uses):
        edit = replace(call, "{reduced}.item()", reduced=call)
        yield Fix(call, "a full reduction now gives a tensor, not a Python number", edit)


@codemod.on_call("builtins.round")
def rounding(call: ast.Call) -> Outcomes:
    if call.args and some(value_of(call.args[0]), Tensor):
        edit = replace(call.args[0], "$builtins.float({number})", number=call.args[0])
        yield Fix(call, "`round` does not take a tensor", edit, effect=Effect.CRASH)


def _gave_number(call: ast.Call) -> bool:
    done, results = operation(call), only(value_of(call), Tensor)
    if done is None or not results or any(result.rank != 0 for result in results):
        return False
    has_dim = done.name not in ("dot", "dist") and done.argument(done.name == "norm", "dim")
    return not has_dim and _is_plain(done.subject, MAX_STEPS)


def _is_plain(node: ast.AST, steps: int) -> bool:
    """Whether it was no `Variable`. The two did not mix, so one plain operand is enough."""
    if isinstance(node, ast.Attribute):
        return node.attr == "data"
    if steps == 0:
        return False
    if isinstance(node, ast.Name):
        if any(isinstance(binding, ast.arg) for binding in bindings_of(node)):
            return False
        made = [part.node for part in origins(node) or ()]
        return bool(made) and all(each and _is_plain(each, steps - 1) for each in made)
    return any(_is_plain(each, steps - 1) for each in _tensor_operands(node))


def _tensor_operands(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.Subscript):
        return [node.value]
    if isinstance(node, ast.BinOp | ast.Compare):
        sides = operands_of(node) if isinstance(node, ast.BinOp) else [node.left, *node.comparators]
        varying = [side for side in sides if not isinstance(side, ast.Constant)]
        # An element or a reduction of `.data` was a number, and did mix with a `Variable`.
        return [side for side in varying if len(varying) == 1 or isinstance(side, ast.Attribute)]
    done = operation(node)
    if (
        done is None
        or done.name == "Variable"
        or (done.name in REDUCTIONS and not done.argument(0))
    ):
        return []
    compared = done.argument(0) if done.name in ("eq", "ne") else None
    return [done.subject, compared] if isinstance(compared, ast.Attribute) else [done.subject]


def _joins_larger_tensor(use: ast.AST) -> bool:
    results = only(value_of(parent(use)), Tensor) if isinstance(parent(use), ast.BinOp) else []
    return bool(results) and all(result.rank != 0 for result in results)


def _needs_tensor(use: ast.AST) -> bool:
    above, call = parent(use), call_given(use)
    if isinstance(above, ast.Attribute | ast.Subscript):
        return above.value is use
    name = (qualified_name(call.func) if call else None) or ""
    is_converted = name in ("builtins.int", "builtins.float")
    return is_converted or (
        name.startswith("torch.") and call is not None and call.args[:1] == [use]
    )
