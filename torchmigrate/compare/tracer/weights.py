"""Gives the replay the recorded weights, and compares buffers and the weights' gradients."""

from itertools import filterfalse
from typing import Dict, Optional, Set

import torch
from torch import nn

from . import tensors
from .naming import Names, is_torchs, is_wrapper
from .records import VALUE, WEIGHT, WEIGHT_GRADIENT, Layer, Spot
from .tape import Tape


class Weights:
    def __init__(self, tape: Tape, names: Names) -> None:
        self._tape = tape
        self._names = names
        self._seen: Set[str] = set()
        self._hooked: Dict[int, torch.Tensor] = {}  # Held, so that no id is used twice.

    def share(self, model: nn.Module, call: str, caller: Optional[Layer]) -> None:
        """Record or restore all the state in `model`: a layer may read its children's weights."""
        for module in filterfalse(is_wrapper, model.modules()):
            layer = self._names.layer(module, caller)
            for name, tensor in [*module._parameters.items(), *module._buffers.items()]:
                if tensor is None:
                    continue
                full_name = f"{layer.key}.{name}"
                spot = Spot(WEIGHT)
                if tensor.requires_grad:
                    self._watch_gradient(layer, name, tensor)
                elif full_name not in self._seen and _computes_its_constants(module):
                    spot = Spot(VALUE, f"the initial {name}", layer.key, optional=True)
                self._seen.add(full_name)
                old = self._tape.exchange(f"{call} {full_name}", spot, tensor)
                if old is not None and tensors.can_take(tensor, old):
                    _overwrite(tensor, old)

    def compare_buffers(self, module: nn.Module, layer: Layer, call: str) -> None:
        for name, tensor in module._buffers.items():
            if tensor is not None and not module._forward_pre_hooks:
                spot = Spot(VALUE, f"the buffer {name}", layer.key, optional=True)
                self._tape.exchange(f"{call} buffer {name}", spot, tensor)

    def _watch_gradient(self, layer: Layer, name: str, weight: torch.Tensor) -> None:
        if id(weight) not in self._hooked:
            self._hooked[id(weight)] = weight
            spot = Spot(WEIGHT_GRADIENT, f"the gradient of {name}", layer.key)
            self._tape.watch_gradient(f"{layer.key}.{name}", spot, weight)


def _computes_its_constants(module: nn.Module) -> bool:
    """Tables made in the user's `__init__` are code under test; spectral norm's vectors are not."""
    return not is_torchs(module) and not module._forward_pre_hooks


def _overwrite(tensor: torch.Tensor, values: torch.Tensor) -> None:
    if 0 in tensor.stride():  # An expanded tensor cannot be written to.
        tensor.data = values.to(tensor.dtype)
    else:
        tensor.data.copy_(values)
