"""What `torch.nn.functional`, the losses and the helpers for sequences give."""

from torchmigrate.analysis.kinds import TENSOR, UNKNOWN, Made, Tensor, Value, one, tuple_of
from torchmigrate.analysis.library.dtypes import dtype_of
from torchmigrate.analysis.library.operands import Operands
from torchmigrate.analysis.library.ranks import rank_of, shifted
from torchmigrate.analysis.library.tables import table, words

FLOATS = one(Tensor("float"))
PACKED = one(Made("torch.nn.utils.rnn.PackedSequence"))

SAME_RANK = words("""
    relu relu6 elu selu celu gelu silu mish leaky_relu prelu rrelu glu hardtanh hardswish
    hardsigmoid softplus softsign softshrink hardshrink tanhshrink threshold sigmoid logsigmoid
    tanh softmax softmin log_softmax gumbel_softmax normalize dropout dropout2d dropout3d
    alpha_dropout linear bilinear batch_norm instance_norm layer_norm group_norm
    local_response_norm conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d
    avg_pool1d avg_pool2d avg_pool3d adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d
    max_unpool1d max_unpool2d max_unpool3d interpolate upsample upsample_nearest upsample_bilinear
    grid_sample pixel_shuffle
""")
_OTHER_LOSSES = words("cross_entropy binary_cross_entropy binary_cross_entropy_with_logits kl_div")
_OPTIONS_BEFORE_REDUCE = table(
    ("nll_loss cross_entropy NLLLoss NLLLoss2d CrossEntropyLoss", 3),
    ("binary_cross_entropy binary_cross_entropy_with_logits BCELoss BCEWithLogitsLoss", 2),
)
_OF_SEQUENCES = table(
    ("pack_padded_sequence pack_sequence PackedSequence", PACKED),
    ("pad_packed_sequence", tuple_of(TENSOR, one(Tensor("int", 1)))),
)


def function(module: str, name: str, operands: Operands) -> Value | None:
    if module == "torch.nn.utils.rnn":
        if name == "pad_sequence":
            return one(Tensor(dtype_of(operands.value(0, "sequences"))))
        return _OF_SEQUENCES.get(name)
    if module != "torch.nn.functional" or not name.islower():
        return None
    if name.endswith("_loss") or name in _OTHER_LOSSES:
        return loss(name, operands.after_first().after_first())
    if "max_pool" in name:
        return max_pooled(operands, operands, flag_at=2 if name.startswith("adaptive") else 5)
    if name.removesuffix("_") in SAME_RANK:
        return like_input(operands)
    if name == "pad":
        return rearranged(operands)
    if name in ("embedding", "one_hot"):
        rank = shifted(rank_of(operands.value(0, "input")), 1)
        return one(Tensor("int" if name == "one_hot" else "float", rank))
    return UNKNOWN if name == "multi_head_attention_forward" else FLOATS


def like_input(operands: Operands, added_rank: int = 0) -> Value:
    return one(Tensor("float", shifted(rank_of(operands.value(0, "input")), added_rank)))


def rearranged(operands: Operands) -> Value:
    given = operands.value(0, "input")
    return one(Tensor(dtype_of(given), rank_of(given)))


def max_pooled(operands: Operands, options: Operands, flag_at: int) -> Value:
    """`flag_at` is the first position at which `return_indices` can stand."""
    with_indices = options.constant(None, "return_indices", default=False)
    if len(options.positional) > flag_at or type(with_indices) is not bool:
        return UNKNOWN
    pooled = like_input(operands)
    return tuple_of(pooled, one(Tensor("int"))) if with_indices else pooled


def loss(name: str, options: Operands) -> Value:
    """`options` are the arguments of a loss's class, or those of its function after the target."""
    reduces = (
        options.lacks(_OPTIONS_BEFORE_REDUCE.get(name, 1))
        and options.constant(None, "reduce", default=None) in (None, True)
        and options.constant(None, "reduction", default="mean")
        in ("mean", "sum", "batchmean", "elementwise_mean")
    )
    return one(Tensor("float", 0)) if reduces else FLOATS
