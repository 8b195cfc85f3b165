"""What torch's layers and other library objects give."""

from torchmigrate.analysis.classes import is_torch_module, library_bases
from torchmigrate.analysis.kinds import (
    INT,
    TENSOR,
    UNKNOWN,
    Instance,
    Made,
    Tensor,
    Value,
    items,
    one,
    tuple_of,
)
from torchmigrate.analysis.library.operands import Operands

KEEPS_MODULE = {"cuda", "cpu", "to", "float", "double", "half", "type", "train", "eval", "apply",
                "requires_grad_", "share_memory"}  # fmt: skip
MODULE_METHODS = {*KEEPS_MODULE, "zero_grad", "state_dict", "load_state_dict", "named_parameters",
                  "add_argument", "parse_args", "add_module", "register_buffer"}  # fmt: skip
WRAPS_MODULE = {
    "torch.nn.DataParallel",
    "torch.nn.parallel.DistributedDataParallel",
    "torch.nn.utils.weight_norm",
    "torch.nn.utils.spectral_norm",
}
_FLOATS = one(Tensor("float"))
_PAIR = tuple_of(_FLOATS, _FLOATS)
_OUTPUTS = {
    "LSTM": tuple_of(_FLOATS, _PAIR),
    "LSTMCell": _PAIR,
    "GRU": _PAIR,
    "RNN": _PAIR,
    "MultiheadAttention": _PAIR,
    "Sequential": TENSOR,
    "Identity": UNKNOWN,
    "Module": UNKNOWN,
}


def is_module(kind: object) -> bool:
    """Whether the kind is a `torch.nn.Module`, of the project or of torch."""
    if isinstance(kind, Instance):
        return is_torch_module(kind.node)
    return isinstance(kind, Made) and kind.name.startswith(("torch.nn.", "torchvision.models."))


def called(layer: Made | Instance, operands: Operands) -> Value:
    names = [layer.name] if isinstance(layer, Made) else library_bases(layer.node)
    if not names or not names[0].startswith("torch.nn."):
        return UNKNOWN
    return _OUTPUTS.get(names[0].rpartition(".")[2], _FLOATS)


def method(owner: Made | Instance, name: str, operands: Operands) -> Value:
    if isinstance(owner, Made) and owner.name == "argparse.ArgumentParser":
        parsed = one(Made("argparse.Namespace"))
        return {"parse_args": parsed, "parse_known_args": tuple_of(parsed, UNKNOWN)}.get(
            name, UNKNOWN
        )
    if not is_module(owner):
        return UNKNOWN
    if name in KEEPS_MODULE:
        return one(owner)
    if name == "forward":
        return called(owner, operands)
    return items("iterator", _FLOATS) if name == "parameters" else UNKNOWN


def attribute(owner: Made, name: str) -> Value:
    return _of_layer(name) if is_module(owner) else UNKNOWN


def inherited_attribute(owner: Instance, bases: list[str], name: str) -> Value:
    """An attribute that the project's class does not set."""
    if name == "module" and is_module(owner):
        return one(owner)  # `DataParallel(model)` counts as the model itself.
    is_layer = any(base.startswith("torch.nn.") and base != "torch.nn.Module" for base in bases)
    return _of_layer(name) if is_layer else UNKNOWN


def _of_layer(name: str) -> Value:
    if name.startswith(("weight", "bias", "running_")):
        return _FLOATS
    return INT if name.endswith(("_features", "_channels", "hidden_size", "_layers")) else UNKNOWN
