"""What torch's functions and a tensor's attributes give, and which methods prove a tensor."""

import ast

from torchmigrate.analysis.kinds import (
    BOOL,
    DEVICE,
    INT,
    SHAPE,
    TENSOR,
    UNKNOWN,
    Array,
    Made,
    Tensor,
    Unknown,
    Value,
    each,
    items,
    one,
)
from torchmigrate.analysis.library import functional, methods
from torchmigrate.analysis.library.dtypes import dtype_meant
from torchmigrate.analysis.library.factories import FACTORIES, constructed
from torchmigrate.analysis.library.layers import is_used_as_module
from torchmigrate.analysis.library.operands import Operands
from torchmigrate.analysis.library.results import is_unpacked
from torchmigrate.analysis.library.tables import table, words
from torchmigrate.analysis.syntax import last_name, literal, receiver
from torchmigrate.analysis.torch_names import WRAPPERS

TENSOR_ONLY_ATTRIBUTES = words("""
    unsqueeze unsqueeze_ squeeze_ contiguous permute detach dim numel nelement ndimension expand
    expand_as new view_as reshape_as type_as masked_fill masked_fill_ masked_select masked_scatter
    masked_scatter_ index_select is_cuda long byte new_zeros new_ones new_full new_empty new_tensor
    clamp clamp_ topk narrow bmm mm scatter_ scatter_add_ get_device zero_ fill_ copy_ normal_
    uniform_ bernoulli_ add_ sub_ mul_ div_ resize_ resize_as_ index_fill_ index_copy_ index_add_
""")
MASKED = ("masked_fill", "masked_fill_", "masked_select", "masked_scatter", "masked_scatter_")
_TAKE_OTHERS_FIRST = words("""
    add sub mul div divide true_divide floor_divide pow remainder meshgrid broadcast_tensors
""")
TAKE_A_TENSOR_FIRST = frozenset(
    f"torch.{name}" for name in methods.RULES.keys() - _TAKE_OTHERS_FIRST
)
_RARELY_OF_OTHERS = methods.CASTS | words("size numpy item eq ne lt le gt ge t chunk unbind")
_OTHER_FUNCTIONS = table(
    ("torch.is_tensor torch.cuda.is_available torch.is_grad_enabled", BOOL),
    ("torch.cuda.device_count torch.cuda.current_device torch.initial_seed", INT),
    ("torch.Size", SHAPE),
)
_ATTRIBUTES = table(
    ("device", DEVICE),
    ("ndim", INT),
    ("is_cuda requires_grad is_leaf is_sparse", BOOL),
)


def function(dotted: str, operands: Operands) -> Value | None:
    module, _, name = dotted.rpartition(".")
    if dotted == "torch.device":
        return one(Made(dotted, operands.call))
    if dotted in WRAPPERS or (module == "torch.nn.init" and name != "calculate_gain"):
        return _as_tensor(operands.value(0, "data", "tensor"))
    if module == "torch.sparse" and name.endswith("Tensor"):
        return TENSOR
    if module in ("torch", "torch.cuda") and name.endswith("Tensor"):
        return one(constructed(dotted, operands))
    if module == "torch" and name in FACTORIES:
        return one(FACTORIES[name](operands))
    if module == "torch" and name.removesuffix("_") in methods.RULES:
        rest = operands.after_first()
        first = _as_tensor(operands.value(0, "input"))
        return each(first, lambda kind: methods.method(_tensor(kind), name, rest))
    return _OTHER_FUNCTIONS.get(dotted) or functional.function(module, name, operands)


def _tensor(kind: object) -> Tensor:
    return kind if isinstance(kind, Tensor) else Tensor()


def _as_tensor(value: Value) -> Value:
    """What an argument is, given that it has to be a tensor."""
    return frozenset(map(_tensor, value))


def method_of_unknown(name: str, operands: Operands) -> Value:
    if name == "parameters" and not operands.call.args:
        return items("iterator", functional.FLOATS)
    if name == "astype":
        return one(Array(dtype_meant(operands.node(0, "dtype"), operands.evaluate)))
    return methods.method(Tensor(), name, operands) if _proves_tensor(name, operands) else UNKNOWN


def _proves_tensor(name: str, operands: Operands) -> bool:
    call = operands.call
    if name in ("float", "double", "half", "bfloat16"):
        return not is_used_as_module(call)
    if name in TENSOR_ONLY_ATTRIBUTES or name in _RARELY_OF_OTHERS:
        return True
    if name == "view":
        return len(call.args) > 1 or type(literal(operands.node(0))) is int
    if name in ("type", "to"):
        return bool(
            dtype_meant(operands.node(0, "dtype"), operands.evaluate)
        ) and not is_used_as_module(call)
    if name in ("max", "min", "sort") and call.args:
        owner = receiver(call)
        is_data = isinstance(owner, ast.Attribute) and last_name(owner) == "data"
        if is_unpacked(call) or (is_data and operands.evaluate(owner) == UNKNOWN):
            return True
    return operands.node(None, "dim", "keepdim") is not None


def attribute(owner: Tensor | Array | Unknown, name: str) -> Value:
    if name == "shape":
        return SHAPE
    if isinstance(owner, Tensor):
        return one(owner) if name in ("data", "grad", "T") else _ATTRIBUTES.get(name, UNKNOWN)
    if isinstance(owner, Array) and name in ("size", "ndim"):
        return INT
    return one(owner) if name == "T" else UNKNOWN
