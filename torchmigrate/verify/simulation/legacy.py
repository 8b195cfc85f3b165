"""Tensor types such as `torch.cuda.FloatTensor`, and other constructors that skip the mode."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import torch
from torch import Tensor

from torchmigrate.verify.faults import ConversionError
from torchmigrate.verify.simulation.machine import Machine, Replacement
from torchmigrate.verify.simulation.placement import (
    CPU,
    describe,
    device_of,
    label_of,
    memory_of,
    place_new,
    placed_here,
    placed_or_copied,
    set_label,
)

_ELEMENTS = ("Float", "Double", "Half", "BFloat16", "Long", "Int", "Short", "Char", "Byte", "Bool")


def type_name(tensor: Tensor) -> str:
    """What `tensor.type()` gives."""
    with torch._C.DisableTorchFunction():
        name = tensor.type()
    device = device_of(tensor)
    return name.replace("torch.", f"torch.{device.type}.") if device.index is not None else name


def parse_tensor_type(machine: Machine, tensor_type: Any) -> tuple[str, Any]:
    """The device type that a tensor type or its name stands for, and its equal on the CPU."""
    if tensor_type is Tensor or tensor_type == "torch.Tensor":
        return "cuda" if machine.cuda_is_default else "cpu", tensor_type
    name = tensor_type
    if not isinstance(name, str):
        name = f"{tensor_type.__module__}.{tensor_type.__name__}"
    if name.startswith("torch.mps."):
        raise machine.error("type", f"torch gives the name {name!r} but does not accept it")
    return "cuda" if ".cuda." in name else "cpu", name.replace(".cuda.", ".")


class _TensorType(type):
    """Stands in for `torch.FloatTensor` or `torch.cuda.FloatTensor`."""

    machine: Machine
    on_cpu: Any
    is_cuda: bool

    def __call__(cls, *args: Any, device: Any = None, **kwargs: Any) -> Any:
        if not cls.machine.installed and not cls.is_cuda:
            return cls.on_cpu(*args, device=device, **kwargs)
        name, device_type = f"{cls.__module__}.{cls.__name__}", "cuda" if cls.is_cuda else "cpu"
        target = cls.machine.resolve(name, device_type if device is None else device)
        if target.type != device_type:
            raise cls.machine.error(name, f"this type cannot be made on {target}")
        if (
            len(args) == 1
            and isinstance(args[0], Tensor)
            and device_of(args[0]).type != device_type
        ):
            problem = f"takes only a tensor that is on {device_type} already"
            raise cls.machine.error(name, problem, [describe(args[0], stray=True)], ConversionError)
        return _made_on(cls.on_cpu(*args, **kwargs), target)

    def __instancecheck__(cls, value: Any) -> bool:
        device_type = "cuda" if cls.is_cuda else "cpu"
        return isinstance(value, cls.on_cpu) and device_of(value).type == device_type


def _made_on(tensor: Tensor, device: torch.device) -> Tensor:
    if label_of(memory_of(tensor)) is not None:
        return tensor
    place_new(tensor, placed_here(CPU))
    # Only on the CPU does the result share a NumPy array's memory.
    return placed_or_copied(tensor, placed_here(device))


def _tensor_types(machine: Machine) -> Iterator[Replacement]:
    homes = ((torch, torch), (torch.cuda, torch), (torch.cuda.sparse, torch.sparse))
    for (module, cpu_module), element in product(homes, _ELEMENTS):
        name = f"{element}Tensor"
        if on_cpu := getattr(cpu_module, name, None):
            members = {key: getattr(on_cpu, key) for key in ("dtype", "layout", "is_sparse")}
            members |= {"machine": machine, "on_cpu": on_cpu, "is_cuda": module is not cpu_module}
            yield module, name, _TensorType(name, (), members | {"__module__": module.__name__})


def replacements(machine: Machine) -> Iterator[Replacement]:
    real_from_numpy = torch.from_numpy

    def from_numpy(array: Any) -> Tensor:
        return _made_on(real_from_numpy(array), CPU)

    def set_default_tensor_type(tensor_type: Any) -> None:
        device_type, on_cpu = parse_tensor_type(machine, tensor_type)
        if not machine.has(device_type):
            machine.resolve("set_default_tensor_type", device_type)
        with torch._C.DisableTorchFunction():
            torch.set_default_dtype(torch.empty(0).type(on_cpu).dtype)
        machine.cuda_is_default = device_type == "cuda"

    def initialise(tensor: Tensor, *args: Any, **kwargs: Any) -> None:
        if type(tensor) is Tensor and label_of(memory := memory_of(tensor)) is None:
            device_type, _ = parse_tensor_type(machine, Tensor)
            set_label(memory, placed_here(machine.resolve("torch.Tensor", device_type)))

    yield from _tensor_types(machine)
    yield torch, "from_numpy", from_numpy
    yield torch, "set_default_tensor_type", set_default_tensor_type
    yield Tensor, "__init__", initialise
