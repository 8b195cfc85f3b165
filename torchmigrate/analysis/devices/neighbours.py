"""A tensor that a hard-coded placement can follow, where no weight and no meeting names one."""

import ast
import re
from collections.abc import Iterator

from torchmigrate.analysis import calls, flow
from torchmigrate.analysis.classes import autograd_pass_around, class_of
from torchmigrate.analysis.devices.building import method_once_built, runs_in_init
from torchmigrate.analysis.devices.checks import conditions_of
from torchmigrate.analysis.devices.history import may_be_stray
from torchmigrate.analysis.devices.likely import likely_leader
from torchmigrate.analysis.devices.meeting import Meeting, first_device, journey_of
from torchmigrate.analysis.devices.moves import factory_name, is_move
from torchmigrate.analysis.devices.operands import is_indexed_as_array
from torchmigrate.analysis.devices.placed import (
    Trail,
    is_on_cpu,
    placements_behind,
    sources_of,
    where,
)
from torchmigrate.analysis.devices.places import Where
from torchmigrate.analysis.devices.repeating import holds_the_same_at
from torchmigrate.analysis.devices.sharing import shared_by
from torchmigrate.analysis.devices.uses import has_operand
from torchmigrate.analysis.devices.weights import DeviceOf, is_split
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Array, Items, Tensor, only, some
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.scopes import definitions, may_be_parameter, sole_parameter
from torchmigrate.analysis.syntax import (
    Def,
    call_given,
    enclosing_def,
    is_inside,
    is_read,
    last_name,
    method_called_on,
    method_name,
    own_nodes,
    parameters,
    parent,
    position,
    receiver,
    user_of,
)
from torchmigrate.analysis.values import is_tensor, tensor_ranks, value_of
from torchmigrate.analysis.walks import reachable

_OFTEN_ON_CPU = re.compile(r"(^|_)(len|length|size|idx|index|indice|ind|label|y)s?$")


def neighbour_of(node: ast.AST) -> DeviceOf | None:
    near = _with_model(node) or next(_partners(node), None)
    return near or _met_by_its_like(node) or _met_before(node) or _result_passed_in(node)


def may_stay_on_cpu(name: str, at: ast.AST) -> bool:
    """Lengths, indices or labels from unseen callers, if they only give a size or pick elements."""
    function = enclosing_def(at) if _OFTEN_ON_CPU.search(name) else None
    given = [each for each in parameters(function) if each.arg == name] if function else []
    if not function or not given or calls.callers(function).sites:
        return False
    return not any(journey_of(read).meetings for read in readers(given[0]))


def _result_passed_in(node: ast.AST) -> DeviceOf | None:
    """A parameter that every caller in the project gives a model's output."""
    function = enclosing_def(node)
    if function is None or runs_in_init(function) or not calls.callers(function).sites:
        return None
    reads = (read for each in parameters(function) for read in readers(each))
    names = (read for read in reads if isinstance(read, ast.Name) and _is_given_tensor(read, node))
    for name in names:
        place = where(name)
        is_output = Where.WEIGHTS in place and not place & (Where.CPU | Where.ARGUMENT)
        if is_output and not journey_of(name).is_moved:
            return DeviceOf(name.id)
    return None


def _met_before(move: ast.AST) -> DeviceOf | None:
    """A tensor that was computed with a placed one is moved in vain: it is with its operands."""
    if not is_move(move):
        return None
    makers = [made for made, _ in flow.origins(receiver(move)) or [Part(receiver(move))]]
    if not all(isinstance(made, ast.BinOp) and Where.PLACED in where(made) for made in makers):
        return None
    names = sources_of(Trail(receiver(move)))
    given = (name for name in names if isinstance(name, ast.Name) and may_be_parameter(name))
    return next((DeviceOf(name.id) for name in given if _is_given_tensor(name, move)), None)


def _met_by_its_like(placement: ast.AST) -> DeviceOf | None:
    """Placed tensors of one function that meet must stay together, so one's partner leads all."""
    group = reachable(_placed_beside(placement), _placed_beside)
    first = [meeting for other in (*group, placement) for meeting in journey_of(other).meetings]
    return first_device(reachable(first, _meetings_after), placement)


def _meetings_after(meeting: Meeting) -> list[Meeting]:
    """What two placed tensors give goes on to meet others, in the same function."""
    later = journey_of(meeting.operation).meetings if meeting.where == Where.PLACED else []
    return [it for it in later if enclosing_def(it.operation) is enclosing_def(meeting.operation)]


def _placed_beside(placement: ast.AST) -> list[ast.AST]:
    function = enclosing_def(placement)
    partners = (each for meeting in journey_of(placement).meetings for each in meeting.partners)
    near = (partner for partner in partners if function and is_inside(partner.node, function))
    return [it for each in near for it in placements_behind(each) if enclosing_def(it) is function]


def _partners(placement: ast.AST) -> Iterator[DeviceOf]:
    """The code ran, so what the placed tensor is computed with was on CUDA too, traced or not."""
    function = enclosing_def(placement)
    if not function or not isinstance(placement, ast.Call):
        return
    own = journey_of(placement).visited
    for trail in own:
        others = _used_with(trail) if enclosing_def(trail.node) is function else []
        others = [other for other in others if other not in own]
        for name in (each for other in others for each in sources_of(other)):
            if isinstance(name, ast.Name) and _is_given_tensor(name, placement):
                yield DeviceOf(name.id)
        for leader in (likely_leader(other.node) for other in others):
            if isinstance(leader, ast.Name) and _is_given_array(leader, placement):
                yield DeviceOf(leader.id)


def _is_given_array(name: ast.Name, at: ast.AST) -> bool:
    """It is no number, and NumPy's arrays never computed with a tensor on CUDA."""
    parameter = sole_parameter(name)
    if not parameter or value_of(name) != UNKNOWN or not is_indexed_as_array(parameter):
        return False
    is_moved = any(journey_of(read).is_moved for read in readers(parameter))
    return holds_the_same_at(name, at) and not is_moved and not _is_moved_by(name, at)


def _used_with(trail: Trail) -> list[Trail]:
    """The other operands of its operation, or the tensor that it indexes."""
    above = parent(trail.node)
    holder = parent(above) if isinstance(above, ast.Tuple | ast.List) else above
    if isinstance(holder, ast.Subscript) and holder.value is not trail.node and not trail.path:
        return [Trail(holder.value)]
    user = user_of(trail.node)
    found = shared_by(user)
    if not found or found.layer or not has_operand(user, trail):
        return []
    return [Trail(node) for node, path in found.operands if node and not path]


def _is_given_tensor(name: ast.Name, at: ast.AST) -> bool:
    """Not a number, a 0-dim tensor or one made here on the CPU: those say nothing of a device."""
    function = enclosing_def(at)
    if enclosing_def(name) is not function or not is_read(name) or not holds_the_same_at(name, at):
        return False
    kinds = only(value_of(name) - UNKNOWN, Tensor)
    if not kinds or any(kind.rank == 0 for kind in kinds) or _is_moved_by(name, at):
        return False
    if value_of(name) >= NONE and {*conditions_of(name)} - {*conditions_of(at)}:
        return False
    made = sources_of(Trail(name))
    return not any(factory_name(node) and enclosing_def(node) is function for node in made)


def _with_model(node: ast.AST) -> DeviceOf | None:
    """The latest output of one of the module's layers, or else the method's first input."""
    method = method_once_built(node) or autograd_pass_around(node)
    cls = class_of(method) if method else None
    if not method or not cls or is_split(cls):
        return None
    end = vars(node)["end_lineno"]
    earlier = [
        name for name in _tensors_in(method) if name.lineno <= end or _is_input(name, method)
    ]
    usable = (
        name for name in earlier if holds_the_same_at(name, node) and not _is_moved_by(name, node)
    )
    return next((DeviceOf(name.id) for name in usable), None)


@memo
def _tensors_in(method: Def) -> list[ast.Name]:
    reads = [node for node in own_nodes(method) if isinstance(node, ast.Name) and is_read(node)]
    tensors = sorted(filter(_surely_has_device, reads), key=position, reverse=True)
    outputs = [name for name in tensors if where(name) == Where.WEIGHTS]
    inputs = [name for name in tensors if _is_input(name, method) and not where(name) & Where.CPU]
    return [name for name in (*outputs, *inputs) if not may_be_stray(Trail(name))]


def _surely_has_device(name: ast.Name) -> bool:
    value = value_of(name)
    if is_tensor(name):
        return not value >= NONE and tensor_ranks(name) != {0}
    if last_name(parent(name)) != "shape" or some(value, Array):
        return False
    # A list or None has no shape, so a read that always runs rules them out.
    is_sure = not (value >= NONE or some(value, Items)) or not any(conditions_of(name))
    return is_sure and where(name) in (Where.WEIGHTS, Where.INPUT)


def _is_input(name: ast.Name, method: Def) -> bool:
    """Later inputs may be lengths or labels that stay on the CPU; so may one that is moved."""
    first = parameters(method)[1:2]
    if not first or list(definitions(name)) != first:
        return False
    given = [part.node for part in flow.assigned(first[0]) if not part.path]
    if any(node and is_on_cpu(node) for node in given):
        return False
    reads = readers(first[0])
    journeys = [journey_of(read) for read in reads]
    if any(journey.is_moved for journey in journeys):
        return False
    has_meetings = any(journey.meetings for journey in journeys)
    if not has_meetings and any(_is_uploaded(it) or _becomes_number(it) for it in reads):
        return False
    # Other methods are also given batches straight from a loader.
    return method.name in ("forward", "backward") or has_meetings


def _is_uploaded(read: ast.AST) -> bool:
    """As in `torch.cuda.FloatTensor(x.size()).copy_(x)`."""
    return method_name(call_given(read)) == "copy_"


def _becomes_number(read: ast.AST) -> bool:
    """As in `x.max().item()`, which works wherever the tensor is."""
    call = method_called_on(read)
    return bool(call and (method_name(call) in ("item", "tolist") or _becomes_number(call)))


def _is_moved_by(name: ast.Name, node: ast.AST) -> bool:
    """Whether the node's tensor is computed from the variable, and not just shaped like it."""
    return (
        is_inside(name, node)
        and last_name(parent(name)) not in ("size", "shape")
        and (where(name) != Where.WEIGHTS or may_be_parameter(name))
    )
