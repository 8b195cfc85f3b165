"""How to name one of a module's weights."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from torchmigrate.analysis import attributes, flow
from torchmigrate.analysis.attributes import stored_values
from torchmigrate.analysis.classes import (
    class_of,
    is_torch_module,
    library_bases,
    self_attributes,
    stored_attributes,
)
from torchmigrate.analysis.devices.building import is_always_set, method_once_built
from torchmigrate.analysis.devices.layers import layer_has_weights
from torchmigrate.analysis.devices.models import moves_itself, runs_before_move, where_module
from torchmigrate.analysis.devices.moves import is_move
from torchmigrate.analysis.devices.operands import is_part_of_module
from torchmigrate.analysis.devices.places import Where
from torchmigrate.analysis.devices.swaps import may_be_wrapped, may_lose_weight
from torchmigrate.analysis.instances import constructions
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Class, Instance, Library, Made, only, some
from torchmigrate.analysis.library.tables import agreed
from torchmigrate.analysis.memo import memo, recursive
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.syntax import (
    argument,
    call_of,
    calls_under,
    enclosing,
    method_called_on,
    method_name,
    parameters,
    project_of,
    receiver,
    source_of,
)
from torchmigrate.analysis.torch_names import CELLS, PARAMETER, SEQUENCE_LAYERS
from torchmigrate.analysis.values import holds_module, library_name, value_of
from torchmigrate.sources.project import Project

RECURRENT_LAYERS = {
    **dict.fromkeys(SEQUENCE_LAYERS, ".weight_ih_l0"),
    **dict.fromkeys(CELLS, ".weight_ih"),
}
_PLAIN_LAYERS = ("Linear", "Bilinear", "Embedding", "EmbeddingBag", "Conv1d", "Conv2d", "Conv3d",
                 "ConvTranspose1d", "ConvTranspose2d", "ConvTranspose3d")  # fmt: skip
_REPARAMETRISING = ("weight_norm", "spectral_norm", "l1_unstructured", "ln_structured",
                    "random_unstructured", "custom_from_mask")  # fmt: skip
_WEIGHT_OF = {
    **RECURRENT_LAYERS,
    **{f"torch.nn.{name}": ".weight" for name in _PLAIN_LAYERS},
    PARAMETER: "",
}
_ANY_WEIGHT = ".*"  # Ends the path to a layer whose weights may not keep their names.


class DeviceOf(NamedTuple):
    """Source text for a tensor whose device is wanted, or with `is_device`, for the device."""

    tensor: str
    is_device: bool = False

    @property
    def text(self) -> str:
        return self.tensor if self.is_device else f"{self.tensor}.device"


def own_weight(node: ast.AST) -> DeviceOf | None:
    """A weight of the module in whose method the node stands, once the module has been built."""
    instance, cls = _module_once_built(node)
    path = _weight_in(cls) if cls and not is_split(cls) else None
    return weight_at(instance, path, node) if path else None


def weight_at(owner: str, path: str, at: ast.AST) -> DeviceOf | None:
    """The weight at a `weight_path`. A `DataParallel` replica lists none, so needs their names."""
    if not path.endswith(_ANY_WEIGHT):
        return DeviceOf(owner + path)
    is_replicated = any(map(project_of(at).mentions, ("DataParallel", "data_parallel")))
    return None if is_replicated else DeviceOf(f"next({owner}.parameters())")


def module_with_layers(node: ast.AST) -> str | None:
    """`self`, where `own_weight` would apply if one of the module's weights could be named."""
    instance, cls = _module_once_built(node)
    if not cls or moves_itself(cls) or not _has_layers(cls):
        return None
    moves_parts = any(is_move(made) and holds_module(made) for made in stored_values(cls))
    return None if moves_parts else instance


def _module_once_built(node: ast.AST) -> tuple[str, ast.ClassDef | None]:
    """The name and the class of `self`."""
    method = method_once_built(node)
    if not method or runs_before_move(method) or _quantises(project_of(node)):
        return "", None
    cls = class_of(method)
    return ("", None) if cls and _may_stay_behind(cls) else (parameters(method)[0].arg, cls)


@memo
def _may_stay_behind(cls: ast.ClassDef) -> bool:
    """As a loss does that says `self.centres.cuda()` in each call, and that nothing else moves."""
    if not source_of(cls).has_text(".cuda("):
        return False
    made = [call for call in constructions(cls) if call]
    parts = (use for uses in self_attributes(cls).values() for use in uses)
    moved = (use for use in parts if method_name(method_called_on(use)) == "cuda")
    first = (use for use in moved if is_always_set(cls, use.attr) and method_once_built(use))
    if any(weight_path(use) is not None for use in first):
        return not any(Where.WEIGHTS in where_module(call) for call in made)
    fetching = (call for call in calls_under(cls) if _moves_own_output(call))
    return bool(made) and any(fetching) and all(where_module(call) == Where.CPU for call in made)


def _moves_own_output(call: ast.Call) -> bool:
    """As in `self.table(words).cuda()`, for a table that is too large for the GPU."""
    output = receiver(call) if method_name(call) == "cuda" else None
    return isinstance(output, ast.Call) and is_part_of_module(output.func)


@recursive(empty=False, too_deep=False)
def _has_layers(cls: ast.ClassDef) -> bool:
    """An attribute that cannot be followed counts if the class calls it."""
    for store in stored_attributes(cls):
        for made, _ in flow.assigned(store):
            name = (library_name(made.func) or "") if isinstance(made, ast.Call) else ""
            value = value_of(made)
            if name.startswith(("torch.nn.", "torchvision.models.")):
                found = layer_has_weights(name)
            elif own := some(value, Instance):
                found = any(is_torch_module(each.node) and _has_layers(each.node) for each in own)
            else:
                is_opaque = value >= UNKNOWN or bool(some(value, Made))
                found = is_opaque and any(map(_is_run, self_attributes(cls).get(store.attr, ())))
            if found:
                return True
    return False


def _is_run(attribute: ast.AST) -> bool:
    return bool(call_of(attribute)) or method_name(method_called_on(attribute)) == "forward"


def weight_path(layer: ast.AST) -> str | None:
    """What to write after a layer to name one of its weights, such as `.weight_ih_l0`."""
    return _common_path(flow.producers(layer))


def has_parameters(module: ast.AST) -> bool:
    value = value_of(module)
    names = [made.name for made in some(value, Made)]
    known = [name for name in names if name in _WEIGHT_OF or name.startswith("torchvision.")]
    classes = [own.node for own in some(value, Instance) if _holds_weights(own.node)]
    return PARAMETER not in names and 0 < len(known) + len(classes) == len(value - NONE)


@recursive(empty=False, too_deep=False)
def _holds_weights(cls: ast.ClassDef) -> bool:
    """Also where options choose its layers, so that no one weight can be named."""
    if not is_torch_module(cls):
        return False  # A class that only owns layers has no `parameters()`.
    makers: dict[str, list[ast.AST | None]] = {}
    for store in stored_attributes(cls):
        makers.setdefault(store.attr, []).extend(made for made, _ in flow.assigned(store))
    return bool(_weight_in(cls)) or any(
        is_always_set(cls, name)
        and all(made and (_path_of_made(made) or has_parameters(made)) for made in choices)
        for name, choices in makers.items()
    )


def _common_path(makers: Sequence[Part]) -> str | None:
    return agreed(None if path else _path_of_made(node) for node, path in makers)


def _path_of_made(maker: ast.AST | None) -> str | None:
    if not isinstance(maker, ast.Call):
        return None
    if is_move(maker):
        return _path_of_made(receiver(maker)) or None
    name = library_name(maker.func)
    if name == "torch.nn.Sequential":
        for index, layer in enumerate(maker.args):
            if isinstance(layer, ast.Starred):
                break
            if path := _path_of_made(layer):
                return f"[{index}]{path}"
    if _WEIGHT_OF.get(name or "") and _quantises(project_of(maker)):
        return None
    if _WEIGHT_OF.get(name or "") == ".weight" and _may_be_normalised(maker):
        return None
    classes = only(value_of(maker.func), Class)
    if len(classes) == 1:
        return _weight_in(classes[0].node)
    paths = {_WEIGHT_OF.get(each.name) for each in only(value_of(maker.func), Library)}
    weight = paths.pop() if len(paths) == 1 else _WEIGHT_OF.get(name or "")
    if weight and may_be_wrapped(maker, (name or "").split(".")[-1]):
        return _ANY_WEIGHT
    return _ANY_WEIGHT if weight == ".weight" and may_lose_weight(maker) else weight


@memo
def _quantises(project: Project) -> bool:
    """A quantised layer packs its weights, and has none under their old names."""
    return project.mentions("quantize_dynamic")


def _may_be_normalised(layer: ast.Call) -> bool:
    """Then `weight` is computed by each forward pass, and stays behind when the layer moves."""
    cls = enclosing(layer, ast.ClassDef)
    for call in _reparametrisings(project_of(layer)):
        owner = enclosing(call, ast.ClassDef)
        if source_of(call) is source_of(layer) and owner in (cls, None):
            return True
        # An element is one of a whole model's layers, as in a loop over `modules()`.
        if any(
            made is layer or (path and not owner) for made, path in flow.producers(call.args[0])
        ):
            return True
    return False


@memo
def _reparametrisings(project: Project) -> list[ast.Call]:
    """The calls that replace the weight of a layer that exists already."""
    mentions = (
        mention
        for name in _REPARAMETRISING
        for source in project.mentioning(name)
        for mention in source.index.mentions(name)
    )
    given = (call for call in map(call_of, mentions) if call and call.args)
    return [call for call in given if not isinstance(call.args[0], ast.Call)]


@recursive(empty=None, too_deep=None)
def _weight_in(cls: ast.ClassDef) -> str | None:
    """Recurrent layers come first, since most tensors that need a device are their states."""
    paths = [path for base in library_bases(cls) if (path := _WEIGHT_OF.get(base))]
    for name in dict.fromkeys(store.attr for store in stored_attributes(cls)):
        stores = attributes.stores_on(Instance(cls), name)
        if is_always_set(cls, name) and all(type(store) is ast.Attribute for store in stores):
            path = _common_path([part for store in stores for part in flow.assigned(store)])
            paths += [] if path is None else [f".{name}{path}"]
    lasting = [path for path in paths if not path.endswith(_ANY_WEIGHT)] or paths
    return min(lasting, key=lambda path: ("_ih" not in path, path.count(".")), default=None)


@memo
def is_split(cls: ast.ClassDef) -> bool:
    """Whether the constructor places the layers in different ways, so that none speaks for all."""
    places = {
        node: _place_asked(node) if is_move(node) else "with the module"
        for node in stored_values(cls)
        if isinstance(node, ast.Call)
    }
    if len({*places.values()}) < 2:
        return False  # Telling which of them are layers costs far more.
    return len({place for node, place in places.items() if _path_of_made(node)}) > 1


def _place_asked(move: ast.Call) -> str:
    """`device` and `self.device` count as one."""
    given = argument(move, 0, "device")
    return ast.unparse(given).removeprefix("self.") if given else ""
