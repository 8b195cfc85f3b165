"""Stores tensors in a form that every release of torch reads, and measures their gaps."""

import ctypes
import hashlib
import math
import os
from typing import Any, Iterator, List, Optional

import torch

from .records import Blob, Gap

_MASK_FILL = 1e4  # Attention masks add -1e4 or less, which would dwarf every real value.


def plain(tensor: torch.Tensor) -> torch.Tensor:
    """The tensor's values: dense, real, contiguous and outside autograd."""
    tensor = tensor.detach()
    if tensor.layout != torch.strided:
        tensor = tensor.to_dense()
    if "complex" in str(tensor.dtype):
        tensor = torch.view_as_real(tensor.resolve_conj())
    return tensor.contiguous()


def can_take(tensor: torch.Tensor, values: torch.Tensor) -> bool:
    return tensor.layout == torch.strided and tensor.shape == values.shape


def fitted(old: torch.Tensor, new: torch.Tensor) -> torch.Tensor:
    """The old values in the new shape. If that is a broadcast, only the layer's result can tell."""
    return old.view(new.shape) if old.numel() == new.numel() else new


def stand_in(tensor: torch.Tensor) -> torch.Tensor:
    """A copy that passes gradients on, and keeps attributes that the user set."""
    copy = tensor.clone()
    vars(copy).update(vars(tensor))
    return copy


def _memory(tensor: torch.Tensor) -> Any:
    size = tensor.numel() * tensor.element_size()
    return (ctypes.c_char * size).from_address(tensor.data_ptr())


def digest(values: torch.Tensor) -> str:
    return hashlib.sha1(_memory(values)).hexdigest()


class Store:
    """A folder of raw tensors, named by content so that each is written once."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.bytes_written = 0

    def save(self, values: torch.Tensor) -> Blob:
        blob = Blob(digest(values), str(values.dtype).split(".")[1], list(values.shape))
        path = os.path.join(self._folder, blob.digest)
        if not os.path.exists(path):
            with open(path, "wb") as file:
                self.bytes_written += file.write(_memory(values))
        return blob

    def load(self, blob: Blob) -> torch.Tensor:
        values = torch.empty(blob.shape, dtype=getattr(torch, blob.dtype))
        with open(os.path.join(self._folder, blob.digest), "rb") as file:
            file.readinto(_memory(values))
        return values


def _largest(magnitudes: torch.Tensor) -> float:
    return float(magnitudes.max()) if magnitudes.numel() else 0.0


def scale(values: torch.Tensor) -> float:
    """The largest finite magnitude, but for a mask's fill value."""
    numbers = values.double().view(-1)
    largest = _largest(numbers.abs())
    if largest < _MASK_FILL:
        return largest
    numbers = numbers[numbers.abs() < math.inf]
    return _largest(numbers[numbers > -_MASK_FILL / 2].abs()) or _largest(numbers.abs())


def gap(old: torch.Tensor, new: torch.Tensor) -> Gap:
    """Compare by value, so that a uint8 mask equals the bool mask that replaced it."""
    if old.shape != new.shape:
        return Gap(math.inf, f"has shape {list(new.shape)}, and had {list(old.shape)}")
    if old.dtype == new.dtype and digest(old) == digest(new):
        return Gap(0.0)
    before, after = old.double().view(-1), new.double().view(-1)
    differing = (before != after) & ((before == before) | (after == after))  # NaN equals NaN.
    before, after = before[differing], after[differing]
    distances = (before - after).abs()
    if not math.isfinite(float(distances.sum())):
        return Gap(math.inf, "has NaN or infinity in other places")
    size = _largest(distances)
    if size and not old.dtype.is_floating_point:
        worst = int(distances.argmax())
        return Gap(size, f"has {float(after[worst]):.10g} where it had {int(before[worst])}")
    # A filled value may round differently too, by far more than the scale of the rest.
    rounding = (before <= -_MASK_FILL / 2) & (distances <= before.abs() * 1e-6)
    return Gap(_largest(distances[rounding == 0]))


def from_numbers(value: Any) -> Optional[torch.Tensor]:
    """A Python or NumPy number, or an array of them, as a tensor. None for anything else."""
    if isinstance(value, (int, float)):
        return torch.tensor(value, dtype=torch.float64)
    if type(value).__module__ == "numpy" and hasattr(value, "dtype") and value.dtype.kind in "biuf":
        return torch.tensor(value.astype("float64").ravel()).view(value.shape)
    return None


def leaves(tensor: torch.Tensor) -> Iterator[torch.Tensor]:
    """The tensors into which a backward pass from this one accumulates."""
    seen = {tensor.grad_fn}
    waiting: List[Any] = [tensor.grad_fn]
    while waiting:
        node = waiting.pop()
        if type(node).__name__ == "AccumulateGrad":
            yield node.variable
        for following, _ in getattr(node, "next_functions", ()):
            if following not in seen:
                seen.add(following)
                waiting.append(following)
