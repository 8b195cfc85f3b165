"""Stop using a Variable as a truth value.

Before PyTorch 0.2 a Variable was true whatever it held, so `if hidden:` asked whether there was
one, and `test and a or b` chose between two. Now a tensor of several elements raises an error.

```diff
-    return isinstance(state, tuple) and state[0] or state
+    return state[0] if isinstance(state, tuple) else state
-    if bias:
+    if bias is not None:
```

Only that idiom changes, and tests of a name that holds either a tensor or None.
"""

import ast

from torchmigrate.analysis.conditions import is_truth_value, negated
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Tensor, only
from torchmigrate.analysis.syntax import is_repeatable
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(
    __name__, __doc__, Effect.CRASH, applies=lambda project: bool(project.written_before("0.2"))
)

MESSAGE = "since PyTorch 0.2, a Variable is not always true"


@codemod.on_node(ast.BoolOp)
def choice(node: ast.BoolOp) -> Outcomes:
    if not isinstance(node.op, ast.Or) or len(node.values) != 2:
        return
    first, other = node.values
    if isinstance(first, ast.BoolOp) and len(first.values) == 2 and type(first.op) is ast.And:
        test, chosen = first.values
        if not is_truth_value(node) and _holds_elements(chosen):
            new = replace(node, "{a} if {test} else {b}", a=chosen, test=test, b=other)
            yield Fix(node, MESSAGE, new)
    elif not is_truth_value(node) and _is_optional(first):
        yield Fix(node, MESSAGE, replace(node, "{b} if {a} is None else {a}", a=first, b=other))


@codemod.on_node(ast.If, ast.IfExp, ast.While, ast.Assert)
def condition(node: ast.If | ast.IfExp | ast.While | ast.Assert) -> Outcomes:
    yield from _tested(node.test)


def _tested(test: ast.expr) -> Outcomes:
    if isinstance(test, ast.BoolOp):
        for part in test.values:
            yield from _tested(part)
    elif operand := negated(test):
        if _is_optional(operand):
            yield Fix(test, MESSAGE, replace(test, "{x} is None", x=operand))
    elif _is_optional(test):
        yield Fix(test, MESSAGE, replace(test, "{x} is not None", x=test))


def _holds_elements(node: ast.expr) -> bool:
    """An element or a full reduction was a Python number, which can be false."""
    value = value_of(node)
    tensors = only(value - UNKNOWN, Tensor)
    return bool(tensors) and all(kind.rank != 0 for kind in tensors)


def _is_optional(node: ast.expr) -> bool:
    return is_repeatable(node) and value_of(node) >= NONE and _holds_elements(node)
