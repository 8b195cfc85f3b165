"""Which tensors of an operation must share a device, and whose device its result has."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from torchmigrate.analysis import calls
from torchmigrate.analysis.devices.layers import layer_called, layer_has_weights, layer_names
from torchmigrate.analysis.devices.moves import FROM_SIZES
from torchmigrate.analysis.flow import bindings_of, producers
from torchmigrate.analysis.kinds import (
    UNKNOWN,
    Items,
    Library,
    Made,
    Scalar,
    Tensor,
    only,
    some,
)
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.parts import Part, element_part
from torchmigrate.analysis.syntax import (
    all_arguments,
    argument,
    keyword,
    last_name,
    method_name,
    receiver,
    source_of,
)
from torchmigrate.analysis.torch_names import WRAPPERS
from torchmigrate.analysis.values import library_name, value_of

_FUNCTIONS = ("torch", "torch.nn.functional", "torch.linalg", "torch.sparse", "torch.nn.utils.rnn",
              "torch.nn.init")  # fmt: skip
# The positions, with a method's receiver first, of the operands that share a device.
_ELEMENTWISE = {
    **dict.fromkeys(("mul", "div", "pow", "normal", "fmod", "remainder", "max", "min",
                     "eq", "ne", "lt", "le", "gt", "ge", "true_divide", "floor_divide"), (0, 1)),
    **dict.fromkeys(("add", "sub", "where", "lerp"), (0, 1, 2)),
    **dict.fromkeys(("addcmul", "addcdiv", "addmm", "baddbmm", "addmv", "addr", "addbmm"),
                    (0, 1, 2, 3, 4)),
    "scatter": (0, 2, 3),
}  # fmt: skip
_TENSORS_ONLY = {
    **dict.fromkeys(("mm", "bmm", "matmul", "mv", "dot", "ger", "outer", "cross", "dist", "cdist",
                     "maximum", "minimum", "atan2", "equal", "allclose", "take", "masked_fill",
                     "masked_select", "logical_and", "logical_or", "solve", "gesv", "embedding",
                     "trtrs", "triangular_solve", "potrs", "cholesky_solve",
                     "grid_sample", "cosine_similarity", "pairwise_distance", "kl_div", "l1_loss",
                     "spmm", "tensordot", "kron", "prelu", "searchsorted", "bucketize",
                     "soft_margin_loss", "multi_margin_loss", "hinge_embedding_loss",
                     "multilabel_margin_loss", "multilabel_soft_margin_loss", "poisson_nll_loss",
                     "log_prob", "mse_loss", "smooth_l1_loss", "backward"), (0, 1)),
    **dict.fromkeys(("masked_scatter", "linear", "conv1d", "conv2d", "conv3d", "conv_transpose1d",
                     "conv_transpose2d", "conv_transpose3d", "cross_entropy", "nll_loss",
                     "binary_cross_entropy", "binary_cross_entropy_with_logits",
                     "triplet_margin_loss", "margin_ranking_loss", "cosine_embedding_loss"),
                    (0, 1, 2)),
    **dict.fromkeys(("index_select", "gather", "index_fill"), (0, 2)),
    **dict.fromkeys(("index_add", "index_copy", "scatter_add", "layer_norm", "group_norm"),
                    (0, 2, 3)),
    **dict.fromkeys(("batch_norm", "instance_norm", "bilinear", "meshgrid", "chain_matmul"),
                    (0, 1, 2, 3, 4)),
    "einsum": (1, 2, 3),
}  # fmt: skip
_JOINING = ("cat", "stack", "concat", "hstack", "vstack", "pad_sequence")
_KEYWORDS = ("input", "other", "index", "mask", "src", "source", "weight", "bias", "target", "grid",
             "mat2", "attn_mask", "key_padding_mask", "src_mask", "tgt_mask", "hx",
             "memory_mask", "src_key_padding_mask", "tgt_key_padding_mask",
             "memory_key_padding_mask",
             "gradient", "outputs", "grad_outputs", "pos_weight", "running_mean",
             "running_var")  # fmt: skip
_SAME_TENSOR = ("data", "grad", "T", "values", "indices")
_OF_DISTRIBUTION = ("mean", "loc", "scale", "stddev", "variance", "sample", "rsample", "entropy")
_NOT_TENSORS = ("size", "dim", "ndimension", "numel", "nelement", "item", "tolist", "numpy",
                "get_device", "is_tensor", "save", "load")  # fmt: skip


class Shared(NamedTuple):
    """`operands` share a device, which is also the result's. Some may be numbers."""

    operands: Sequence[Part]
    takes_numbers: bool = False
    layer: ast.expr | None = None
    """A layer whose weights take part."""


@memo
def shared_by(node: ast.AST) -> Shared | None:
    """None unless the node is an operator, or a call into torch that computes with tensors."""
    if isinstance(node, ast.BinOp):
        if any(
            isinstance(side, ast.Tuple | ast.List | ast.ListComp)
            for side in (node.left, node.right)
        ):
            return None
        return Shared([Part(node.left), Part(node.right)], type(node.op) is not ast.MatMult)
    if isinstance(node, ast.AugAssign):
        return Shared([Part(node.target), Part(node.value)], takes_numbers=True)
    if isinstance(node, ast.Compare):
        by_value = not isinstance(node.ops[0], ast.Is | ast.IsNot | ast.In | ast.NotIn)
        return Shared([Part(node.left), Part(node.comparators[0])], True) if by_value else None
    if isinstance(node, ast.UnaryOp):
        return None if isinstance(node.op, ast.Not) else Shared([Part(node.operand)])
    if isinstance(node, ast.Attribute):
        if node.attr in _OF_DISTRIBUTION and distributions_of(node.value):
            return Shared([Part(node.value)])
        is_view = node.attr in _SAME_TENSOR and not some(value_of(node.value), Made)
        is_view = is_view and not bindings_of(node)
        return Shared([Part(node.value)]) if is_view else None
    return _call(node) if isinstance(node, ast.Call) else None


def _call(call: ast.Call) -> Shared | None:
    dotted = library_name(call.func) or _activation(call.func)
    module, _, name = dotted.rpartition(".")
    if module == "torch" and name in FROM_SIZES and (out := keyword(call, "out")):
        return Shared([Part(out.value)])
    if dotted in WRAPPERS or (module in _FUNCTIONS and name.islower()):
        return None if name in (*FROM_SIZES, "from_numpy") else _function(name, call.args, call)
    if module.startswith("torch.distributions") and name[:1].isupper():
        return Shared([*map(Part, all_arguments(call))], True)
    if module == "torch.sparse" and name.endswith("Tensor") and len(call.args) > 1:
        return Shared([*map(Part, call.args[:2])])
    if dotted == "builtins.sum" and call.args and some(value_of(call), Tensor):
        return Shared([Part(call.args[0], (None,)), *map(Part, call.args[1:])])
    if name == "kl_divergence":
        return Shared([*map(Part, call.args)])
    if dotted == "torch.autograd.grad":
        return Shared(_parts(call.args[:3:2], call))
    if layers := layer_names(call):
        has_weights = any(map(layer_has_weights, layers))
        given = call.args[: min(map(_tensors_taken, layers))]
        return Shared(_parts(given, call), layer=layer_called(call) if has_weights else None)
    if not dotted and len(call.args) > 1 and _is_looked_up_in_torch(call.func):
        return Shared(_parts(call.args[:2], call))
    return None if dotted else _method(call)


def _tensors_taken(layer: str) -> int:
    """How many of a layer's first arguments must be on one device."""
    if "Transformer" in layer or "Attention" in layer:
        return 8
    return 1 if layer == "torch.nn.CTCLoss" else 2 if layer_has_weights(layer) else 3


def _method(call: ast.Call) -> Shared | None:
    if not isinstance(call.func, ast.Attribute) or calls.sites(call):
        return None
    if call.func.attr in _OF_DISTRIBUTION and distributions_of(receiver(call)):
        return Shared([Part(receiver(call))])
    owner = value_of(receiver(call))
    is_on_tensor = some(owner, Tensor) or some(value_of(call), Tensor)
    if is_on_tensor or (_is_shared(call.func.attr) and not some(owner, Items)):
        return _function(call.func.attr, [receiver(call), *call.args], call)
    return None


def distributions_of(node: ast.AST) -> list[ast.Call]:
    """The calls that make it, if it is one of `torch.distributions`."""
    made = only(value_of(node), Made)
    return [it.call for it in made if it.call and it.name.startswith("torch.distributions.")]


def is_drawn_on_cpu(call: ast.Call) -> bool:
    """Whether it draws several samples from a distribution whose parameters are plain numbers."""
    if method_name(call) not in ("sample", "rsample") or not call.args:
        return False
    makers = distributions_of(receiver(call))
    given = [each for maker in makers for each in all_arguments(maker)]
    return bool(given) and all(only(value_of(each), Scalar) for each in given)


def _activation(callee: ast.expr) -> str:
    """One of the functions that a parameter such as `activation=F.relu` may hold."""
    names = (kind.name for kind in some(value_of(callee), Library))
    return min((name for name in names if name.startswith("torch.nn.functional.")), default="")


def _is_looked_up_in_torch(callee: ast.expr) -> bool:
    """As `getattr(F, "conv%dd" % rank)` is."""
    if not source_of(callee).has_text("getattr") or value_of(callee) != UNKNOWN:
        return False
    lookups = (made for made, _ in producers(callee) if isinstance(made, ast.Call))
    owners = (it.args[0] for it in lookups if it.args and last_name(it.func) == "getattr")
    return "torch.nn.functional" in map(library_name, owners)


def _is_shared(method: str) -> bool:
    return method.removesuffix("_") in _TENSORS_ONLY or method in ("view", "squeeze", "cpu")


def _function(name: str, given: Sequence[ast.expr], call: ast.Call) -> Shared | None:
    if name in _NOT_TENSORS:
        return None
    name = name.removesuffix("_")
    if name in _JOINING:
        joined = argument(call, 0, "tensors", "seq")
        if isinstance(joined, ast.Tuple | ast.List):
            return Shared([element_part(element) for element in joined.elts])
        return Shared([Part(joined, (None,))]) if joined else None
    positions = _ELEMENTWISE.get(name) or _TENSORS_ONLY.get(name)
    if positions is None:
        return Shared([element_part(first) for first in given[:1]])
    if name in ("einsum", "meshgrid") and given and isinstance(given[-1], ast.Tuple | ast.List):
        given = [*given[:-1], *given[-1].elts]
    chosen = [given[index] for index in positions if index < len(given)]
    return Shared(_parts(chosen, call), takes_numbers=name in _ELEMENTWISE)


def _parts(given: Sequence[ast.expr], call: ast.Call) -> list[Part]:
    named = [each.value for each in call.keywords if each.arg in _KEYWORDS]
    return [element_part(node) for node in (*given, *named) if not only(value_of(node), Scalar)]
