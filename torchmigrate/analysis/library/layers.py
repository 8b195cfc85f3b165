"""What torch's layers and other library objects give."""

import ast
import re

from torchmigrate.analysis.classes import is_torch_module, library_bases
from torchmigrate.analysis.kinds import (
    INT,
    TENSOR,
    UNKNOWN,
    Instance,
    Kind,
    Made,
    Tensor,
    Value,
    each,
    items,
    one,
    tuple_of,
)
from torchmigrate.analysis.library import arrays, functional
from torchmigrate.analysis.library.functional import FLOATS, PACKED
from torchmigrate.analysis.library.operands import Operands
from torchmigrate.analysis.library.tables import table, words
from torchmigrate.analysis.scopes import local_readers
from torchmigrate.analysis.syntax import call_of, last_name, parent

KEEPS_MODULE = {"cuda", "cpu", "to", "float", "double", "half", "type", "train", "eval", "apply",
                "requires_grad_", "share_memory"}  # fmt: skip
MODULE_METHODS = {*KEEPS_MODULE, "zero_grad", "state_dict", "load_state_dict", "named_parameters",
                  "add_argument", "parse_args", "add_module", "register_buffer"}  # fmt: skip
_MODULE_ONLY_METHODS = words("""
    train eval parameters named_parameters flatten_parameters modules children state_dict
    load_state_dict zero_grad
""")
WRAPS_MODULE = {
    "torch.nn.DataParallel",
    "torch.nn.parallel.DistributedDataParallel",
    "torch.nn.utils.weight_norm",
    "torch.nn.utils.spectral_norm",
}
_STATE = one(Tensor("float", 3))
_CELL_STATE = one(Tensor("float", 2))
_OUTPUTS = table(
    ("LSTMCell", tuple_of(_CELL_STATE, _CELL_STATE)),
    ("MultiheadAttention AdaptiveLogSoftmaxWithLoss", tuple_of(FLOATS, FLOATS)),
    ("Sequential Flatten Unflatten", TENSOR),
    ("Module ModuleList ModuleDict DataParallel DistributedDataParallel", UNKNOWN),
)
_KEEPS_RANK = re.compile(
    r"Conv|Linear|Norm|Dropout|AvgPool|Upsampl|LU6?$|Tanh|Sigmoid|Softm|Softplus|Cell|Shuffle"
)
_SIZES = ("_features", "_channels", "hidden_size", "input_size", "_layers", "_embeddings", "_dim")


def is_module(kind: object) -> bool:
    """Whether the kind is a `torch.nn.Module`, of the project or of torch."""
    if isinstance(kind, Instance):
        return is_torch_module(kind.node)
    if not isinstance(kind, Made) or kind.name.startswith("torch.nn.utils."):
        return False
    return kind.name.startswith(("torch.nn.", "torchvision.models."))


def library_classes(kind: Kind) -> list[str]:
    """The library's classes that an object is, or derives from."""
    if isinstance(kind, Instance):
        return library_bases(kind.node)
    return [kind.name] if isinstance(kind, Made) else []


def is_used_as_module(call: ast.Call) -> bool:
    """Whether the result is dropped, or given a name that is then used as only modules are."""
    statement = parent(call)
    if not isinstance(statement, ast.Assign) or not isinstance(statement.targets[0], ast.Name):
        return isinstance(statement, ast.Expr)
    target = statement.targets[0]
    return any(map(demands_module, local_readers(target, target.id)))


def demands_module(use: ast.AST) -> bool:
    """Whether what is done with an expression here cannot be done with a tensor."""
    return bool(call_of(use)) or last_name(parent(use)) in _MODULE_ONLY_METHODS


def called(layer: Made | Instance, operands: Operands) -> Value:
    names = library_classes(layer)
    if not names or not names[0].startswith("torch.nn."):
        return UNKNOWN
    name = names[0].rpartition(".")[2]
    if name in _OUTPUTS:
        return _OUTPUTS[name]
    if name in ("LSTM", "GRU", "RNN"):
        return _recurrent(name, operands)
    if name == "Identity":
        return operands.value(0)
    if name == "Embedding" or _KEEPS_RANK.search(name):
        return functional.like_input(operands, added_rank=name == "Embedding")
    if "Pad" in name:
        return functional.rearranged(operands)
    options = operands.of(layer.call) if isinstance(layer, Made) and layer.call else None
    if "MaxPool" in name:
        flag_at = 1 if name.startswith("Adaptive") else 4
        return functional.max_pooled(operands, options, flag_at) if options else UNKNOWN
    return functional.loss(name, options) if options and "Loss" in name else FLOATS


def _recurrent(name: str, operands: Operands) -> Value:
    output = each(operands.value(0, "input"), lambda kind: PACKED if kind in PACKED else FLOATS)
    return tuple_of(output, tuple_of(_STATE, _STATE) if name == "LSTM" else _STATE)


def method(owner: Made | Instance, name: str, operands: Operands) -> Value:
    if isinstance(owner, Made) and owner.name == "argparse.ArgumentParser":
        parsed = one(Made("argparse.Namespace"))
        return {"parse_args": parsed, "parse_known_args": tuple_of(parsed, UNKNOWN)}.get(
            name, UNKNOWN
        )
    if isinstance(owner, Made) and owner.name in arrays.GENERATORS:
        return arrays.drawn_by_generator(name, operands)
    if isinstance(owner, Made) and name == "sample" and owner.name.endswith(".Categorical"):
        return one(Tensor("int")) if owner.name.startswith("torch.") else UNKNOWN
    if not is_module(owner):
        return UNKNOWN
    if name in KEEPS_MODULE:
        return one(owner)
    if name == "forward":
        return called(owner, operands)
    return items("iterator", FLOATS) if name == "parameters" else UNKNOWN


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
        return FLOATS
    return INT if name.endswith(_SIZES) else UNKNOWN
