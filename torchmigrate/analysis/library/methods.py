"""What a tensor's methods give, and the functions of torch that mirror them."""

import ast
from collections.abc import Callable

from torchmigrate.analysis.kinds import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    NUMBER,
    SHAPE,
    STR,
    TENSOR,
    UNKNOWN,
    Array,
    Dtype,
    Made,
    Scalar,
    Tensor,
    Value,
    each,
    items,
    one,
    only,
    tuple_of,
)
from torchmigrate.analysis.library.dtypes import dtype_meant, dtype_named, dtype_of, requested
from torchmigrate.analysis.library.operands import Operands
from torchmigrate.analysis.library.operators import binary
from torchmigrate.analysis.library.ranks import (
    count_of,
    rank_after_reducing,
    rank_of,
    rank_of_constructed,
    rank_of_sizes,
    shifted,
)
from torchmigrate.analysis.library.tables import table, words
from torchmigrate.analysis.syntax import NOT_LITERAL, last_name, parent

Rule = Callable[[Tensor, Operands], Value]
DtypeRule = Callable[[Tensor, Operands], Dtype | None]
RankRule = Callable[[Tensor, Operands], int | None]

CASTS = words("float double half bfloat16 long int short char byte bool")
RESHAPES_IN_PLACE = words("resize_ resize_as_ squeeze_ unsqueeze_ set_ as_strided_")


def method(owner: Tensor, name: str, operands: Operands) -> Value:
    if name in CASTS:
        return one(Tensor(dtype_named(f"torch.{name}"), owner.rank))
    if name.endswith("_") and not name.endswith("__") and name not in RESHAPES_IN_PLACE:
        return one(owner)
    rule = RULES.get(name.removesuffix("_"))
    return rule(owner, operands) if rule else UNKNOWN


def _gives(dtype: DtypeRule | Dtype | None, rank: RankRule | int | None) -> Rule:
    return lambda owner, operands: one(
        Tensor(
            dtype(owner, operands) if callable(dtype) else dtype,
            rank(owner, operands) if callable(rank) else rank,
        )
    )


def _always(value: Value) -> Rule:
    return lambda owner, operands: value


def _kept(owner: Tensor, operands: Operands) -> Dtype | None:
    return owner.dtype


def _kept_or_requested(owner: Tensor, operands: Operands) -> Dtype | None:
    return requested(operands, owner.dtype)


def _summed(owner: Tensor, operands: Operands) -> Dtype | None:
    return requested(operands, owner.dtype if owner.dtype in ("float", None) else "int")


def _clamped(owner: Tensor, operands: Operands) -> Dtype | None:
    if owner.dtype in ("bool", "comparison"):
        return None
    bounds = filter(None, (operands.node(0, "min"), operands.node(1, "max")))
    if owner.dtype == "float" or all(dtype_of(operands.evaluate(b)) == "int" for b in bounds):
        return owner.dtype
    return None


def _tested(owner: Tensor, operands: Operands) -> Dtype | None:
    """`any` and `all` keep uint8."""
    return owner.dtype if owner.dtype in ("byte", "comparison", None) else "bool"


def _same(owner: Tensor, operands: Operands) -> int | None:
    return owner.rank


def _of_sizes(owner: Tensor, operands: Operands) -> int | None:
    return rank_of_sizes(operands)


def _of_argument(index: int, *names: str) -> RankRule:
    return lambda owner, operands: rank_of(operands.value(index, *names))


def _reduced(keep_at: int, axis_at: int = 0) -> RankRule:
    def rank(owner: Tensor, operands: Operands) -> int | None:
        left = rank_after_reducing(owner.rank, operands, keep_at, axis_at)
        has_axis = operands.node(axis_at, "dim")
        return None if has_axis and operands.written_before("0.2") else left

    return rank


def _flattened(owner: Tensor, operands: Operands) -> int | None:
    start = operands.constant(0, "start_dim", default=0)
    reaches_end = operands.constant(1, "end_dim", default=-1) == -1
    return start + 1 if reaches_end and type(start) is int and start >= 0 else None


def _operator(operator: ast.AST) -> Rule:
    def result(owner: Tensor, operands: Operands) -> Value:
        # The old `add(alpha, other)` has its tensor last.
        other = operands.value(max(len(operands.positional) - 1, 0), "other", "exponent")
        rounds = operands.constant(None, "rounding_mode", default=None)
        if rounds is NOT_LITERAL:
            return TENSOR
        applied = ast.FloorDiv() if rounds else operator
        return binary(one(owner), applied, other, operands.call)

    return result


def _with_indices(rank: RankRule) -> Rule:
    def result(owner: Tensor, operands: Operands) -> Value:
        left = rank(owner, operands)
        return tuple_of(one(Tensor(owner.dtype, left)), one(Tensor("int", left)))

    return result


def _extreme(owner: Tensor, operands: Operands) -> Value:
    """`max` and `min`: of everything, along a dimension, or of two tensors."""
    if operands.lacks(0, "dim", "axis", "other"):
        return one(Tensor(owner.dtype, 0))
    along = _with_indices(_reduced(1))(owner, operands)
    if operands.node(1, "dim", "axis", "keepdim") or is_unpacked(operands.call):
        return along

    def against(kind: object) -> Value:
        if isinstance(kind, Tensor):
            return binary(one(owner), ast.Add(), one(kind), operands.call)
        return along if isinstance(kind, Scalar) else UNKNOWN

    return each(operands.value(0, "other"), against)


def is_unpacked(call: ast.Call) -> bool:
    """Whether the call stands in `a, b = call`."""
    statement = parent(call)
    target = statement.targets[0] if isinstance(statement, ast.Assign) else None
    return isinstance(target, ast.Tuple) and len(target.elts) == 2


def _to(owner: Tensor, operands: Operands) -> Value:
    first = operands.node(0)
    if operands.node(None, "dtype") or first is None:
        return one(Tensor(requested(operands, owner.dtype), owner.rank))
    if len(operands.positional) > 1 and not only(operands.value(1), Scalar):
        return one(Tensor(dtype_meant(operands.node(1), operands.evaluate), owner.rank))
    if (last_name(first) or "").lower().endswith("device"):
        return one(owner)
    target = operands.evaluate(first)
    if all(isinstance(kind, Made | Scalar) for kind in target) and not operands.node(1):
        return one(owner)
    dtype = dtype_of(target) if only(target, Tensor) else dtype_meant(first, operands.evaluate)
    return one(Tensor(dtype, owner.rank))


def _type(owner: Tensor, operands: Operands) -> Value:
    if operands.lacks(0, "dtype", "new_type"):
        return STR
    wanted = operands.node(0, "dtype", "new_type")
    return one(Tensor(dtype_meant(wanted, operands.evaluate), owner.rank))


def _view(owner: Tensor, operands: Operands) -> Value:
    first = operands.node(0, "dtype")
    reinterprets = len(operands.positional) < 2 and (
        last_name(first or operands.call) == "dtype" or dtype_meant(first, operands.evaluate)
    )
    return TENSOR if reinterprets else one(Tensor(owner.dtype, rank_of_sizes(operands)))


def _where(owner: Tensor, operands: Operands) -> Value:
    if operands.lacks(0, "input", "condition"):
        return items("tuple", one(Tensor("int", 1)))
    dtype = dtype_of(operands.value(0, "input"))
    is_agreed = dtype in ("int", "float") and dtype == dtype_of(operands.value(1, "other"))
    return one(Tensor(dtype)) if is_agreed else TENSOR


def _meshgrid(owner: Tensor, operands: Operands) -> Value:
    """All its inputs have one dtype."""
    return items("tuple", one(Tensor(owner.dtype)))


def _nonzero(owner: Tensor, operands: Operands) -> Value:
    as_tuple = operands.constant(None, "as_tuple", default=False)
    if as_tuple is False:
        return one(Tensor("int", 2))
    return items("tuple", one(Tensor("int", 1))) if as_tuple is True else UNKNOWN


def _unique(owner: Tensor, operands: Operands) -> Value:
    is_plain = not operands.positional and not operands.call.keywords
    return one(Tensor(owner.dtype, 1)) if is_plain else UNKNOWN


def item(owner: Tensor | Array, operands: Operands) -> Value:
    return {"float": FLOAT, "int": INT, "byte": INT}.get(owner.dtype or "", NUMBER)


def as_lists(owner: Tensor | Array, operands: Operands) -> Value:
    if owner.rank is None:
        return items("list", UNKNOWN)
    nested = item(owner, operands)
    for _ in range(owner.rank):
        nested = items("list", nested)
    return nested


_SAME_SHAPE = """
    cuda cpu detach clone contiguous pin_memory t transpose permute swapaxes movedim flip roll
    rot90 abs neg sign floor ceil round trunc frac relu tril triu narrow index_select gather
    masked_fill scatter scatter_add index_add index_copy index_fill index_put renorm to_dense
    to_sparse coalesce bernoulli bitwise_not cross"""
_REAL_FUNCTIONS = """
    exp expm1 log log2 log10 log1p sqrt rsqrt reciprocal sigmoid tanh sin cos tan asin acos atan
    sinh cosh erf erfc erfinv lgamma digamma softmax log_softmax inverse pinverse cholesky"""

RULES: dict[str, Rule] = table(
    (_SAME_SHAPE, _gives(_kept, _same)),
    (_REAL_FUNCTIONS, _gives("float", _same)),
    ("clamp clip clamp_min clamp_max", _gives(_clamped, _same)),
    ("cumsum cumprod", _gives(_summed, _same)),
    ("square", _gives(_clamped, _same)),
    ("argsort multinomial", _gives("int", _same)),
    ("isnan isinf isfinite", _gives("comparison", _same)),
    ("logical_not", _gives("bool", _same)),
    ("logical_and logical_or logical_xor isclose", _gives("bool", None)),
    ("type_as", _gives(lambda _, operands: dtype_of(operands.value(0, "other")), _same)),
    ("to", _to),
    ("type", _type),
    # Shapes
    ("view", _view),
    ("reshape expand repeat resize", _gives(_kept, _of_sizes)),
    ("view_as reshape_as expand_as resize_as", _gives(_kept, _of_argument(0, "other"))),
    ("unsqueeze unfold", _gives(_kept, lambda owner, _: shifted(owner.rank, 1))),
    ("select", _gives(_kept, lambda owner, _: shifted(owner.rank, -1))),
    ("flatten", _gives(_kept, _flattened)),
    ("masked_select ravel", _gives(_kept, 1)),
    (
        "squeeze diag diagonal diag_embed tile take repeat_interleave as_strided",
        _gives(_kept, None),
    ),
    ("masked_scatter matmul addmm addmv addr addbmm baddbmm tensordot set", _gives(_kept, None)),
    ("atan2 lerp addcmul addcdiv det logdet cdist cosine_similarity", _gives("float", None)),
    ("bincount histc", _gives(None, 1)),
    ("dot", _gives(_kept, 0)),
    ("mv", _gives(_kept, 1)),
    ("mm ger outer spmm", _gives(_kept, 2)),
    ("bmm", _gives(_kept, 3)),
    # New tensors
    ("new", _gives(_kept, lambda _, operands: rank_of_constructed(operands))),
    ("new_zeros new_ones new_empty", _gives(_kept_or_requested, _of_sizes)),
    ("new_tensor", _gives(_kept_or_requested, _of_argument(0, "data"))),
    (
        "new_full",
        _gives(_kept_or_requested, lambda _, on: count_of(on.node(0, "size"), on.evaluate)),
    ),
    ("full_like randint_like", _gives(_kept_or_requested, _same)),
    # Reductions
    ("sum prod", _gives(_summed, _reduced(1))),
    ("mean logsumexp", _gives("float", _reduced(1))),
    ("std var", _gives("float", _reduced(2))),
    ("norm", _gives("float", _reduced(2, axis_at=1))),
    ("amax amin", _gives(_kept, _reduced(1))),
    ("argmax argmin", _gives("int", _reduced(1))),
    ("count_nonzero", _gives("int", None)),
    ("any all", _gives(_tested, _reduced(1))),
    ("dist", _gives("float", 0)),
    ("trace", _gives(_summed, 0)),
    ("max min median", _extreme),
    ("sort topk", _with_indices(_same)),
    ("mode kthvalue", _with_indices(lambda *_: None)),
    # Operators
    ("eq ne lt le gt ge", _operator(ast.Eq())),
    ("add sub mul pow fmod remainder floor_divide maximum minimum", _operator(ast.Add())),
    ("div divide", _operator(ast.Div())),
    ("true_divide", _gives("float", None)),
    # Several tensors
    ("chunk split", lambda owner, _: items("tuple", one(owner))),
    ("unbind", lambda owner, _: items("tuple", one(Tensor(owner.dtype, shifted(owner.rank, -1))))),
    ("meshgrid", _meshgrid),
    ("broadcast_tensors svd qr eig symeig slogdet", _always(items("tuple", TENSOR))),
    ("where", _where),
    ("nonzero", _nonzero),
    ("unique", _unique),
    # Not tensors
    ("size stride", lambda _, operands: INT if operands.node(0, "dim") else SHAPE),
    ("dim ndimension numel nelement get_device element_size data_ptr", _always(INT)),
    ("is_contiguous is_floating_point is_pinned equal allclose", _always(BOOL)),
    ("backward retain_grad", _always(NONE)),
    ("numpy", lambda owner, _: one(Array(owner.dtype, owner.rank))),
    ("item", item),
    ("tolist", as_lists),
)
