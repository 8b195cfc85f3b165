"""Traces the calls of modules and the backward passes.

Each tensor that enters or leaves a layer, and its gradient, is compared and then corrected to the
recorded values. An error thus shows once, as it leaves the code that made it.
"""

import contextlib
import threading
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

import torch
from torch import nn

from . import tensors
from .chance import without_builtin_dropout
from .naming import Names, is_torchs, is_wrapper
from .nests import replace_leaves
from .patching import Args, Function, Kwargs, Places, wrap
from .records import CALL, GRADIENT, VALUE, Layer, Spot
from .stopping import Stopping
from .tape import Tape
from .weights import Weights

# These reshaped or broadcast their inputs themselves, and migrated code does it for them.
_ONCE_FITTED_SHAPES = (nn.BCELoss, nn.BCEWithLogitsLoss, nn.MarginRankingLoss)


class _Call(NamedTuple):
    module: nn.Module
    layer: Layer
    key: str
    caller: str
    place: str
    shared: Set[int]  # The modules whose weights are already as recorded.


class Tracer:
    def __init__(self, tape: Tape, places: Places, steps: int) -> None:
        self._tape = tape
        self._places = places
        self._stopping = Stopping(tape.store, steps)
        self._names = Names(tape, places)
        self._weights = Weights(tape, self._names)
        self._stack: List[_Call] = []
        self._in_backward = False
        self._models: Set[str] = set()  # Those wholly shared since the last backward pass.
        self._called: Dict[str, nn.Module] = {}

    def install(self) -> None:
        wrap(nn.Module, "__call__", self._call)
        wrap(torch.autograd, "backward", self._backward)
        wrap(torch.autograd, "grad", self._backward)

    def _traces(self, module: nn.Module) -> bool:
        in_order = self._in_backward or threading.current_thread() is threading.main_thread()
        if not self._tape.running or not in_order or is_wrapper(module):
            return False
        # How torch's own layers use their parts changes between releases.
        outer = self._stack[-1].module if self._stack else None
        opaque = outer is not None and is_torchs(outer) and not isinstance(outer, nn.Sequential)
        return not (opaque and is_torchs(module))

    def _call(self, original: Function, args: Args, kwargs: Kwargs) -> Any:
        module = args[0]
        with without_builtin_dropout(module):
            call = self._begin(module) if self._traces(module) else None
            if call is None:
                return original(*args, **kwargs)
            self._stack.append(call)
            try:
                with self._inputs(call, (args[1:], kwargs)) as (inputs, keywords):
                    output = original(module, *inputs, **keywords)
            finally:
                self._stack.pop()
        output = self._outputs(call, output)
        self._weights.compare_buffers(module, call.layer, call.key)
        if not self._stack and not self._in_backward:
            has_weights = next(module.parameters(), None) is not None
            self._tape.tick(
                self._stopping.after_call(call.layer, has_weights, torch.is_grad_enabled())
            )
        return output

    def _running_layer(self) -> str:
        return self._stack[-1].layer.key if self._stack else self._names.running()

    def _begin(self, module: nn.Module) -> Optional[_Call]:
        outer = self._stack[-1] if self._stack else None
        caller = outer.layer if outer else None
        layer = self._names.layer(module, caller)
        key = self._tape.next_key(layer.key)
        # A library's line would not help, so its layers are reported at their own place.
        place = "" if outer and is_torchs(outer.module) else self._places.here()
        caller_key = self._running_layer()
        spot = Spot(CALL, f"the call of {layer.short_name}", caller_key, place=place)
        if not self._tape.begin_call(key, spot):
            return None
        shared = outer.shared if outer else set()
        if id(module) not in shared:
            whole = outer is None and layer.model not in self._models
            model = self._names.model_of(module) if whole else module
            self._models.add(layer.model)
            if whole:
                self._called[layer.model] = model
            self._weights.share(model, key, caller)
            shared = shared | {id(each) for each in model.modules()}
        return _Call(module, layer, key, caller_key, place, shared)

    @contextlib.contextmanager
    def _inputs(self, call: _Call, arguments: Tuple[Args, Kwargs]) -> Iterator[Any]:
        """Lend the layer stand-ins for its inputs, and pass on what it does to them in place."""
        loans: Dict[int, Tuple[torch.Tensor, torch.Tensor, int]] = {}
        any_shape = isinstance(call.module, _ONCE_FITTED_SHAPES)

        def lend(path: str, value: Any) -> Any:
            if not isinstance(value, torch.Tensor):
                return value
            what = f"input {path[3:]} of {call.layer.short_name}"
            spot = Spot(VALUE, what, call.caller, call.layer.key, call.place, any_shape=any_shape)
            if id(value) in loans:  # Attention asks whether `query is key`.
                self._tape.exchange(f"{call.key} input {path}", spot, value)
                return loans[id(value)][1]
            back = Spot(GRADIENT, f"the gradient of input {path[3:]}", call.layer.key, call.caller)
            back = back._replace(any_shape=any_shape)
            lent = self._tap(f"{call.key} input {path}", value, spot, back)
            if lent is not value:
                loans[id(value)] = (value, lent, lent._version)
            return lent

        yield replace_leaves(arguments, lend)
        owners = {id(lent): value for value, lent, _ in loans.values()}
        replace_leaves(arguments, lambda _, value: owners.get(id(value), value))
        for value, lent, version in loans.values():
            if lent._version != version and lent.shape == value.shape:
                value.copy_(lent)

    def _outputs(self, call: _Call, output: Any) -> Any:
        def hand_over(path: str, value: Any) -> Any:
            key = f"{call.key} output {path}"
            spot = Spot(VALUE, f"the output{path}", call.layer.key, call.caller)
            if isinstance(value, torch.Tensor):
                what = f"the gradient of the output{path} of {call.layer.short_name}"
                back = Spot(GRADIENT, what, call.caller, call.layer.key, call.place)
                return self._tap(key, value, spot, back)
            numbers = tensors.from_numbers(value)
            if numbers is not None:
                self._tape.exchange(key, spot, numbers)
            return value

        return replace_leaves(output, hand_over)

    def _tap(self, key: str, tensor: torch.Tensor, spot: Spot, back: Spot) -> torch.Tensor:
        result = self._tape.corrected(key, spot, tensor)
        if tensor.requires_grad and torch.is_grad_enabled():
            if result is tensor:  # A hook on the tensor itself would see all its uses summed.
                result = tensors.stand_in(tensor)
            self._tape.watch_gradient(key, back, result)
        return result

    def _backward(self, original: Function, args: Args, kwargs: Kwargs) -> Any:
        if self._in_backward or not self._tape.running:
            return original(*args, **kwargs)
        maker = self._running_layer()
        spot = Spot(VALUE, "the loss", maker, place=self._places.here(), optional=True)
        loss = args[0] if args and isinstance(args[0], torch.Tensor) else None
        if loss is not None:
            self._tape.exchange(self._tape.next_key("the loss"), spot, loss)
        # A graph from before an optimiser's step reads the weights from after it.
        for name, model in self._called.items():
            if name not in self._models:
                self._weights.share(model, self._tape.next_key(f"stepped {name}"), None)
        self._in_backward = True
        try:
            result = original(*args, **kwargs)
        finally:
            self._in_backward = False
        if loss is not None:
            self._compare_leaves(loss, spot)
        self._tape.backward_passes += 1
        self._models.clear()
        if not self._stack:
            # `autograd.grad`, which has a result, is only part of a step, as in a gradient penalty.
            self._tape.tick(self._stopping.after_backward() if result is None else "")
        return result

    def _compare_leaves(self, loss: torch.Tensor, spot: Spot) -> None:
        """Check gradients that pass no layer's edge. A leaf's values are its name."""
        for leaf in tensors.leaves(loss):
            if not isinstance(leaf, nn.Parameter) and leaf.grad is not None:
                key = self._tape.next_key(f"leaf {tensors.digest(tensors.plain(leaf))}")
                what = f"the gradient of a tensor of shape {list(leaf.shape)}"
                self._tape.exchange(key, spot._replace(kind=GRADIENT, what=what), leaf.grad)
