"""Decides when a recording is long enough, so that a script need not finish."""

from collections import Counter
from typing import Dict, Set

from .records import Layer
from .tensors import Store

# For each step asked for. With gradients on, a backward pass may follow a long run of one cell.
_CALLS_WITH_GRADIENTS = 500
_CALLS_OR_PASSES = 50
_GIGABYTES = 2


class Stopping:
    """Each method returns the reason to stop now, or ""."""

    def __init__(self, store: Store, steps: int) -> None:
        self._store = store
        self._steps = steps
        self._calls: Dict[str, int] = Counter()
        self._called: Set[str] = set()  # The outermost layers since the last backward pass.
        self._training: Set[str] = set()  # Those of them that have weights.
        self._trained: Dict[str, int] = Counter()
        self._passes = 0

    def after_call(self, layer: Layer, has_weights: bool, with_gradients: bool) -> str:
        repeated = layer.key in self._called
        self._called.add(layer.key)
        if has_weights and with_gradients:
            self._training.add(layer.key)
        kind = f"{layer.class_name} {layer.path}"  # A loop may make a new model each time.
        self._calls[kind] += 1
        most = self._steps * (_CALLS_WITH_GRADIENTS if with_gradients else _CALLS_OR_PASSES)
        if self._calls[kind] >= most:
            return f"after {self._calls[kind]} calls of {layer.short_name}"
        return self._when_full() if repeated else ""

    def after_backward(self) -> str:
        """Steps are counted for each model, so a script that tries many once runs to its end."""
        self._passes += 1
        for key in self._training:
            self._trained[key] += 1
        self._called.clear()
        self._training.clear()
        self._calls.clear()
        if self._steps in self._trained.values():
            return f"after step {self._steps}"
        if self._passes >= self._steps * _CALLS_OR_PASSES:
            return f"after {self._passes} backward passes"
        return self._when_full()

    def _when_full(self) -> str:
        full = self._store.bytes_written > _GIGABYTES * 1024**3
        return f"at {_GIGABYTES} GB of recording" if full else ""
