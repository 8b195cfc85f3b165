"""Backward passes.

Torch's own formulas run unchecked, since they cannot mix devices. A gradient is placed where it
reaches Python: in `.grad`, `autograd.grad`, hooks and custom functions.
"""

import functools
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import BackwardCFunction, Function, _SingleLevelFunction
from torch.utils import checkpoint

from torchmigrate.verify.faults import Site
from torchmigrate.verify.simulation.computing import STEP_INSIDE, Call, Handler
from torchmigrate.verify.simulation.machine import Machine, Replacement
from torchmigrate.verify.simulation.mixing import same_placement
from torchmigrate.verify.simulation.placement import (
    Placement,
    describe,
    device_of,
    memory_of,
    placed_or_copied,
    placement_of,
    set_label,
    tensors_in,
)

Placements = Sequence[Placement | None]


def _placements(values: Any) -> Placements:
    values = values if isinstance(values, tuple | list) else (values,)
    return [placement_of(value) if isinstance(value, Tensor) else None for value in values]


def _placed(gradients: Sequence[Any], placements: Placements) -> tuple[Any, ...]:
    return tuple(
        placed_or_copied(gradient, placement) if placement and gradient is not None else gradient
        for gradient, placement in zip(gradients, placements, strict=True)
    )


def _check_returned(
    machine: Machine, function: Callable[..., Any], gradients: Any, placements: Placements
) -> None:
    """The engine moves a 0-dim gradient to its input's device, and refuses any other."""
    gradients = gradients if isinstance(gradients, tuple | list) else (gradients,)
    for gradient, placement in zip(gradients, placements, strict=False):
        if placement is None or not isinstance(gradient, Tensor):
            continue
        if gradient.dim() and device_of(gradient) != placement.device:
            code = getattr(function, "__code__", None)
            raise machine.error(
                getattr(function, "__qualname__", "backward"),
                f"the gradient of a tensor on {placement.device} is on another device",
                [describe(gradient, stray=True)],
                site=Site(code.co_filename, code.co_firstlineno) if code else None,
            )


def _get_grad(call: Call) -> Tensor | None:
    gradient: Tensor | None = call.run()
    if gradient is not None:
        set_label(memory_of(gradient), placement_of(call.args[0]))
    return gradient


def _set_grad(call: Call) -> None:
    same_placement(call.machine, "assigning .grad", tensors_in(call.args))
    call.run()


def _register_hook(call: Call) -> Any:
    tensor, hook = call.args[0], call.argument(1, "hook")
    at_first, machine, owner = _placements(tensor), call.machine, weakref.ref(tensor)

    @functools.wraps(hook)
    def placed_hook(gradient: Tensor) -> Any:
        # A weight keeps its hooks when its module moves.
        placements = at_first if (held := owner()) is None else _placements(held)
        result = hook(*_placed([gradient], placements))
        _check_returned(machine, hook, result, placements)
        return result

    return call.func(tensor, placed_hook)


HANDLERS: dict[str, Handler] = {
    "get grad": _get_grad,
    "get _grad": _get_grad,
    "set grad": _set_grad,
    "set _grad": _set_grad,
    "register_hook": _register_hook,
    "backward": lambda call: STEP_INSIDE,
    "grad": lambda call: STEP_INSIDE,
}


def _engine(machine: Machine) -> Replacement:
    real_run = torch.autograd._engine_run_backward  # type: ignore[attr-defined]

    def run(outputs: Sequence[Any], seeds: Sequence[Any], *args: Any, **kwargs: Any) -> Any:
        for output, seed in zip(outputs, seeds, strict=False):
            if isinstance(output, Tensor) and seed is not None and seed.dim():
                same_placement(machine, "backward", [output, seed])
        gradients = real_run(outputs, seeds, *args, **kwargs)
        _retain_graph, _create_graph, inputs, *_ = args
        return _placed(gradients, _placements(inputs)) if gradients else gradients

    return torch.autograd, "_engine_run_backward", run


def _custom_functions(machine: Machine) -> Iterator[Replacement]:
    real_forward = vars(torch._C._FunctionBase)["apply"]
    real_backward = BackwardCFunction.apply

    def forward(function: Any, *args: Any, **kwargs: Any) -> Any:
        inputs = _placements(args)
        outputs = real_forward(function, *args, **kwargs)
        for output in tensors_in([outputs]):
            if isinstance(context := output.grad_fn, function._backward_cls):
                context.simulated_placements = inputs, _placements(outputs)
        return outputs

    def backward(context: Any, *gradients: Any) -> Any:
        if not hasattr(context, "simulated_placements"):
            return real_backward(context, *gradients)  # type: ignore[no-untyped-call]
        inputs, outputs = context.simulated_placements
        results = real_backward(context, *_placed(gradients, outputs))  # type: ignore[no-untyped-call]
        _check_returned(machine, context._forward_cls.backward, results, inputs)
        return results

    # Since torch 2.14, `Function` holds the real one itself and no longer asks its base.
    owner = Function if vars(Function)["apply"] is real_forward else _SingleLevelFunction
    yield owner, "apply", classmethod(forward)
    yield BackwardCFunction, "apply", backward


def _old_module_hooks() -> Replacement:
    """`register_backward_hook` hooks the node behind the output, out of the mode's sight."""
    real_warn = torch.nn.Module._maybe_warn_non_full_backward_hook

    def after_hooking(module: torch.nn.Module, inputs: Any, result: Any, node: Any) -> None:
        for placement in _placements(tensors_in([result])[:1]):

            def place(gradients: Any, *_: Any, placement: Any = placement) -> Any:
                return _placed(gradients, [placement] * len(gradients))

            node.register_prehook(place)
            # The user's hooks were registered first, and must run last.
            handle = node.register_hook(place)
            hooks = handle.hooks_dict_ref()
            for key in [key for key in hooks if key != handle.id]:
                hooks[key] = hooks.pop(key)
        real_warn(module, inputs, result, node)

    return torch.nn.Module, "_maybe_warn_non_full_backward_hook", after_hooking


def _shape_and_dtype(tensor: Tensor) -> dict[str, Any]:
    return {"shape": tensor.shape, "dtype": tensor.dtype}


def replacements(machine: Machine) -> Iterator[Replacement]:
    yield _engine(machine)
    yield from _custom_functions(machine)
    yield _old_module_hooks()
    # Activation checkpointing compares devices that it reads inside a kernel, out of the mode.
    checks = checkpoint._allowed_determinism_checks_to_fns | {"default": _shape_and_dtype}
    yield checkpoint, "_allowed_determinism_checks_to_fns", checks
