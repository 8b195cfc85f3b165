"""Follows a tensor forward, through what is computed from it, to the tensors that it meets."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from torchmigrate.analysis import calls, flow
from torchmigrate.analysis.devices import uses
from torchmigrate.analysis.devices.building import is_skipped_by_to, method_once_built
from torchmigrate.analysis.devices.history import may_be_fetched
from torchmigrate.analysis.devices.layers import layer_called
from torchmigrate.analysis.devices.models import (
    is_not_yet_moved,
    is_parallel,
    model_called,
    moves_of,
    where_module,
)
from torchmigrate.analysis.devices.moves import cpu_type_of, is_move, may_make_cpu_tensor
from torchmigrate.analysis.devices.naming import devices_like
from torchmigrate.analysis.devices.operands import is_tensor_operand
from torchmigrate.analysis.devices.placed import MAX_CALLS, MAX_STEPS, Trail, where_along
from torchmigrate.analysis.devices.places import NOWHERE, WITH_MODEL, Where
from torchmigrate.analysis.devices.sharing import Shared, shared_by
from torchmigrate.analysis.devices.weights import DeviceOf, is_split, own_weight
from torchmigrate.analysis.kinds import Instance, Tensor, only, some
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.parts import Part, can_match, key_of
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    is_read,
    method_called_on,
    method_name,
    parent,
    same_code,
    targets_of,
)
from torchmigrate.analysis.tensors.memory import is_in_place, is_stored_into
from torchmigrate.analysis.tensors.usage import reads_after_update
from torchmigrate.analysis.values import possible_ranks, value_of


class Meeting(NamedTuple):
    """An operation in which `operand`, the tensor or a container of it, must join `partners`."""

    operand: Trail
    operation: ast.AST
    partners: tuple[Trail, ...]
    where: Where
    layer: ast.expr | None = None
    is_state: bool = False
    entry: ast.expr | None = None
    """The argument by which the tensor entered the first of `operand.calls`."""

    @property
    def may_be_on_cpu(self) -> bool:
        """Then only the partner itself can say where it is, and no weight or earlier tensor."""
        return not self.layer and any(map(may_be_fetched, self.partners))


@dataclass
class Journey:
    meetings: list[Meeting] = field(default_factory=list)
    visited: list[Trail] = field(default_factory=list)
    is_moved: bool = False
    """The code moves it, or hands it to a module that will."""
    is_only_registered: bool = True
    """Nothing moves it but a module, so what is computed from it and not registered stays."""
    may_need_cpu: bool = False
    """It also meets a CPU tensor, or code that cannot be seen."""
    needs_cpu: bool = False
    """NumPy reads it, or outside any model it meets a tensor that is surely on the CPU."""


def device_met_by(node: ast.AST) -> DeviceOf | None:
    """The device of what the node's value meets, else of the module's own weights."""
    return first_device(journey_of(node).meetings, node) or own_weight(node)


def first_device(meetings: Iterable[Meeting], at: ast.AST) -> DeviceOf | None:
    return next(filter(None, (device_at(meeting, at) for meeting in meetings)), None)


def device_at(meeting: Meeting, at: ast.AST) -> DeviceOf | None:
    """The device on which a meeting takes place, as it can be written at a node."""
    if meeting.may_be_on_cpu:
        return None
    entered = meeting.operand.calls
    layers = [meeting.layer] if meeting.layer else []
    if meeting.where & Where.WEIGHTS:
        layers += [call.func for call in entered[:1]]
    return next(devices_like(meeting.partners, layers, at), None)


def _has_cpu_layers(model: ast.expr) -> bool:
    """As one has that nothing has moved yet, or that places only some of its layers."""
    if is_not_yet_moved(model, model):
        return True
    is_partly_placed = any(is_split(own.node) for own in some(value_of(model), Instance))
    return where_module(model) == Where.CPU or (is_partly_placed and not moves_of(model))


def _has_no_dimension(node: ast.AST) -> bool:
    return any(kind.rank == 0 for kind in only(value_of(node), Tensor))


def _joins_any_device(number: Trail, found: Shared) -> bool:
    """A 0-dim CPU tensor does in arithmetic, unless it is the one that is updated."""
    is_updated = is_stored_into(number.node) or is_in_place(method_called_on(number.node))
    return found.takes_numbers and not is_updated and not any(possible_ranks(number.node))


def _step_inside(part: Part) -> Sequence[Part]:
    return (flow.step_back(part) or ()) if part.node and part.path else ()


@memo
def journey_of(start: ast.AST) -> Journey:
    return _Walk(start).journey


class _Walk:
    def __init__(self, start: ast.AST) -> None:
        self.journey = Journey(visited=[Trail(start)])
        self._start = start
        self._entries: dict[ast.Call, ast.expr] = {}
        self._numbers: list[Trail] = []
        self._starts_as_number = (
            _has_no_dimension(start) and isinstance(start, ast.Call) and may_make_cpu_tensor(start)
        )
        self._follow(self.journey.visited)
        # A 0-dim tensor mixes with any device, but once on a device, not with one on the CPU.
        found, self.journey = self.journey, Journey(visited=[*self._numbers])
        self._follow(self.journey.visited)
        found.may_need_cpu |= self.journey.needs_cpu
        self.journey = found

    def _follow(self, pending: list[Trail]) -> None:
        seen = set(pending)
        for trail in pending:
            if len(seen) > MAX_STEPS:
                self.journey.may_need_cpu = True
                break
            for later in self._step(trail):
                if later not in seen and len(later.path) <= flow.MAX_PATH:
                    seen.add(later)
                    pending.append(later)

    def _step(self, trail: Trail) -> Iterable[Trail]:
        node, path, entered = trail
        above = parent(node)
        user = uses.operation_on(trail)
        if isinstance(above, ast.Starred) and not path:
            return [Trail(node, (None,), entered)]  # Its rows, or the results of a factorisation.
        if uses.is_placed_by(user, node):
            is_other = user is not self._start and not is_skipped_by_to(user)
            self.journey.is_moved |= (not path or is_move(user)) and is_other
            self.journey.is_only_registered &= not is_move(user)
            return ()
        if isinstance(user, ast.Call) and uses.takes_as_state(user, node):
            sequence = Part(argument(user, 0, "input"))
            self._meet(trail, user, Shared([sequence], layer=layer_called(user)), is_state=True)
            return ()
        if (found := shared_by(user)) and uses.has_operand(user, trail):
            return self._compute(trail, user, found)
        if isinstance(above, ast.Subscript) and not path:
            return self._index(trail, above)
        if isinstance(above, ast.Subscript) and isinstance(parent(above), ast.AugAssign):
            is_target = above.value is node and not is_read(above)
            is_updated = is_target and can_match(path[0], key_of(above.slice))
            return [Trail(above, path[1:], entered)] if is_updated else self._handed_on(trail)
        if not path and (operations := uses.joins_later(user)):
            for joined, found in operations:
                self._meet(trail, joined, found, is_state=False)
            return ()
        if isinstance(user, ast.Call) and not calls.sites(user):
            self.journey.may_need_cpu |= not uses.takes_any_device(user, node)
            self.journey.needs_cpu |= uses.is_numpys(user)
        if isinstance(above, ast.AugAssign) and path:
            return [Trail(read, (None, *path[1:]), entered) for read in reads_after_update(above)]
        if path and isinstance(user, ast.Call) and uses.wraps_each(user):
            return [Trail(user, path, entered)]
        return self._handed_on(Trail(node, path or uses.unpacked(node), entered))

    def _compute(self, trail: Trail, user: ast.AST, found: Shared) -> Sequence[Trail]:
        if method_name(user) == "cpu" or cpu_type_of(user):
            return ()
        if self._starts_as_number and _joins_any_device(trail, found):
            self._numbers.append(Trail(user, (), trail.calls))
            return ()
        if self._meet(trail, user, found, is_state=False):
            return ()
        if _has_no_dimension(user) and not self._starts_as_number:
            self._numbers.append(Trail(user, (), trail.calls))
            return ()
        if isinstance(user, ast.AugAssign):
            return [Trail(read, (), trail.calls) for read in reads_after_update(user)]
        return [Trail(user, (), trail.calls)]

    def _meet(self, trail: Trail, user: ast.AST, found: Shared, is_state: bool) -> bool:
        operands = [part for part in found.operands if not uses.is_beside(part.node, trail.node)]
        if trail.path and not is_state and not operands:
            operands = self._other_elements(trail.node)
        others = [Trail(node, path, trail.calls) for node, path in operands if node]
        partners = [
            each for each in others if not found.takes_numbers or is_tensor_operand(each.node)
        ]
        if not (found.layer or trail.path) and all(same_code(it.node, trail.node) for it in others):
            return False
        places = [where_along(partner) for partner in partners]
        place = where_module(found.layer) if found.layer else NOWHERE
        for each in places:
            place |= each
        if place & (WITH_MODEL | Where.ARGUMENT) and self._runs_placed(trail, place):
            entry = self._entries.get(trail.calls[0]) if trail.calls else None
            meeting = Meeting(trail, user, tuple(partners), place, found.layer, is_state, entry)
            self.journey.meetings.append(meeting)
            self.journey.may_need_cpu |= meeting.may_be_on_cpu
            return True
        self.journey.may_need_cpu |= bool(place) and not trail.path
        self.journey.needs_cpu |= place == Where.CPU and not (trail.path or trail.calls)
        return bool(found.layer)

    def _other_elements(self, joined: ast.AST) -> list[Part]:
        """What else is put into a list that is joined with `cat` or `stack`."""
        inside = flow.trace([Part(joined, (None,))], _step_inside)
        held = [part for part in inside if not part.path]
        own = {trail.node for trail in self.journey.visited}
        return [part for part in held if part.node not in own]

    @staticmethod
    def _runs_placed(trail: Trail, place: Where) -> bool:
        """False if it entered a model that stays on the CPU, or one that moves its own inputs."""
        models = [model_called(call) for call in trail.calls[:1]]
        return not any(
            is_parallel(model) or (_has_cpu_layers(model) and Where.PLACED not in place)
            for model in models
            if model
        )

    def _index(self, trail: Trail, subscript: ast.Subscript) -> Sequence[Trail]:
        if subscript.value is not trail.node:
            indexed = where_along(Trail(subscript.value, (), trail.calls))
            self.journey.may_need_cpu |= not indexed & WITH_MODEL
            return ()
        tensors = Shared(uses.index_tensors(subscript))
        if is_read(subscript):
            return self._compute(trail, subscript, tensors)
        self._meet(trail, subscript, tensors, is_state=False)
        update = parent(subscript)
        if isinstance(update, ast.AugAssign) or (
            isinstance(update, ast.Assign)
            and (tensors.operands or uses.is_picked_by_list(subscript))
        ):
            self._meet(trail, update, Shared([Part(update.value)], True), is_state=False)
        return ()

    def _handed_on(self, trail: Trail) -> Iterator[Trail]:
        node, path, entered = trail
        above = parent(node)
        call = call_given(above if isinstance(above, ast.Starred) else node)
        if call and isinstance(node, ast.expr) and calls.sites(call) and call not in entered:
            self._entries[call] = node
            entered = (*entered, call)[-MAX_CALLS:]
        for target in targets_of(above):
            yield from (Trail(updated, path) for updated in uses.updates_of(target))
        for later, way in flow.destinations(Part(node, path)):
            assert later is not None
            if isinstance(above, ast.Return | ast.Lambda) and entered and type(later) is ast.Call:
                if later is entered[-1]:
                    yield Trail(later, way, entered[:-1])
            elif isinstance(later, ast.Attribute):
                # A tensor that replaces a buffer after the module has moved stays where it is.
                is_buffer = ast.Call in map(type, flow.bindings_of(later))
                self.journey.is_moved |= is_buffer and not method_once_built(self._start)
                self.journey.is_only_registered &= not is_buffer
                yield Trail(later, way)
            else:
                yield Trail(later, way, entered)
