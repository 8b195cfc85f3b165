"""Operations that move a tensor to another device, or out of torch."""

from typing import Any

import torch
from torch import Tensor

from torchmigrate.verify.faults import ConversionError
from torchmigrate.verify.simulation.computing import Call, Handler
from torchmigrate.verify.simulation.legacy import parse_tensor_type, type_name
from torchmigrate.verify.simulation.placement import (
    CPU,
    device_of,
    memory_of,
    place_new,
    placed_here,
    placed_or_copied,
    placement_of,
    real_device,
)
from torchmigrate.verify.simulation.sites import running_site


def _arrive(call: Call, result: Tensor, device: torch.device) -> Tensor:
    """Put what was converted from the call's own tensor on `device`."""
    source = placement_of(call.args[0])
    if result is call.args[0]:
        call.machine.check_dtype(call.name, result, device)
    result = placed_or_copied(result, source if source.device == device else placed_here(device))
    call.machine.check_dtype(call.name, result, device)
    return result


def _names_device(value: Any) -> bool:
    return isinstance(value, str | torch.device) or (
        hasattr(value, "__index__") and not isinstance(value, bool | Tensor)
    )


def _to(call: Call) -> Tensor:
    tensor, *rest = call.args
    target = call.argument(1, "device")
    if not _names_device(target):
        model = call.kwargs.get("tensor", target)
        return _arrive(call, call.run(), device_of(model if isinstance(model, Tensor) else tensor))
    device = call.machine.resolve("to", target)
    if rest:
        rest[0] = real_device(device)
    else:
        call.kwargs["device"] = real_device(device)
    return _arrive(call, call.func(tensor, *rest, **call.kwargs), device)


def _cuda(call: Call) -> Tensor:
    device = call.machine.select("cuda", "cuda", call.argument(1, "device"))
    layout = call.kwargs.get("memory_format", torch.preserve_format)
    return _arrive(call, Tensor.to(call.args[0], memory_format=layout), device)


def _of_device_type(call: Call, device_type: str) -> torch.device:
    """A change of type keeps the index of a tensor that is on such a device already."""
    device = device_of(call.args[0])
    return device if device.type == device_type else call.machine.resolve(call.name, device_type)


def _type(call: Call) -> Any:
    tensor, target = call.args[0], call.argument(1, "dtype")
    if target is None:
        return type_name(tensor)
    if isinstance(target, torch.dtype):
        return _arrive(call, call.run(), device_of(tensor))
    device_type, cpu_name = parse_tensor_type(call.machine, target)
    device = _of_device_type(call, device_type)
    return _arrive(call, call.func(tensor, cpu_name), device)


def _parse_to(call: Call) -> Any:
    """How `Module.to` reads its arguments."""
    target = call.argument(0, "device")
    if isinstance(target, Tensor):
        return device_of(target), *call.run()[1:]
    if not _names_device(target):
        return call.run()
    call.kwargs.pop("device", None)
    return call.func(call.machine.parse("to", target), *call.args[1:], **call.kwargs)


def _device(call: Call) -> torch.device:
    device = call.machine.parse("torch.device", *call.args, **call.kwargs)
    if not call.machine.has(device.type):
        call.machine.named_at[str(device)] = running_site()
    return device


def _numpy(call: Call) -> Any:
    if call.kwargs.get("force") and device_of(call.args[0]) != CPU:
        return call.run().copy()
    call.machine.needs_cpu("numpy", call.args[0], ConversionError)
    return call.run()


def _pin_memory(call: Call) -> Tensor:
    tensor = call.args[0]
    call.machine.resolve("pin_memory", 0)
    call.machine.needs_cpu("pin_memory", tensor)
    pinned: Tensor = tensor.clone()
    place_new(pinned, placement_of(tensor))
    memory_of(pinned).simulated_pin = True
    return pinned


def _get_device(call: Call) -> int:
    index = device_of(call.argument(0, "input")).index
    return -1 if index is None else index


HANDLERS: dict[str, Handler] = {
    "to": _to,
    "cuda": _cuda,
    "cpu": lambda call: _arrive(call, call.run(), CPU),
    "type": _type,
    "type_as": lambda call: _arrive(call, call.run(), device_of(call.argument(1, "other"))),
    "_parse_to": _parse_to,
    "device": _device,
    "numpy": _numpy,
    "__array__": _numpy,
    "pin_memory": _pin_memory,
    "is_pinned": lambda call: hasattr(memory_of(call.args[0]), "simulated_pin"),
    "get_device": _get_device,
    "get device": lambda call: device_of(call.args[0]),
    "get is_cpu": lambda call: device_of(call.args[0]).type == "cpu",
    "get is_cuda": lambda call: device_of(call.args[0]).type == "cuda",
    "get is_mps": lambda call: device_of(call.args[0]).type == "mps",
}
