"""`DataParallel`, threads, loader workers and TorchScript: code that runs outside the mode."""

import sys
import threading
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import torch
from torch import Tensor
from torch._utils import ExceptionWrapper
from torch.nn.parallel import _functions
from torch.utils._pytree import tree_leaves

from torchmigrate.verify.faults import DeviceError
from torchmigrate.verify.simulation.machine import Machine, Replacement
from torchmigrate.verify.simulation.mode import DeviceMode
from torchmigrate.verify.simulation.placement import (
    CPU,
    describe,
    device_of,
    place_new,
    placed_here,
    tensors_in,
)


def _broadcast(tensors: Sequence[Tensor], indices: Sequence[int], _buffer: int) -> Any:
    return [[tensor.to(index) for tensor in tensors] for index in indices]


def _scatter(tensor: Tensor, indices: Sequence[int], sizes: Any, dim: int, _streams: Any) -> Any:
    chunks = torch.split(tensor, list(sizes), dim) if sizes else tensor.chunk(len(indices), dim)
    return [chunk.to(index) for chunk, index in zip(chunks, indices, strict=False)]


def _gather(tensors: Sequence[Tensor], dim: int, index: int) -> Tensor:
    return torch.cat([tensor.to(CPU if index < 0 else index) for tensor in tensors], dim)


def _data_parallel(machine: Machine) -> Iterator[Replacement]:
    real_forward, real_gather = torch.nn.DataParallel.forward, _functions.Gather.forward

    def forward(wrapper: Any, *inputs: Any, **kwargs: Any) -> Any:
        for weight in chain(wrapper.parameters(), wrapper.buffers()) if wrapper.device_ids else ():
            if device_of(weight) != wrapper.src_device_obj:
                problem = f"the module must be on {wrapper.src_device_obj}"
                raise machine.error("DataParallel", problem, [describe(weight, stray=True)])
        return real_forward(wrapper, *inputs, **kwargs)

    def gather(context: Any, target: Any, dim: int, *outputs: Tensor) -> Any:
        if strays := [describe(out, stray=True) for out in outputs if device_of(out) == CPU]:
            raise machine.error("DataParallel", "cannot gather CPU tensors", dict.fromkeys(strays))
        return real_gather(context, target, dim, *outputs)  # type: ignore[no-untyped-call]

    yield torch.nn.DataParallel, "forward", forward
    yield _functions.Gather, "forward", staticmethod(gather)
    yield _functions, "_get_stream", lambda device: None
    yield torch._C, "_broadcast_coalesced", _broadcast
    yield torch._C, "_scatter", _scatter
    yield torch._C, "_gather", _gather
    yield torch.cuda.nccl, "is_available", lambda tensors: False


def _threads(machine: Machine) -> Replacement:
    """Modes belong to one thread, so each new thread enters its own."""
    real_bootstrap = threading.Thread._bootstrap_inner  # type: ignore[attr-defined]

    def bootstrap(thread: threading.Thread) -> None:
        with DeviceMode(machine):
            real_bootstrap(thread)

    return threading.Thread, "_bootstrap_inner", bootstrap


def _forwarded_faults() -> Iterator[Replacement]:
    """Torch passes on only the text of an error in a replica or worker; a fault goes whole."""
    real_init, real_reraise = ExceptionWrapper.__init__, ExceptionWrapper.reraise

    def init(wrapper: Any, exc_info: Any = None, where: str = "in background") -> None:
        real_init(wrapper, exc_info, where)  # type: ignore[no-untyped-call]
        error = (exc_info or sys.exc_info())[1]
        wrapper.device_error = error if isinstance(error, DeviceError) else None

    def reraise(wrapper: Any) -> None:
        if error := getattr(wrapper, "device_error", None):
            raise error
        real_reraise(wrapper)  # type: ignore[no-untyped-call]

    yield ExceptionWrapper, "__init__", init
    yield ExceptionWrapper, "reraise", reraise


def _scripted(script_type: Any) -> Replacement:
    """TorchScript runs unchecked. Its results are taken to be on its inputs' accelerator."""
    real_call = script_type.__call__

    def call(script: Any, *args: Any, **kwargs: Any) -> Any:
        devices = map(device_of, tensors_in(tree_leaves((args, kwargs))))
        placement = placed_here(next((device for device in devices if device != CPU), CPU))
        with torch._C.DisableTorchFunction():
            result = real_call(script, *args, **kwargs)
        for tensor in tensors_in(tree_leaves(result)):
            place_new(tensor, placement)
        return result

    return script_type, "__call__", call


def replacements(machine: Machine) -> Iterator[Replacement]:
    yield from _data_parallel(machine)
    yield _threads(machine)
    yield from _forwarded_faults()
    yield _scripted(torch._C.ScriptFunction)
    yield _scripted(torch._C.ScriptMethod)
