"""Streams, events and generators. All work is synchronous, and all randomness is the CPU's."""

import time
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any, Self

import torch

from torchmigrate.verify.simulation.machine import Machine, Replacement


class _Finished:
    """A queue, or a mark in one, that never has work left."""

    def query(self) -> bool:
        return True

    def synchronize(self, *_: Any, **__: Any) -> None:
        pass

    wait = wait_event = wait_stream = synchronize


class _Event(_Finished):
    _recorded = 0.0

    def record(self, stream: Any = None) -> None:
        self._recorded = time.perf_counter()

    def elapsed_time(self, end_event: Self) -> float:
        return (end_event._recorded - self._recorded) * 1000


class _Stream(_Finished, nullcontext[None]):
    cuda_stream = stream_id = priority = 0

    def __init__(self, device: torch.device) -> None:
        super().__init__()
        self.device, self.device_index = device, device.index

    def record_event(self, event: _Event | None = None) -> _Event:
        event = event or _Event()
        event.record()
        return event

    def is_capturing(self) -> bool:
        return False


def _queues(machine: Machine, module: Any, device_type: str) -> Iterator[Replacement]:
    class Stream(_Stream):
        def __init__(self, device: Any = None, priority: int = 0) -> None:
            super().__init__(machine.select(f"{module.__name__}.Stream", device_type, device))

    class Event(_Event):
        def __init__(self, *_: Any, **__: Any) -> None:
            machine.resolve(f"{module.__name__}.Event", device_type)

    def on_stream(stream: _Stream | None) -> Any:
        return torch.accelerator.device_index(stream.device_index if stream else None)

    stand_ins = {
        "Stream": Stream,
        "Event": Event,
        "current_stream": Stream,
        "default_stream": Stream,
        "stream": on_stream,
        "set_stream": lambda stream: None,
    }
    yield from ((module, name, value) for name, value in stand_ins.items() if hasattr(module, name))


def _generator(machine: Machine) -> Replacement:
    real_type: Any = torch.Generator

    class AnyGenerator(type(real_type)):  # type: ignore[misc]
        def __instancecheck__(cls, value: Any) -> bool:
            return isinstance(value, real_type)

    class Generator(real_type, metaclass=AnyGenerator):  # type: ignore[misc]
        device = None

        def __new__(cls, device: Any = "cpu") -> Any:
            target = machine.resolve("torch.Generator", device)
            if target.type == "cpu":
                return real_type()
            generator = super().__new__(cls)
            generator.device = target
            return generator

    return torch, "Generator", Generator


def replacements(machine: Machine) -> Iterator[Replacement]:
    yield from _queues(machine, torch.cuda, "cuda")
    yield from _queues(machine, torch.mps, "mps")
    if machine.device_count:
        yield from _queues(machine, torch.accelerator, machine.kind.value)
    yield torch.Tensor, "record_stream", lambda tensor, stream: None
    yield _generator(machine)
