"""Keep Python 2's division of integers whole.

In Python 2, `/` between integers rounded down. Today it gives a float, which fails as a size or
an index and silently changes everything else.

```diff
-steps = len(ids) / BATCH_SIZE
+steps = len(ids) // BATCH_SIZE
```

In code for Python 2 that lacks `from __future__ import division`, `/` becomes `//` if both sides
are known to be integers, or if the result is used where only an integer works. In other code it
takes both. Tensors are left to `tensor-division`.
"""

import ast

from torchmigrate.analysis.dialect import imports_future, is_python_2
from torchmigrate.analysis.flow import consumers, producers
from torchmigrate.analysis.kinds import NONE, Array, Items, Scalar, Tensor, some
from torchmigrate.analysis.library.tables import words
from torchmigrate.analysis.memo import recursive
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import (
    call_given,
    is_inside,
    literal,
    method_name,
    parent,
    source_of,
)
from torchmigrate.analysis.tensors.operations import operands_of
from torchmigrate.analysis.values import scalar_types, value_of
from torchmigrate.analysis.walks import reachable
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace_operator

codemod = Codemod(__name__, __doc__, Effect.SILENT)

SIZED_METHODS = words("""
    view reshape expand narrow resize_ new_zeros new_ones new_empty repeat chunk split topk unfold
""")
SIZED_FUNCTIONS = {
    *(f"builtins.{name}" for name in ("range", "xrange")),
    *(
        f"{package}.{name}"
        for package in ("torch", "numpy")
        for name in words("zeros ones empty eye")
    ),
    *(f"torch.{name}" for name in words("rand randn randperm")),
    *(f"numpy.random.{name}" for name in words("rand randn")),
}
SIZED_AFTER_FIRST = {
    *(f"torch.{name}" for name in words("chunk split topk narrow reshape")),
    *(f"torch.nn.functional.{name}" for name in words("avg_pool2d max_pool2d")),
    *(f"numpy.{name}" for name in words("reshape tile repeat")),
    "random.sample",
}
SIZED_LAYERS = ("Conv", "Linear", "Embedding", "LSTM", "GRU", "RNN", "MaxPool", "AvgPool",
                "ReflectionPad", "ReplicationPad", "ZeroPad", "Adaptive", "BatchNorm",
                "InstanceNorm", "GroupNorm", "PixelShuffle")  # fmt: skip
KEEPS_WHOLE = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod)

MAX_RESULTS = 20
Division = ast.BinOp | ast.AugAssign


@codemod.on_node(ast.BinOp, ast.AugAssign)
def division(node: Division) -> Outcomes:
    if not isinstance(node.op, ast.Div) or any(
        type(literal(side)) is float for side in operands_of(node)
    ):
        return
    source = source_of(node)
    if not is_python_2(source) or imports_future(source, "division"):
        if _is_size(node, follow=False) and _is_whole(node):
            message = "`/` gives a float, and an integer is needed here"
            yield Fix(node, message, replace_operator(node, "//"), effect=Effect.CRASH)
    elif _is_whole(node) or (_may_be_whole(node) and _is_size(node, follow=True)):
        yield Fix(node, "Python 2 rounded this division down", replace_operator(node, "//"))


@recursive(empty=True, too_deep=False)
def _is_whole(node: ast.AST) -> bool:
    """Whether Python 2 gave an integer, which it did for a division of two."""
    if isinstance(node, Division) and isinstance(node.op, KEEPS_WHOLE):
        return all(_is_whole(side) for side in operands_of(node))
    types = scalar_types(node) - {"none"}
    if "number" not in types:
        return types == {"int"}
    made = [part.node for part in producers(node)]
    return all(maker and maker is not node and _is_whole(maker) for maker in made)


def _may_be_whole(node: Division) -> bool:
    values = [value_of(side) for side in operands_of(node)]
    has_float = any(scalar.type == "float" for value in values for scalar in some(value, Scalar))
    return not has_float and not any(some(value, Tensor) or some(value, Array) for value in values)


def _is_size(node: ast.AST, follow: bool) -> bool:
    """Whether the result, or whole arithmetic on it, is used where a float fails."""

    def uses(result: ast.AST) -> list[ast.AST]:
        return consumers(result) if follow and isinstance(result, ast.expr) else [result]

    def arithmetic(result: ast.AST) -> list[ast.AST]:
        around = map(parent, uses(result))
        return [it for it in around if isinstance(it, ast.BinOp) and isinstance(it.op, KEEPS_WHOLE)]

    results = reachable([node], arithmetic, MAX_RESULTS)
    return any(_demands_integer(use) for result in results for use in uses(result))


def _demands_integer(use: ast.AST) -> bool:
    above = parent(use)
    if isinstance(above, ast.Slice):
        return True
    indexed = parent(above) if isinstance(above, ast.Tuple) else above
    if isinstance(indexed, ast.Subscript) and indexed.value is not use:
        return _takes_positions(indexed.value)
    call = call_given(above if isinstance(above, ast.Tuple) else use)
    if call is None:
        return False
    name = qualified_name(call.func)
    if len(call.args) > 1 and use in call.args and _constructs_tensor(call, name):
        return True
    if name is None:
        return method_name(call) in SIZED_METHODS or getattr(call.func, "id", "") == "xrange"
    if name in SIZED_AFTER_FIRST:
        return not is_inside(use, call.args[0]) if call.args else False
    if "Norm" in name and use not in call.args[: 1 + ("Group" in name)]:
        return False
    is_layer = name.removeprefix("torch.nn.").startswith(SIZED_LAYERS)
    return name in SIZED_FUNCTIONS or (
        is_layer and getattr(above, "arg", "") not in ("dropout", "max_norm")
    )


def _takes_positions(container: ast.expr) -> bool:
    """A dictionary may have floats as keys."""
    kinds = value_of(container) - NONE
    return bool(kinds) and all(
        isinstance(kind, Tensor | Array) or (isinstance(kind, Items) and kind.type != "dict")
        for kind in kinds
    )


def _constructs_tensor(call: ast.Call, name: str | None) -> bool:
    if name is None:
        return method_name(call) == "new"
    return name.startswith("torch.") and name.endswith("Tensor")
