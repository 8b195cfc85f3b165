"""What a tensor's methods give, and the functions of torch that mirror them."""

import ast

from torchmigrate.analysis.kinds import (
    BOOL,
    INT,
    NONE,
    SHAPE,
    TENSOR,
    UNKNOWN,
    Array,
    Tensor,
    Value,
    items,
    one,
)
from torchmigrate.analysis.library import results
from torchmigrate.analysis.library.dtypes import dtype_named, dtype_of
from torchmigrate.analysis.library.operands import Operands
from torchmigrate.analysis.library.ranks import (
    count_of,
    rank_of_constructed,
    shifted,
)
from torchmigrate.analysis.library.results import Rule, gives, kept, same_rank
from torchmigrate.analysis.library.tables import table, words

CASTS = words("float double half bfloat16 long int short char byte bool")
RESHAPES_IN_PLACE = words("resize_ resize_as_ squeeze_ unsqueeze_ set_ as_strided_")


def method(owner: Tensor, name: str, operands: Operands) -> Value:
    if name in CASTS:
        return one(Tensor(dtype_named(f"torch.{name}"), owner.rank))
    if name.endswith("_") and not name.endswith("__") and name not in RESHAPES_IN_PLACE:
        return one(owner)
    rule = RULES.get(name.removesuffix("_"))
    return rule(owner, operands) if rule else UNKNOWN


_SAME_SHAPE = """
    cuda cpu detach clone contiguous pin_memory t transpose permute swapaxes movedim flip roll
    rot90 abs neg sign floor ceil round trunc frac relu tril triu narrow index_select gather
    masked_fill scatter scatter_add index_add index_copy index_fill index_put renorm to_dense
    to_sparse coalesce bernoulli bitwise_not cross"""
REAL_FUNCTIONS = """
    exp expm1 log log2 log10 log1p sqrt rsqrt reciprocal sigmoid tanh sin cos tan asin acos atan
    sinh cosh erf erfc erfinv lgamma digamma softmax log_softmax inverse pinverse cholesky"""

RULES: dict[str, Rule] = table(
    (_SAME_SHAPE, gives(kept, same_rank)),
    (REAL_FUNCTIONS, gives("float", same_rank)),
    ("clamp clip clamp_min clamp_max", gives(results.clamped, same_rank)),
    ("cumsum cumprod", gives(results.summed, same_rank)),
    ("square", gives(results.clamped, same_rank)),
    ("argsort multinomial", gives("int", same_rank)),
    ("isnan isinf isfinite", gives("comparison", same_rank)),
    ("logical_not", gives("bool", same_rank)),
    ("logical_and logical_or logical_xor isclose", gives("bool", None)),
    ("type_as", gives(lambda _, operands: dtype_of(operands.value(0, "other")), same_rank)),
    ("to", results.converted),
    ("type", results.retyped),
    # Shapes
    ("view", results.viewed),
    ("reshape expand repeat resize", gives(kept, results.of_sizes)),
    ("view_as reshape_as expand_as resize_as", gives(kept, results.of_argument(0, "other"))),
    ("unsqueeze unfold", gives(kept, lambda owner, _: shifted(owner.rank, 1))),
    ("select", gives(kept, lambda owner, _: shifted(owner.rank, -1))),
    ("flatten", gives(kept, results.flattened)),
    ("masked_select ravel", gives(kept, 1)),
    (
        "squeeze diag diagonal diag_embed tile take repeat_interleave as_strided",
        gives(kept, None),
    ),
    ("masked_scatter addmm addmv addr addbmm baddbmm tensordot set", gives(kept, None)),
    ("atan2 lerp addcmul addcdiv det logdet cdist cosine_similarity", gives("float", None)),
    ("histc", gives(None, 1)),
    ("bincount", gives(lambda _, on: "int" if on.lacks(0, "weights") else None, 1)),
    ("dot", gives(kept, 0)),
    ("matmul", gives(results.multiplied, None)),
    ("mv", gives(results.multiplied, 1)),
    ("mm", gives(results.multiplied, 2)),
    ("ger outer spmm", gives(kept, 2)),
    ("bmm", gives(results.multiplied, 3)),
    # New tensors
    ("new", gives(kept, lambda _, operands: rank_of_constructed(operands))),
    ("new_zeros new_ones new_empty", gives(results.kept_or_requested, results.of_sizes)),
    ("new_tensor", gives(results.kept_or_requested, results.of_argument(0, "data"))),
    (
        "new_full",
        gives(results.kept_or_requested, lambda _, on: count_of(on.node(0, "size"), on.evaluate)),
    ),
    ("full_like randint_like", gives(results.kept_or_requested, same_rank)),
    # Reductions
    ("sum prod", gives(results.summed, results.reduced(1))),
    ("mean logsumexp", gives("float", results.reduced(1))),
    ("std var", gives("float", results.reduced(2))),
    ("norm", gives("float", results.reduced(2, axis_at=1))),
    ("amax amin", gives(kept, results.reduced(1))),
    ("argmax argmin", gives("int", results.reduced(1))),
    ("count_nonzero", gives("int", None)),
    ("any all", gives(results.tested, results.reduced(1))),
    ("dist", gives("float", 0)),
    ("trace", gives(results.summed, 0)),
    ("max min median", results.extreme),
    ("sort topk", results.with_indices(same_rank)),
    ("mode kthvalue", results.with_indices(lambda *_: None)),
    # Operators
    ("eq ne lt le gt ge", results.operator(ast.Eq())),
    ("add sub mul pow fmod remainder floor_divide maximum minimum", results.operator(ast.Add())),
    ("div divide", results.operator(ast.Div())),
    ("true_divide", gives("float", None)),
    # Several tensors
    ("chunk split", lambda owner, _: items("tuple", one(owner))),
    ("unbind", lambda owner, _: items("tuple", one(Tensor(owner.dtype, shifted(owner.rank, -1))))),
    ("meshgrid", results.meshgrid),
    ("broadcast_tensors svd qr eig symeig slogdet", results.always(items("tuple", TENSOR))),
    ("where", results.where),
    ("nonzero", results.nonzero),
    ("unique", results.unique),
    # Not tensors
    ("size stride", lambda _, operands: INT if operands.node(0, "dim") else SHAPE),
    ("dim ndimension numel nelement get_device element_size data_ptr", results.always(INT)),
    ("is_contiguous is_floating_point is_pinned equal allclose", results.always(BOOL)),
    ("backward retain_grad", results.always(NONE)),
    ("numpy", lambda owner, _: one(Array(owner.dtype, owner.rank))),
    ("item", results.item),
    ("tolist", results.as_lists),
)
