"""What torch's functions and tensor methods give."""

from torchmigrate.analysis.kinds import (
    BOOL,
    DEVICE,
    INT,
    NUMBER,
    SHAPE,
    TENSOR,
    UNKNOWN,
    Array,
    Dtype,
    Made,
    Tensor,
    Unknown,
    Value,
    each,
    items,
    one,
    tuple_of,
)
from torchmigrate.analysis.library.operands import Operands

TENSOR_ONLY_ATTRIBUTES = {
    "unsqueeze", "contiguous", "permute", "detach", "dim", "numel", "expand", "expand_as", "new",
    "view_as", "type_as", "masked_fill", "masked_fill_", "index_select", "is_cuda", "long", "byte",
    "new_zeros", "new_ones", "clamp", "topk", "narrow", "bmm", "mm", "scatter_", "get_device",
}  # fmt: skip
_CASTS: dict[str, Dtype] = {"float": "float", "double": "float", "half": "float", "long": "int",
                            "int": "int", "short": "int", "byte": "byte", "bool": "bool"}  # fmt: skip
_SAME = {"cuda", "cpu", "detach", "clone", "contiguous", "zero_", "fill_", "t", "transpose"}
_NOT_TENSORS = {
    "item": NUMBER,
    "dim": INT,
    "numel": INT,
    "get_device": INT,
    "is_contiguous": BOOL,
    "tolist": items("list", UNKNOWN),
}
_OTHER_FUNCTIONS = {"load", "save", "no_grad", "manual_seed", "is_tensor", "compile"}


def function(dotted: str, operands: Operands) -> Value | None:
    module, _, name = dotted.rpartition(".")
    if dotted == "torch.device":
        return one(Made(dotted, operands.call))
    if dotted in ("torch.autograd.Variable", "torch.nn.Parameter"):
        return each(
            operands.value(0, "data"), lambda kind: one(kind) if type(kind) is Tensor else TENSOR
        )
    if module in ("torch", "torch.cuda") and name.endswith("Tensor"):
        return one(Tensor(_CASTS.get(name.removesuffix("Tensor").lower() or "float")))
    if module in ("torch", "torch.nn.functional") and name.islower():
        return None if name in _OTHER_FUNCTIONS else method(Tensor(), name, operands.after_first())
    return None


def method(owner: Tensor, name: str, operands: Operands) -> Value:
    if name in _CASTS:
        return one(Tensor(_CASTS[name], owner.rank))
    if name == "size":
        return INT if operands.node(0, "dim") else SHAPE
    if name == "numpy":
        return one(Array(owner.dtype, owner.rank))
    if name in ("chunk", "split", "unbind"):
        return items("tuple", one(Tensor(owner.dtype)))
    if name in ("topk", "sort") or (
        name in ("max", "min") and type(operands.constant(0, "dim")) is int
    ):
        return tuple_of(one(Tensor(owner.dtype)), one(Tensor("int")))
    return _NOT_TENSORS.get(name) or (one(owner) if name in _SAME else TENSOR)


def method_of_unknown(name: str, operands: Operands) -> Value:
    if name in TENSOR_ONLY_ATTRIBUTES or name in _CASTS or name in ("size", "numpy", "item"):
        return method(Tensor(), name, operands)
    return UNKNOWN


def attribute(owner: Tensor | Array | Unknown, name: str) -> Value:
    if name == "shape":
        return SHAPE
    if isinstance(owner, Tensor):
        return (
            one(owner) if name in ("data", "grad", "T") else DEVICE if name == "device" else UNKNOWN
        )
    return one(owner) if name == "T" else UNKNOWN
