"""What torch, NumPy and Python's own functions and operators give for known operands."""

from functools import cache

from torchmigrate.analysis.kinds import (
    NOTHING,
    UNKNOWN,
    Array,
    Instance,
    Items,
    Kind,
    Library,
    Made,
    Tensor,
    Unknown,
    Value,
    items,
    one,
)
from torchmigrate.analysis.library import arrays, layers, methods, python, records, tensors
from torchmigrate.analysis.library.indexing import element, element_of, entry, subscript
from torchmigrate.analysis.library.layers import KEEPS_MODULE, WRAPS_MODULE, inherited_attribute
from torchmigrate.analysis.library.operands import Operands
from torchmigrate.analysis.library.operators import binary, unary
from torchmigrate.analysis.library.tensors import TENSOR_ONLY_ATTRIBUTES

__all__ = [
    "KEEPS_MODULE",
    "TENSOR_ONLY_ATTRIBUTES",
    "WRAPS_MODULE",
    "Operands",
    "attribute",
    "binary",
    "call",
    "element",
    "element_of",
    "entry",
    "inherited_attribute",
    "is_distinctive_method_name",
    "method",
    "named",
    "subscript",
    "unary",
]


@cache
def named(dotted: str) -> Value:
    return python.CONSTANTS.get(dotted) or one(Library(dotted))


def call(callee: Kind, operands: Operands) -> Value:
    if isinstance(callee, Made) and callee.name == records.NAMEDTUPLE and callee.call:
        return records.constructed(callee.call, operands)
    if isinstance(callee, Made | Instance):
        return layers.called(callee, operands)
    if not isinstance(callee, Library):
        return UNKNOWN
    package, name = callee.name.partition(".")[0], callee.name
    if name.startswith("torch.nn.") and name.endswith(".from_pretrained"):
        return one(Made(name.removesuffix(".from_pretrained")))
    if name in WRAPS_MODULE:
        return operands.value(0, "module")
    if name in ("torch.nn.ModuleList", "torch.nn.ParameterList"):
        given = operands.node(0, "modules", "values")
        held = element(operands.evaluate(given)) if given else NOTHING
        return items("list", held | operands.added_later() or UNKNOWN)
    if name == "torch.nn.ModuleDict" and (given := operands.node(0, "modules")):
        return _modules_by_name(operands.evaluate(given), operands)
    rules = {"torch": tensors.function, "numpy": arrays.function}.get(package, python.function)
    if (known := rules(name, operands)) is not None:
        return known
    is_class = name == records.NAMEDTUPLE or name.rpartition(".")[2].lstrip("_")[:1].isupper()
    return one(Made(name, operands.call)) if is_class else UNKNOWN


def _modules_by_name(given: Value, operands: Operands) -> Value:
    """A `ModuleDict` counts as the dictionary that it is made from."""
    is_dict = all(isinstance(kind, Items) and kind.type == "dict" for kind in given)
    return given if is_dict else one(Made("torch.nn.ModuleDict", operands.call))


def method(owner: Kind, name: str, operands: Operands) -> Value:
    if isinstance(owner, Tensor):
        return methods.method(owner, name, operands)
    if isinstance(owner, Array):
        return arrays.method(owner, name, operands)
    if isinstance(owner, Made | Instance):
        return layers.method(owner, name, operands)
    if isinstance(owner, Unknown):
        return tensors.method_of_unknown(name, operands)
    return python.method(owner, name, operands)


def attribute(owner: Kind, name: str) -> Value:
    if isinstance(owner, Tensor | Array | Unknown):
        return tensors.attribute(owner, name)
    if isinstance(owner, Items) and owner.type == "tuple" and owner.fields and name in owner.keys:
        return owner.fields[owner.keys.index(name)]
    if isinstance(owner, Items) and owner.fields and name in ("values", "indices"):
        is_pair = len(owner.fields) == 2 and not owner.keys
        return owner.fields[name == "indices"] if is_pair else UNKNOWN
    return layers.attribute(owner, name) if isinstance(owner, Made) else UNKNOWN


def is_distinctive_method_name(name: str) -> bool:
    """Whether a method of this name is unlikely to be a library's."""
    if name.startswith("__") or name in layers.MODULE_METHODS or name in TENSOR_ONLY_ATTRIBUTES:
        return False
    return "_" in name.rstrip("_") or not name.islower()
