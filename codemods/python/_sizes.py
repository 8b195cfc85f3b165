"""The places where only an integer works."""

import ast

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.flow import consumers
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Array, Items, Tensor
from torchmigrate.analysis.library.tables import words
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import (
    call_given,
    enclosing_def,
    is_inside,
    method_name,
    parent,
)
from torchmigrate.analysis.tensors.operations import operation
from torchmigrate.analysis.tensors.usage import reads_after_update
from torchmigrate.analysis.values import value_of
from torchmigrate.analysis.walks import reachable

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
    *(f"torch.{name}" for name in words("rand randn randint randperm")),
    *(f"numpy.random.{name}" for name in words("rand randn")),
}
SIZED_AFTER_FIRST = {
    *(f"torch.{name}" for name in words("chunk split topk narrow reshape")),
    *(f"torch.nn.functional.{kind}_pool{rank}d" for kind in ("avg", "max") for rank in (1, 2, 3)),
    *(f"numpy.{name}" for name in words("reshape tile repeat split roll")),
    "random.sample",
}
SIZED_KEYWORDS = words("size padding stride kernel_size dilation groups batch_size")
SIZED_LAYERS = ("Conv", "Linear", "Embedding", "LSTM", "GRU", "RNN", "MaxPool", "AvgPool",
                "ReflectionPad", "ReplicationPad", "ZeroPad", "Adaptive", "BatchNorm",
                "InstanceNorm", "GroupNorm", "PixelShuffle")  # fmt: skip
KEEPS_WHOLE = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod)

MAX_RESULTS = 20


def is_size(node: ast.AST, *, follow: bool = True, trusts_unseen: bool = True) -> bool:
    """Whether the result, or whole arithmetic on it, is used where a float fails."""

    def uses(result: ast.AST) -> list[ast.AST]:
        if follow and isinstance(result, ast.AugAssign):
            return [use for read in reads_after_update(result) for use in consumers(read)]
        return consumers(result) if follow and isinstance(result, ast.expr) else [result]

    def arithmetic(result: ast.AST) -> list[ast.AST]:
        around = map(parent, uses(result))
        return [it for it in around if isinstance(it, ast.BinOp) and isinstance(it.op, KEEPS_WHOLE)]

    results = reachable([node], arithmetic, MAX_RESULTS)
    return any(_demands_integer(use, trusts_unseen) for result in results for use in uses(result))


def _demands_integer(use: ast.AST, trusts_unseen: bool) -> bool:
    above = parent(use)
    if isinstance(above, ast.Slice):
        return True
    if isinstance(above, ast.Return):
        return getattr(enclosing_def(above), "name", None) == "__len__"
    if isinstance(above, ast.BinOp) and isinstance(above.op, ast.Mult):
        return any(type(it) is ast.List and len(it.elts) == 1 for it in (above.left, above.right))
    indexed = parent(above) if isinstance(above, ast.Tuple) else above
    if isinstance(indexed, ast.Subscript) and indexed.value is not use:
        return _takes_positions(indexed.value, trusts_unseen)
    given = above if isinstance(above, ast.Tuple) else use
    call = call_given(given)
    if call is None:
        return False
    name = qualified_name(call.func)
    named = getattr(parent(given), "arg", None)
    if named in SIZED_KEYWORDS and (name or "").startswith("torch."):
        return True
    if len(call.args) > 1 and use in call.args and _constructs_tensor(call, name):
        return True
    if name is None:
        is_sized = method_name(call) in SIZED_METHODS and not sites(call) and operation(call)
        return bool(is_sized) or getattr(call.func, "id", "") == "xrange"
    if name in SIZED_AFTER_FIRST:
        return not is_inside(use, call.args[0]) if call.args else False
    if "Norm" in name and use not in call.args[: 1 + ("Group" in name)]:
        return False
    is_layer = name.removeprefix("torch.nn.").startswith(SIZED_LAYERS)
    return name in SIZED_FUNCTIONS or (
        is_layer and getattr(above, "arg", "") not in ("dropout", "max_norm")
    )


def _takes_positions(container: ast.expr, trusts_unseen: bool) -> bool:
    """A dictionary may have floats as keys, though hardly an unrounded quotient."""
    kinds = value_of(container) - NONE
    if trusts_unseen and kinds == UNKNOWN:
        return True
    return bool(kinds) and all(
        isinstance(kind, Tensor | Array) or (isinstance(kind, Items) and kind.type != "dict")
        for kind in kinds
    )


def _constructs_tensor(call: ast.Call, name: str | None) -> bool:
    if name is None:
        return method_name(call) == "new"
    return name.startswith("torch.") and name.endswith("Tensor")
