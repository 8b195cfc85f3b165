"""Which tensors of one operation must share a device.

The rules follow ATen: `TensorIterator::compute_types` for 0-dim tensors, `TensorIndexing.h` and
`TensorAdvancedIndexing.cpp` for indices, and the operator schemas for what is only a number.
"""

import functools
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import torch
from torch import Tensor

from torchmigrate.verify.simulation import operators
from torchmigrate.verify.simulation.machine import Machine
from torchmigrate.verify.simulation.placement import (
    CPU,
    Placement,
    describe,
    device_of,
    placement_of,
    tensors_in,
)
from torchmigrate.verify.simulation.sites import running_weights

_MASK_DTYPES = (torch.bool, torch.uint8)


def common_placement(
    machine: Machine, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> Placement:
    """Where an operation on tensors of several devices runs. Raises if it cannot."""
    if name in operators.FOLLOW_FIRST:
        return placement_of(tensors_in((*args, *kwargs.values()))[0])
    if name == "__getitem__":
        indices = [index for index in _tensor_indices(args[1]) if device_of(index) != CPU]
        return same_placement(machine, "indexing", [args[0], *indices])
    if name == "__setitem__":
        return _assign(machine, args[0], args[1], args[2])
    if name in ("index_put_", "index_put"):
        target, indices, values, *_ = *args, *kwargs.values()
        return _assign(machine, target, tuple(indices), values)

    operands = _operands(name, args, kwargs)
    written = tensors_in([kwargs.get("out"), args[:1] if _is_in_place(name) else None])
    if name not in operators.REFUSE_CPU_SCALARS:
        operands = [
            tensor
            for tensor in operands
            if tensor.dim() or device_of(tensor) != CPU or any(tensor is out for out in written)
        ] or operands
    return same_placement(machine, name, operands)


def same_placement(machine: Machine, operation: str, tensors: Sequence[Tensor]) -> Placement:
    devices = [device_of(tensor) for tensor in tensors]
    if len(set(devices)) == 1:
        return placement_of(tensors[0])
    # Tensors belong with the weights that they meet or run beside, or else on the accelerator.
    met = (tensor for tensor in tensors if isinstance(tensor, torch.nn.Parameter))
    homes = chain(map(device_of, chain(met, running_weights())), (d for d in devices if d != CPU))
    home = next(device for device in homes if device in devices)
    # A layer's many weights, which one line moved, are shown by the first.
    shown: dict[tuple[type, Placement], Tensor] = {}
    for tensor in tensors:
        shown.setdefault((type(tensor), placement_of(tensor)), tensor)
    operands = [describe(tensor, stray=device_of(tensor) != home) for tensor in shown.values()]
    raise machine.error(operation, "tensors are on different devices", operands)


def _assign(machine: Machine, target: Tensor, index: Any, value: Any) -> Placement:
    """Slices are assigned with `copy_`. Indices are moved to the target, as is a 0-dim value."""
    if not _is_advanced(index) or not isinstance(value, Tensor) or value.dim() == 0:
        return placement_of(target)
    indices = _tensor_indices(index)
    is_one_mask = len(indices) == 1 and indices[0].dtype in _MASK_DTYPES
    if is_one_mask and value.numel() == 1 and device_of(value) == CPU:  # Becomes `masked_fill_`.
        return placement_of(target)
    return same_placement(machine, "indexed assignment", [target, value])


def _tensor_indices(index: Any) -> list[Tensor]:
    """A 0-dim integer tensor selects like an int, so it is left out."""
    return [part for part in tensors_in([index]) if part.dim() or part.dtype in _MASK_DTYPES]


def _is_advanced(index: Any) -> bool:
    parts = index if isinstance(index, tuple) else (index,)
    return any(
        part.dim() > 0 if isinstance(part, Tensor) else hasattr(part, "__len__") for part in parts
    )


def _is_in_place(name: str) -> bool:
    return name in operators.IN_PLACE_OPERATORS or (name.endswith("_") and not name.endswith("__"))


def _operands(name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> list[Tensor]:
    """The tensors that reach the kernel. One given for a size or a number is read on the host."""
    slots = _tensor_slots(name)
    given = [
        tensor
        for slot, value in (*enumerate(args), *kwargs.items())
        for tensor in tensors_in([value])
        if slots is None or slot in slots or (isinstance(slot, str) and tensor.numel() != 1)
    ]
    return given or tensors_in((*args, *kwargs.values()))[:1]


@functools.cache
def _tensor_slots(name: str) -> frozenset[int | str] | None:
    """The positions and keywords at which some overload of the ATen operator takes a tensor."""
    schemas = torch._C._jit_get_schemas_for_operator(f"aten::{name}")
    slots: set[int | str] = {"input", "out"}
    for schema in schemas:
        for position, argument in enumerate(schema.arguments):
            if "Tensor" in str(argument.type):
                slots |= {argument.name} if argument.kwarg_only else {argument.name, position}
    return frozenset(slots) if schemas else None
