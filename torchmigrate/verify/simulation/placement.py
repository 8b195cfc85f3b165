"""Where a tensor is said to be.

The label sits on the storage, so views, `.data`, parameters and saved tensors share it just as
they share a real device.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import torch
from torch import Tensor

from torchmigrate.verify.faults import Operand, Site
from torchmigrate.verify.simulation.sites import running_site

CPU = torch.device("cpu")
META = torch.device("meta")
_LABEL = "_simulated_placement"


class Placement(NamedTuple):
    device: torch.device
    origin: Site | None


def placed_here(device: torch.device) -> Placement:
    return Placement(device, running_site())


def memory_of(tensor: Tensor) -> Any:
    """The object that carries the tensor's label."""
    try:
        return tensor.untyped_storage()
    except (RuntimeError, ValueError):
        with torch._C.DisableTorchFunction():
            if torch._C._functorch.is_functorch_wrapped_tensor(tensor):
                return memory_of(torch._C._functorch.get_unwrapped(tensor))
            if tensor.is_sparse:
                return tensor._values().untyped_storage()
            # A lazy module's weight has a storage, and only refuses to show it.
            return tensor.untyped_storage() if torch.nn.parameter.is_lazy(tensor) else tensor


def label_of(memory: Any) -> Placement | None:
    return getattr(memory, _LABEL, None)


def set_label(memory: Any, placement: Placement) -> None:
    setattr(memory, _LABEL, placement)


def placement_of(tensor: Tensor) -> Placement:
    """A tensor that was made out of sight, as in a loader's worker, dates from its first use."""
    memory = memory_of(tensor)
    placement: Placement | None = getattr(memory, _LABEL, None)
    if placement is None:
        with torch._C.DisableTorchFunction():
            placement = placed_here(tensor.device)
        set_label(memory, placement)
    return placement


def device_of(tensor: Tensor) -> torch.device:
    return placement_of(tensor).device


def place_new(tensor: Tensor, placement: Placement) -> None:
    """Label a result, unless it shares memory with an operand."""
    memory_of(tensor).__dict__.setdefault(_LABEL, placement)


def placed_or_copied(tensor: Tensor, placement: Placement) -> Tensor:
    """The tensor at `placement`: itself, or a copy if its memory is on another device."""
    place_new(tensor, placement)
    if device_of(tensor) != placement.device:
        tensor = Tensor.to(tensor, copy=True)
        set_label(memory_of(tensor), placement)
    return tensor


def real_device(device: torch.device) -> torch.device:
    return device if device == META else CPU


def tensors_in(values: Iterable[Any]) -> list[Tensor]:
    found = []
    for value in values:
        if isinstance(value, Tensor):
            found.append(value)
        elif isinstance(value, (tuple, list)):
            found += tensors_in(value)
    return found


def describe(tensor: Tensor, *, stray: bool) -> Operand:
    device, origin = placement_of(tensor)
    kind = "parameter" if isinstance(tensor, torch.nn.Parameter) else "tensor"
    dtype = str(tensor.dtype).removeprefix("torch.")
    return Operand(f"{dtype} {kind} {list(tensor.shape)}", str(device), origin, stray)
