"""Fit a column to the vector that it is copied to or compared with.

Before PyTorch 0.4, assignments, updates in place and the pointwise losses only needed as many
elements on both sides. Today a column of shape `(n, 1)` and a vector `(n,)` do not fit into each
other, and a loss broadcasts the two to `(n, n)`, which changes its value.

```diff
-    samples[:, step] = words.data
+    samples[:, step] = words.data.reshape(-1)
```

A column shows by its rank, or by coming from `multinomial`, `topk`, `gather`, `keepdim=True` or a
linear layer with one output. Two cases without a column had the same cause, and are mended here
too: a stretch of a flat array that fills a weight, and a weight that is packed into a vector.
"""

import ast

from torchmigrate.analysis.constructors import runs_of
from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.kinds import NONE
from torchmigrate.analysis.library.ranks import rank_of
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import (
    argument,
    is_repeatable,
    last_name,
    literal,
    method_name,
    receiver,
)
from torchmigrate.analysis.tensors.operations import operation
from torchmigrate.analysis.values import is_tensor, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

from ._columns import ends_in_one, may_be_column, rank_of_place
from ._releases import has_known_release

codemod = Codemod(__name__, __doc__, Effect.CRASH, only_before="0.4", applies=has_known_release)

MESSAGE = "a tensor is no longer written into any shape with as many elements"
FITTING = ("view", "view_as", "reshape", "reshape_as", "unsqueeze")
LOSS_LAYERS = [f"torch.nn.{name}Loss" for name in ("MSE", "L1", "SmoothL1")]
SMOOTH_L1, MSE = "torch.nn.functional.smooth_l1_loss", "torch.nn.functional.mse_loss"


@codemod.on_node(ast.Assign)
def assignment(statement: ast.Assign) -> Outcomes:
    place = statement.targets[0]
    if isinstance(place, ast.Subscript) and type(literal(place.slice)) is not str:
        yield from _written(place, statement.value)


@codemod.on_node(ast.AugAssign)
def update(statement: ast.AugAssign) -> Outcomes:
    yield from _written(statement.target, statement.value)


@codemod.on_method("copy_", "add_", "sub_", "mul_", "div_")
def in_place(call: ast.Call) -> Outcomes:
    target, given = receiver(call), argument(call, 0)
    if not given or len(call.args) > 1:
        return
    if not _is_stretch(given) or not is_repeatable(target) or not _is_weight(target):
        yield from _written(target, given)
    else:
        edit = replace(given, "{given}.reshape_as({y})", given=given, y=ast.unparse(target))
        yield Fix(given, MESSAGE, edit)


def _written(place: ast.expr, value: ast.expr) -> Outcomes:
    if isinstance(value, ast.Constant) or not is_tensor(value):
        return
    wanted, rank = rank_of_place(place), rank_of(value_of(value))
    if (wanted, rank) == (2, 1) and ends_in_one(place):
        yield Fix(value, MESSAGE, replace(value, "{vector}.unsqueeze(-1)", vector=value))
    elif wanted == 1 and (rank > 1 if rank is not None else _may_be_matrix(value, place)):
        yield Fix(value, MESSAGE, replace(value, "{column}.reshape(-1)", column=value))


def _may_be_matrix(value: ast.expr, place: ast.expr) -> bool:
    """A column, or a weight that is packed into a stretch of a vector."""
    cut = place.slice if isinstance(place, ast.Subscript) else None
    return may_be_column(value) or (isinstance(cut, ast.Slice) and _is_weight(value))


def _is_weight(node: ast.expr) -> bool:
    while isinstance(node, ast.Attribute) and node.attr in ("data", "grad"):
        node = node.value
    made = producers(node) if isinstance(node, ast.Name) else []
    return last_name(node) == "weight" or any(method_name(it.node) == "parameters" for it in made)


def _is_stretch(given: ast.expr) -> bool:
    """`torch.from_numpy(flat[start:end])`, as loaders of Darknet's and Caffe's weights have it."""
    done = operation(given)
    part = done.subject if done and done.name == "from_numpy" else given
    cut = part.slice if isinstance(part, ast.Subscript) else None
    return isinstance(cut, ast.Slice) and bool(cut.lower and cut.upper)


@codemod.on_reference(*LOSS_LAYERS, SMOOTH_L1, MSE)
def loss(reference: ast.expr) -> Outcomes:
    name = qualified_name(reference)
    for call in runs_of(reference):
        if len(call.args) > 1 and len(value_of(call.func) - NONE) == 1:
            yield from _fitted_target(call.args[0], call.args[1], may_broadcast=name == MSE)


def _fitted_target(scores: ast.expr, target: ast.expr, may_broadcast: bool) -> Outcomes:
    """`mse_loss` did broadcast a target that required a gradient, as a matrix may have."""
    rank = rank_of(value_of(target))
    if rank != 1 and (rank or may_broadcast or may_be_column(target)):
        return
    if may_be_column(scores) and is_repeatable(scores) and method_name(target) not in FITTING:
        edit = replace(target, "{y}.reshape_as({x})", y=target, x=ast.unparse(scores))
        message = "this loss now broadcasts a column against a vector"
        yield Fix(target, message, edit, effect=Effect.SILENT)
