"""Which results take their memory layout from a transposed input."""

import ast
from collections.abc import Iterator

from torchmigrate.analysis import flow
from torchmigrate.analysis.classes import class_of
from torchmigrate.analysis.instances import calls_through, constructions
from torchmigrate.analysis.kinds import Made, only, some
from torchmigrate.analysis.library.functional import SAME_RANK
from torchmigrate.analysis.library.methods import CASTS, REAL_FUNCTIONS
from torchmigrate.analysis.library.ranks import rank_of
from torchmigrate.analysis.library.tables import words
from torchmigrate.analysis.memo import derived, memo
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.scopes import may_be_parameter
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    enclosing_def,
    last_name,
    literal,
    project_of,
    without_call,
)
from torchmigrate.analysis.tensors.operations import MOVES, operation
from torchmigrate.analysis.values import value_of
from torchmigrate.analysis.walks import reachable
from torchmigrate.sources.project import Project

_MAX_TRACE = 80
_MAX_TRACE_OF_SLICES = 4
_MAX_TRACE_OF_IMAGES = 600
_TRANSPOSES = words("t transpose permute swapaxes einsum svd")
_TRANSPOSE_ARRAYS = {
    f"numpy.{name}" for name in words("transpose swapaxes moveaxis rollaxis rot90 asfortranarray")
}
_COPY_ARRAYS = ("numpy.array", "numpy.asarray", "numpy.expand_dims", "copy.deepcopy")
_SHARES_MEMORY = MOVES | words("narrow select squeeze unsqueeze chunk split unbind as_tensor")
_ELEMENTWISE = CASTS | words(REAL_FUNCTIONS) | SAME_RANK
_CONTIGUOUS = words("softmax log_softmax inverse pinverse cholesky linear")
_KEEPS_STRIDES = (_ELEMENTWISE - _CONTIGUOUS) | words("""
    Tensor FloatTensor DoubleTensor LongTensor cuda
    clone to type type_as eq ne lt le gt ge add sub mul div pow neg abs clamp clamp_min clamp_max
    sign round floor ceil trunc frac fmod remainder lerp addcmul addcdiv atan2 isnan where flip max
    min astype sort argsort index_fill pad cat tensor new_tensor zeros_like ones_like empty_like
    full_like rand_like randn_like max_pool2d adaptive_max_pool2d mse_loss l1_loss smooth_l1_loss
    binary_cross_entropy_with_logits
""")
_TAKES_ONLY_TYPE = words("to type type_as")
_LAYERS_THAT_KEEP_STRIDES = tuple(
    words("2d LU LU6 Tanh tanh Sigmoid Softplus Dropout Sequential Upsample GroupNorm")
)


def inheriting_strides(node: ast.AST) -> list[ast.expr]:
    """The copies of transposed tensors whose memory this expression can share."""
    return [
        made
        for made in _origins(node, through_copies=False)
        if isinstance(made, ast.expr)
        if _lists_coordinates(made) or _copies_transposed(made) or _moves_gaps(made)
    ]


def is_permuted_image(node: ast.AST) -> bool:
    """Whether it can have the strides of four dimensions in another order."""
    orders = (operation(made) for made in _origins(node, through_copies=True))
    return any(done and done.name == "permute" and len(done.call.args) == 4 for done in orders)


@derived
def _copies_transposed(node: ast.AST) -> bool:
    return bool(_copied(node)) and any(map(_transposes, _origins(node, through_copies=True)))


@derived
def _moves_gaps(node: ast.AST) -> bool:
    """The move of a slice to a GPU closed its gaps, and on the CPU it does nothing."""
    done = operation(node) if last_name(without_call(node)) in ("cuda", "to") else None
    moved: list[ast.AST] = [done.subject] if done else []
    return any(map(_has_gaps, reachable(moved, _shared, _MAX_TRACE_OF_SLICES)))


def _has_gaps(node: ast.AST) -> bool:
    cuts = getattr(node.slice, "elts", [])[1:] if isinstance(node, ast.Subscript) else []
    return any(isinstance(cut, ast.Slice) and (cut.lower or cut.upper) for cut in cuts)


def _lists_coordinates(node: ast.AST) -> bool:
    """`nonzero` now stores its result column by column."""
    done = operation(node) if last_name(without_call(node)) == "nonzero" else None
    return done is not None and (rank_of(value_of(done.subject)) or 0) > 1


def _origins(start: ast.AST, through_copies: bool) -> Iterator[ast.AST]:
    def step(node: ast.AST) -> list[ast.AST]:
        return _shared(node) or (_copied(node) if through_copies else [])

    is_far = through_copies and _makes_channels_last(project_of(start))
    return reachable([start], step, _MAX_TRACE_OF_IMAGES if is_far else _MAX_TRACE)


@memo
def _makes_channels_last(project: Project) -> bool:
    """Such strides last through a whole network of convolutions."""
    return any(project.sifted("permute", rb"permute\(0, ?3, ?1, ?2\)(?!\.contiguous)"))


@derived
def _shared(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, ast.Subscript) or (isinstance(node, ast.Attribute) and node.attr == "data"):
        return [node.value]
    if isinstance(node, ast.AugAssign):
        return [node.target]
    if isinstance(node, ast.List | ast.Tuple):
        return list(node.elts)
    if (earlier := flow.origins(node)) is not None:
        parts = [
            flow.producers(held, way) if way else [(held, way)] for held, way in earlier if held
        ]
        return [*(made for found in parts for made, _ in found if made), *_sequences_run(node)]
    done = operation(node)
    shares = done and (done.name in _SHARES_MEMORY or done.name.endswith("_"))
    return [done.subject] if done and shares else []


def _sequences_run(node: ast.AST) -> list[ast.Call]:
    """For a layer's input, the calls of each `Sequential` that has the layer after another."""
    method = enclosing_def(node) if may_be_parameter(node) else None
    cls = class_of(method) if method and method.name == "forward" else None
    layers = [made for made in constructions(cls) if made] if cls else []
    holders = [
        holder for made in layers if (holder := call_given(made)) and made in holder.args[1:]
    ]
    sequences = [each for each in holders if qualified_name(each.func) == "torch.nn.Sequential"]
    return [call for sequence in sequences for call in calls_through(sequence)]


def _copied(node: ast.AST) -> list[ast.AST]:
    """The inputs whose strides a new tensor takes."""
    if isinstance(node, ast.BinOp):
        return [] if isinstance(node.op, ast.MatMult) else [node.left, node.right]
    if isinstance(node, ast.UnaryOp):
        return [node.operand]
    if isinstance(node, ast.Compare):
        return [node.left, *node.comparators]
    if done := operation(node):
        operands = [] if done.name in _TAKES_ONLY_TYPE else done.call.args
        return [done.subject, *operands] if done.name in _KEEPS_STRIDES else []
    if isinstance(node, ast.Call) and qualified_name(node.func) in _COPY_ARRAYS:
        return list(node.args[:1])
    layers = only(value_of(node.func), Made) if isinstance(node, ast.Call) else []
    if any(layer.name.endswith(_LAYERS_THAT_KEEP_STRIDES) for layer in layers):
        return list(vars(node)["args"][:1])
    return []


def _transposes(node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute):
        return node.attr == "T"
    if isinstance(node, ast.Call) and qualified_name(node.func) in _TRANSPOSE_ARRAYS:
        return True
    if done := operation(node):
        return done.name in _TRANSPOSES or _puts_batch_first(done.call)
    layers = some(value_of(node.func), Made) if isinstance(node, ast.Call) else []
    return any(layer.call and _puts_batch_first(layer.call) for layer in layers)


def _puts_batch_first(call: ast.Call) -> bool:
    """Recurrent layers work with time first, and transpose their result."""
    is_recurrent = last_name(call.func) in ("RNN", "LSTM", "GRU", "pad_packed_sequence")
    return is_recurrent and literal(argument(call, None, "batch_first")) is True
