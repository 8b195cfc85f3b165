"""Follows a tensor forward, through what is computed from it, to the tensors that it meets."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from torchmigrate.analysis import calls, flow
from torchmigrate.analysis.classes import class_of_self, self_attributes
from torchmigrate.analysis.devices.naming import devices_like
from torchmigrate.analysis.devices.operations import (
    PARAMETER,
    Operation,
    cpu_type_of,
    is_move,
    operation,
)
from torchmigrate.analysis.devices.placed import (
    MAX_CALLS,
    MAX_STEPS,
    NOWHERE,
    WITH_MODEL,
    Trail,
    Where,
    is_part_of_module,
    is_tensor_operand,
    where_along,
    where_module,
)
from torchmigrate.analysis.devices.weights import (
    RECURRENT_LAYERS,
    DeviceOf,
    is_parallel,
    model_called,
    own_weight,
)
from torchmigrate.analysis.flow import Part
from torchmigrate.analysis.kinds import Made, Tensor, only, some
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.syntax import (
    call_given,
    is_read,
    method_called_on,
    method_name,
    parent,
    statement_of,
)
from torchmigrate.analysis.values import library_name, value_of

_ANY_DEVICE = ("print", "len", "isinstance", "type", "int", "float", "bool", "all", "any", "str",
               "format", "list", "tuple", "zip", "enumerate", "reversed")  # fmt: skip
_MAX_PATH = 4


@dataclass(frozen=True)
class Meeting:
    """An operation in which `operand`, the tensor or a container of it, must join `partners`."""

    operand: Trail
    operation: ast.AST
    partners: tuple[Trail, ...]
    where: Where
    layer: ast.expr | None = None
    is_state: bool = False
    entry: ast.expr | None = None
    """The argument by which the tensor entered the first of `operand.calls`."""


@dataclass
class Journey:
    meetings: list[Meeting] = field(default_factory=list)
    visited: list[Trail] = field(default_factory=list)
    is_moved: bool = False
    """The code moves it, or hands it to a module that will."""
    may_need_cpu: bool = False
    """It also meets a CPU tensor, or code that cannot be seen."""


def device_met_by(node: ast.AST) -> DeviceOf | None:
    """The device of what the node's value meets, else of the module's own weights."""
    found = (device_at(meeting, node) for meeting in journey_of(node).meetings)
    return next(filter(None, found), None) or own_weight(node)


def device_at(meeting: Meeting, at: ast.AST) -> DeviceOf | None:
    """The device on which a meeting takes place, as it can be written at a node."""
    entered = meeting.operand.calls
    layers = [meeting.layer] if meeting.layer else []
    if meeting.where & Where.WEIGHTS:
        layers += [call.func for call in entered[:1]]
    return next(devices_like(meeting.partners, layers, at), None)


@memo
def journey_of(start: ast.AST) -> Journey:
    return _Walk(start).journey


class _Walk:
    def __init__(self, start: ast.AST) -> None:
        self.journey = Journey(visited=[Trail(start)])
        self._entries: dict[ast.Call, ast.expr] = {}
        pending, seen = self.journey.visited, {Trail(start)}
        for trail in pending:
            if len(seen) > MAX_STEPS:
                self.journey.may_need_cpu = True
                break
            for later in self._step(trail):
                if later not in seen and len(later.path) <= _MAX_PATH:
                    seen.add(later)
                    pending.append(later)

    def _step(self, trail: Trail) -> Sequence[Trail]:
        node, path, entered = trail
        above = parent(node)
        user = method_called_on(node) or call_given(node) or above
        if isinstance(above, ast.Tuple | ast.List) and (joining := call_given(above)):
            user = joining if _has_operand(joining, trail) else user
        if _is_placed_by(user, node):
            self.journey.is_moved |= not path or is_move(user)
            return ()
        if isinstance(user, ast.Call) and _takes_as_state(user, node):
            self._meet(trail, user, Operation([Part(user.args[0])], layer=user.func), True)
            return ()
        if (found := operation(user)) and _has_operand(user, trail):
            return self._compute(trail, user, found)
        if isinstance(above, ast.Subscript) and not path:
            return self._index(trail, above)
        if isinstance(user, ast.Call) and not calls.sites(user):
            self.journey.may_need_cpu |= not _takes_any_device(user, node)
        if isinstance(above, ast.Dict) or (isinstance(above, ast.AugAssign) and path):
            self.journey.may_need_cpu = True
            return ()
        return list(self._handed_on(Trail(node, path or _unpacked(node), entered)))

    def _compute(self, trail: Trail, user: ast.AST, found: Operation) -> Sequence[Trail]:
        if method_name(user) == "cpu" or cpu_type_of(user):
            return ()
        if self._meet(trail, user, found, is_state=False):
            return ()
        if any(kind.rank == 0 for kind in only(value_of(user), Tensor)):
            return ()  # A 0-dim tensor mixes with any device.
        if isinstance(user, ast.AugAssign):
            return [Trail(read, (), trail.calls) for read in _reads_after(user)]
        return [Trail(user, (), trail.calls)]

    def _meet(self, trail: Trail, user: ast.AST, found: Operation, is_state: bool) -> bool:
        operands = [part for part in found.operands if part.node is not trail.node]
        if trail.path and not is_state and not operands:
            operands = self._other_elements(trail.node)
        others = [Trail(node, path, trail.calls) for node, path in operands if node]
        partners = [
            each for each in others if not found.takes_numbers or is_tensor_operand(each.node)
        ]
        places = [where_along(partner) for partner in partners]
        place = where_module(found.layer) if found.layer else NOWHERE
        for each in places:
            place |= each
        if place & (WITH_MODEL | Where.ARGUMENT) and self._runs_placed(trail, place):
            entry = self._entries.get(trail.calls[0]) if trail.calls else None
            self.journey.meetings.append(
                Meeting(trail, user, tuple(partners), place, found.layer, is_state, entry)
            )
            return True
        self.journey.may_need_cpu |= bool(place) and not trail.path
        return bool(found.layer)

    def _other_elements(self, joined: ast.AST) -> list[Part]:
        """What else is put into a list that is joined with `cat` or `stack`."""
        lists = [node for node, path in flow.producers(joined) if type(node) is ast.List]
        held = [element for each in lists for element in (*each.elts, *flow.added_later(each))]
        own = {trail.node for trail in self.journey.visited}
        return [Part(element) for element in held if element not in own]

    @staticmethod
    def _runs_placed(trail: Trail, place: Where) -> bool:
        """False if it entered a model that stays on the CPU, or one that moves its own inputs."""
        models = [model_called(call) for call in trail.calls[:1]]
        return not any(
            is_parallel(model) or (where_module(model) == Where.CPU and Where.PLACED not in place)
            for model in models
            if model
        )

    def _index(self, trail: Trail, subscript: ast.Subscript) -> Sequence[Trail]:
        if subscript.value is not trail.node:
            indexed = where_along(Trail(subscript.value, (), trail.calls))
            self.journey.may_need_cpu |= not indexed & WITH_MODEL
            return ()
        index = subscript.slice
        parts = index.elts if isinstance(index, ast.Tuple) else [index]
        tensors = Operation([Part(part) for part in parts if _is_index_tensor(part)])
        if is_read(subscript):
            return self._compute(trail, subscript, tensors)
        self._meet(trail, subscript, tensors, is_state=False)
        update = parent(subscript)
        if isinstance(update, ast.AugAssign):
            self._meet(trail, update, Operation([Part(update.value)], True), is_state=False)
        return ()

    def _handed_on(self, trail: Trail) -> Iterator[Trail]:
        node, path, entered = trail
        above = parent(node)
        call = call_given(above if isinstance(above, ast.Starred) else node)
        if call and isinstance(node, ast.expr) and calls.sites(call) and call not in entered:
            self._entries[call] = node
            entered = (*entered, call)[-MAX_CALLS:]
        for target in getattr(above, "targets", ()):
            yield from (Trail(updated, path) for updated in _updates_of(target))
        for later, way in flow.destinations(Part(node, path)):
            assert later is not None
            if isinstance(above, ast.Return | ast.Lambda) and entered:
                if later is entered[-1]:
                    yield Trail(later, way, entered[:-1])
            elif isinstance(later, ast.Attribute):
                self.journey.is_moved |= ast.Call in map(type, flow.bindings_of(later))
                yield Trail(later, way)
            else:
                yield Trail(later, way, entered)


def _has_operand(user: ast.AST, trail: Trail) -> bool:
    found = operation(user)
    return found is not None and any(
        node is trail.node and bool(path) == bool(trail.path) for node, path in found.operands
    )


def _is_placed_by(user: ast.AST, node: ast.AST) -> bool:
    if not isinstance(user, ast.Call):
        return False
    if method_called_on(node):
        return is_move(user)
    if method_name(user) in ("register_buffer", "register_parameter"):
        return True
    holder = statement_of(user)
    is_local = isinstance(holder, ast.Assign) and type(holder.targets[0]) is ast.Name
    is_used_at_once = is_local and getattr(parent(holder), "name", "") == "forward"
    return library_name(user.func) == PARAMETER and not is_used_at_once


def _takes_as_state(call: ast.Call, node: ast.AST) -> bool:
    """Whether the node is the state given to a recurrent layer."""
    given = [*call.args[1:2], *(each.value for each in call.keywords if each.arg == "hx")]
    if node not in given or not call.args:
        return False
    if made := some(value_of(call.func), Made):
        return any(kind.name in RECURRENT_LAYERS for kind in made)
    if calls.sites(call):
        return False
    # A layer chosen at run time, as by `getattr(nn, kind)`, shows by giving back a pair.
    targets = getattr(parent(call), "targets", ())
    is_pair = any(isinstance(each, ast.Tuple) and len(each.elts) == 2 for each in targets)
    return is_pair and len(call.args) == 2 and is_part_of_module(call.func) and not operation(call)


def _is_index_tensor(index: ast.expr) -> bool:
    """An element of a tensor selects like an int, from any device."""
    ranks = [kind.rank for kind in only(value_of(index), Tensor)]
    if not ranks or 0 in ranks:
        return False
    return None not in ranks or not any(path for _, path in flow.producers(index))


def _takes_any_device(call: ast.Call, node: ast.AST) -> bool:
    if method_called_on(node):
        return method_name(call) != "numpy"
    name = library_name(call.func) or ""
    if name.startswith("torch.") or operation(call):
        return not name.startswith(("torch.nn.", "torch.utils.", "torch.save"))
    return name.removeprefix("builtins.") in _ANY_DEVICE or method_name(call) == "append"


def _unpacked(node: ast.AST) -> flow.Path:
    """The rows of a tensor and the results of `chunk` are where it is."""
    above = parent(node)
    is_split = isinstance(above, ast.Assign) and isinstance(above.targets[0], ast.Tuple)
    return (None,) if is_split or getattr(above, "iter", None) is node else ()


def _updates_of(store: ast.AST) -> list[ast.Attribute]:
    """Each `self.name += ...` in the class of a store to `self.name`."""
    if not isinstance(store, ast.Attribute) or not (cls := class_of_self(store.value)):
        return []
    mentions = self_attributes(cls)[store.attr]
    return [node for node in mentions if not is_read(node) and type(parent(node)) is ast.AugAssign]


def _reads_after(update: ast.AugAssign) -> Sequence[ast.AST]:
    target = update.target
    return flow.reads_of(target) if isinstance(target, ast.Name | ast.Attribute) else ()
