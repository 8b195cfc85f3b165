"""Intercepts every call to torch, and hands it to the handler for its kind."""

import functools
from collections.abc import Callable
from typing import Any

from torch.overrides import TorchFunctionMode, redispatch_function
from torch.utils._device import _device_constructors

from torchmigrate.verify.simulation import computing, gradients, operators, transfers
from torchmigrate.verify.simulation.computing import STEP_INSIDE, Call, Handler
from torchmigrate.verify.simulation.machine import Machine

_HANDLERS: dict[str, Handler] = {
    **transfers.HANDLERS,
    **gradients.HANDLERS,
    **dict.fromkeys(operators.LAYERS, computing.compute_layer),
    **dict.fromkeys(operators.RECURRENT_LAYERS, computing.compute_recurrent),
    **dict.fromkeys(operators.PACKING, computing.compute_packing),
    **dict.fromkeys(("__repr__", "__format__"), lambda call: STEP_INSIDE),
    "binary_cross_entropy": computing.compute_probability_loss,
}


@functools.cache
def _handler_for(func: Any) -> tuple[str, Handler | None]:
    name = getattr(func, "__name__", "operation").partition(".")[0]  # Less an overload's name.
    if name in ("__get__", "__set__", "__delete__"):
        name = f"{name.strip('_')} {getattr(func.__self__, '__name__', '')}"
        return name, _HANDLERS.get(name)
    if name in operators.UNAFFECTED:
        return name, None
    if func in _device_constructors():
        return name, computing.create
    if name == "new" or name.startswith("new_") or name.endswith("_like"):
        return name, computing.create_beside_first
    if name.startswith(("_foreach_", "_fused_ada", "_fused_sgd", "_amp_foreach_")):
        return name, computing.compute_each
    return name, _HANDLERS.get(name, computing.compute)


class DeviceMode(TorchFunctionMode):
    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Any,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs = dict(kwargs) if kwargs else {}
        name, handler = _handler_for(func)
        if handler is None or not self.machine.installed:
            return func(*args, **kwargs)
        result = handler(Call(self.machine, name, func, args, kwargs))
        if result is STEP_INSIDE:
            with self:
                return redispatch_function(func, types, args, kwargs)  # type: ignore[no-untyped-call]
        return result
