"""Operations that compute: their operands are checked, and their results placed with them."""

from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils import _device

from torchmigrate.verify.machines import MachineKind
from torchmigrate.verify.simulation.machine import Machine
from torchmigrate.verify.simulation.mixing import common_placement
from torchmigrate.verify.simulation.placement import (
    CPU,
    Placement,
    describe,
    device_of,
    memory_of,
    place_new,
    placed_here,
    placed_or_copied,
    placement_of,
    real_device,
    set_label,
    tensors_in,
)

_HALF_PRECISION = (torch.float16, torch.bfloat16)
_CONVERTERS = ("tensor", "as_tensor", "asarray")


class Call(NamedTuple):
    """One intercepted call to torch."""

    machine: Machine
    name: str
    func: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def run(self) -> Any:
        return self.func(*self.args, **self.kwargs)

    def argument(self, position: int, keyword: str) -> Any:
        return self.args[position] if position < len(self.args) else self.kwargs.get(keyword)


Handler = Callable[[Call], Any]

STEP_INSIDE = object()
"""A handler's answer for a function written in Python whose own calls should be intercepted."""


def compute(call: Call) -> Any:
    machine, name, func, args, kwargs = call
    if kwargs and (kwargs.get("device") is not None or kwargs.get("pin_memory")):
        return create(call)
    operands = tensors_in((*args, *kwargs.values()) if kwargs else args)
    if not operands:
        return _run_at(call, None)
    placement = placement_of(operands[0])
    for operand in operands[1:]:
        if (other := placement_of(operand)) is not placement and other.device != placement.device:
            if isinstance(func, FunctionType):
                return STEP_INSIDE
            return _run_at(call, common_placement(machine, name, args, kwargs))
    return _run_at(call, placement)


def _run_at(call: Call, placement: Placement | None) -> Any:
    """Without a placement the results are new, and go to the default device."""
    if call.kwargs and call.kwargs.get("generator") is not None:
        _check_generator(call, placement.device if placement else default_device(call.machine))
    result = call.run()
    for tensor in (result,) if isinstance(result, Tensor) else tensors_in([result]):
        placement = placement or placed_here(default_device(call.machine))
        place_new(tensor, placement)
        call.machine.check_dtype(call.name, tensor, placement.device)
    return result


def _check_generator(call: Call, device: torch.device) -> None:
    found = call.kwargs["generator"].device.type
    if found != device.type:
        raise call.machine.error(call.name, f"a {found} generator cannot fill a tensor on {device}")


def default_device(machine: Machine) -> torch.device:
    chosen = _device.CURRENT_DEVICE or ("cuda" if machine.cuda_is_default else None)
    return machine.resolve("the default device", chosen) if chosen else CPU


def create(call: Call) -> Any:
    """A factory, or any other function that is told on which device to put its result."""
    machine, name, _, args, kwargs = call
    is_sparse = name == "sparse_coo_tensor" and len(args) > 1
    source = args[1] if is_sparse else next(iter(args or kwargs.values()), None)
    takes_data = name in _CONVERTERS or name.startswith("sparse")
    if kwargs.get("device") is not None:
        placement = placed_here(machine.resolve(name, kwargs["device"]))
    elif isinstance(source, Tensor) and takes_data and not _device.CURRENT_DEVICE:
        placement = placement_of(source)
    else:
        placement = placed_here(default_device(machine))
    if kwargs.get("out") is not None:
        placement = placement_of(kwargs["out"])
    if kwargs.pop("pin_memory", False):
        machine.resolve("pin_memory", 0)
    if kwargs.get("generator") is not None:
        _check_generator(call, placement.device)
    if kwargs.get("device") is not None or _device.CURRENT_DEVICE:
        kwargs["device"] = real_device(placement.device)
    result = call.run()
    if not isinstance(result, Tensor):
        return result
    if name in _CONVERTERS[1:] and not isinstance(source, Tensor) and placement.device != CPU:
        # On the CPU alone, the result shares a NumPy array's memory.
        result = result.detach().clone().requires_grad_(result.requires_grad)
    result = placed_or_copied(result, placement)
    machine.check_dtype(name, result, placement.device)
    return result


def create_beside_first(call: Call) -> Any:
    """`x.new_zeros(...)` and `zeros_like(x)`: a new tensor, made at this line, on x's device."""
    if call.name == "new" and isinstance(call.argument(1, "other"), Tensor):
        return compute(call)
    if call.kwargs.get("device") is None:
        return _run_at(call, placed_here(device_of(call.argument(0, "input"))))
    return create(call)


def compute_layer(call: Call) -> Any:
    """Autocast leaves float32 as it is, but must still reconcile it with half precision."""
    kind = call.machine.kind
    if torch.is_autocast_enabled(kind) and any(
        tensor.dtype in _HALF_PRECISION for tensor in tensors_in(call.args)
    ):
        with torch.autocast("cpu", torch.get_autocast_dtype(kind)):
            result = compute(call)
    else:
        result = compute(call)
    output = result[0] if isinstance(result, tuple) else result
    if isinstance(output, Tensor):
        call.machine.layer_devices.add(device_of(output))
    return result


def compute_packing(call: Call) -> Any:
    lengths = call.args[1]
    data, sizes = compute(_without_lengths(call))
    set_label(memory_of(sizes), placement_of(lengths))
    return data, sizes


def compute_recurrent(call: Call) -> Any:
    """For a packed sequence, the second argument is not the state but the batch sizes."""
    second = call.args[1]
    is_packed = isinstance(second, Tensor) and second.dtype == torch.int64
    return compute_layer(_without_lengths(call) if is_packed else call)


def _without_lengths(call: Call) -> Call:
    """The call with its second argument, which must be on the CPU, out of the operands."""
    data, lengths, *rest = call.args
    call.machine.needs_cpu(call.name.lstrip("_"), lengths)
    return call._replace(func=partial(_with_second, call.func, lengths), args=(data, *rest))


def _with_second(func: Callable[..., Any], second: Any, first: Any, *rest: Any) -> Any:
    return func(first, second, *rest)


def compute_each(call: Call) -> Any:
    """`_foreach_` and fused kernels: the n-th tensors of the lists form one operation."""
    lists = [value for value in call.args if isinstance(value, list | tuple) and value]
    name = call.name.removeprefix("_foreach_")
    placements = []
    for row in zip(*lists, strict=False):
        first, *others = tensors_in(row)
        placement = placement_of(first)
        if any(device_of(other) != placement.device for other in others):
            placement = common_placement(call.machine, name, row, {})
        placements.append(placement)
    result = call.run()
    for tensor, placement in zip(tensors_in([result]), placements, strict=False):
        place_new(tensor, placement)
    return result


def compute_probability_loss(call: Call) -> Any:
    if call.machine.kind is MachineKind.CUDA and torch.is_autocast_enabled("cuda"):
        probabilities = call.argument(0, "input")
        if device_of(probabilities) != CPU:
            problem = "CUDA autocast refuses this loss; use the one that takes logits"
            raise call.machine.error(call.name, problem, [describe(probabilities, stray=False)])
    return compute(call)
