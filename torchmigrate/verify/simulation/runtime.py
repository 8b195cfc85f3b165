"""Answers `torch.cuda`, `torch.mps` and `torch.accelerator` as the machine would.

Any real accelerator is hidden, since none of these reaches a driver.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from types import SimpleNamespace
from typing import Any

import torch

from torchmigrate.verify.machines import MachineKind
from torchmigrate.verify.simulation.machine import Machine, Replacement

_MEMORY = 16 * 2**30
_PROPERTIES = SimpleNamespace(
    name="Simulated GPU", major=8, minor=0, total_memory=_MEMORY, multi_processor_count=64
)

# Calls that fail without the device, and what they answer with it.
_NEED_DEVICE: dict[str, Callable[[], Any]] = {
    "init": lambda: None,
    "_lazy_init": lambda: None,
    "synchronize": lambda: None,
    "ipc_collect": lambda: None,
    "reset_peak_memory_stats": lambda: None,
    "reset_max_memory_allocated": lambda: None,
    "reset_max_memory_cached": lambda: None,
    "reset_accumulated_memory_stats": lambda: None,
    "get_device_properties": lambda: _PROPERTIES,
    "get_device_name": lambda: _PROPERTIES.name,
    "get_device_capability": lambda: (_PROPERTIES.major, _PROPERTIES.minor),
    "mem_get_info": lambda: (_MEMORY, _MEMORY),
    "get_memory_info": lambda: (_MEMORY, _MEMORY),
    "recommended_max_memory": lambda: _MEMORY,
    "current_allocated_memory": lambda: 0,
    "driver_allocated_memory": lambda: 0,
    "utilization": lambda: 0,
    "memory_summary": lambda: "Memory is not simulated.",
    "is_current_stream_capturing": lambda: False,
    "initial_seed": torch.initial_seed,
    "get_rng_state": lambda: torch.zeros(16, dtype=torch.uint8, device="cpu"),
}
# Calls that work on every machine.
_HARMLESS: dict[str, Callable[[], Any]] = {
    "manual_seed": lambda: None,
    "manual_seed_all": lambda: None,
    "seed": lambda: None,
    "seed_all": lambda: None,
    "set_rng_state": lambda: None,
    "memory_stats": lambda: defaultdict(int),
}


def _queries(machine: Machine, module: Any, device_type: str) -> dict[str, Any]:
    def needing_device(name: str, answer: Callable[[], Any]) -> Callable[..., Any]:
        def query(device: Any = None, *_: Any, **__: Any) -> Any:
            machine.select(f"{module.__name__}.{name}", device_type, device)
            return answer()

        return query

    def ignoring_arguments(answer: Callable[[], Any]) -> Callable[..., Any]:
        return lambda *_, **__: answer()

    def set_device(device: Any) -> None:
        if not isinstance(device, int) or device >= 0:
            chosen = machine.select(f"{module.__name__}.set_device", device_type, device)
            machine.thread.current_index = chosen.index

    def current_device() -> int:
        return machine.resolve(f"{module.__name__}.current_device", device_type).index

    def prepare(*_: Any, **__: Any) -> None:
        machine.resolve(module.__name__, device_type)

    return {
        **{name: needing_device(name, answer) for name, answer in _NEED_DEVICE.items()},
        **{name: ignoring_arguments(answer) for name, answer in _HARMLESS.items()},
        **dict.fromkeys(("set_device", "set_device_index", "set_device_idx"), set_device),
        **dict.fromkeys(
            ("current_device", "current_device_index", "current_device_idx"), current_device
        ),
        "set_per_process_memory_fraction": prepare,
        "empty_cache": prepare if module is torch.mps else lambda: None,
        "is_available": lambda: machine.has(device_type),
        "device_count": lambda: machine.device_count if machine.has(device_type) else 0,
    }


def _exchange(machine: Machine, operation: str, device_type: str) -> Callable[[int], int]:
    """What `with torch.cuda.device(index)` calls on the way in and out."""

    def exchange(index: int) -> int:
        if index < 0:
            return -1
        previous = machine.thread.current_index
        machine.thread.current_index = machine.select(operation, device_type, index).index
        return previous

    return exchange


def replacements(machine: Machine) -> Iterator[Replacement]:
    accelerator = "cuda" if machine.kind is MachineKind.CPU else machine.kind.value
    for device_type, modules in (
        ("cuda", (torch.cuda, torch.cuda.memory, torch.cuda.random)),
        ("mps", (torch.mps,)),
        (accelerator, (torch.accelerator, torch.accelerator.memory)),
    ):
        for name, query in _queries(machine, modules[0], device_type).items():
            yield from ((module, name, query) for module in modules if name in vars(module))

    for name in ("_exchange_device", "_maybe_exchange_device"):
        yield torch.cuda, name, _exchange(machine, "torch.cuda.device", "cuda")
    for name in ("_accelerator_exchangeDevice", "_accelerator_maybeExchangeDevice"):
        yield torch._C, name, _exchange(machine, "torch.accelerator.device_index", accelerator)
    built_for = None if machine.kind is MachineKind.CPU else torch.device(accelerator)
    yield torch._C, "_accelerator_getAccelerator", lambda: built_for
    # Cached like the real one, whose `__wrapped__` torch 2.14 reads when an optimiser is made.
    yield torch.backends.mps, "is_available", cache(lambda: machine.has("mps"))
    yield torch.backends.mps, "is_built", lambda: machine.has("mps")
    yield torch.backends.mps, "is_macos_or_newer", lambda major, minor: machine.has("mps")
    yield torch.backends.cuda, "is_built", lambda: machine.kind is MachineKind.CUDA
    if machine.kind is MachineKind.CUDA:
        for name in ("range_push", "range_pop", "range_start", "range_end", "mark"):
            yield torch.cuda.nvtx, name, lambda *_: 0
    yield torch.nn.RNNBase, "flatten_parameters", lambda layer: None
