"""The recording: one run writes it, and later runs are measured against it and fed from it."""

import contextlib
import json
import os
import threading
from abc import ABC, abstractmethod
from collections import Counter
from typing import Any, Dict, Iterator, NoReturn, Optional, Set

import torch

from . import tensors
from .records import BATCH, GRADIENT, GRADIENT_MARK, JUDGED, Entry, Gap, Job, Log, Spot


class Tape(ABC):
    """What recording and replaying share: keys, the log, and the end of the run."""

    def __init__(self, job: Job) -> None:
        self.store = tensors.Store(job.blobs)
        self.backward_passes = 0
        self._paused_threads: Set[int] = set()
        self._log = os.open(job.log, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self._process = os.getpid()
        self._uses: Dict[str, int] = Counter()

    @property
    def paused(self) -> bool:
        return threading.get_ident() in self._paused_threads

    @contextlib.contextmanager
    def pause(self) -> Iterator[None]:
        self._paused_threads.add(threading.get_ident())
        try:
            yield
        finally:
            self._paused_threads.discard(threading.get_ident())

    @property
    def running(self) -> bool:
        return not self.paused and os.getpid() == self._process

    def write(self, tag: str, fields: Any) -> None:
        os.write(self._log, (json.dumps([tag, fields]) + "\n").encode())

    def next_key(self, name: str) -> str:
        """A key for something that happens many times: the nth use meets the nth recording."""
        self._uses[name] += 1
        return f"{name}@{self._uses[name]}"

    def begin_call(self, key: str, spot: Spot) -> bool:
        """Note a call of a layer. False if the recording has nothing to compare it with."""
        self.write("entry", Entry(key, spot, self.backward_passes, 0.0, None, Gap(0.0)))
        return True

    @abstractmethod
    def exchange(self, key: str, spot: Spot, tensor: torch.Tensor) -> Optional[torch.Tensor]:
        """Hand in a tensor. Returns the values that it should have, if it may have others."""

    def corrected(self, key: str, spot: Spot, tensor: torch.Tensor) -> torch.Tensor:
        """The tensor, or a stand-in with the recorded values, so that no error spreads."""
        old = self.exchange(key, spot, tensor)
        if old is None or not tensors.can_take(tensor, old):
            return tensor
        result = tensors.stand_in(tensor)
        result.data.copy_(old)
        return result

    def watch_gradient(self, name: str, spot: Spot, tensor: Any) -> None:
        """Compare and correct the tensor's gradient in each backward pass that reaches it."""

        def hook(gradient: Optional[torch.Tensor]) -> Optional[torch.Tensor]:
            if gradient is None or not self.running:
                return None
            key = self.next_key(f"{name}{GRADIENT_MARK}{self.backward_passes}")
            return self.corrected(key, spot, gradient)

        self.write("watched", name)
        tensor.register_hook(hook)

    def tick(self, enough: str = "") -> None:
        """End an outermost call or a backward pass. `enough` is a reason to record no more."""
        self.write("tick", None)

    def stop(self, reason: str) -> NoReturn:
        """End the script in a way that it cannot catch."""
        self.write("stopped", reason)
        os._exit(0)


class Recorder(Tape):
    def exchange(self, key: str, spot: Spot, tensor: torch.Tensor) -> None:
        values = tensors.plain(tensor)
        scale = tensors.scale(values) if spot.kind in JUDGED else 0.0
        blob = self.store.save(values)
        self.write("entry", Entry(key, spot, self.backward_passes, scale, blob, None))

    def tick(self, enough: str = "") -> None:
        super().tick()
        if enough:
            self.stop(enough)


class Replayer(Tape):
    def __init__(self, job: Job, recording: Log) -> None:
        super().__init__(job)
        self._recording = recording
        self._recorded = recording.entries
        for key in job.withheld:
            del self._recorded[key]
        self._ticks_left = recording.ticks
        self._cut_short = job.cut_short

    def begin_call(self, key: str, spot: Spot) -> bool:
        return key in self._recorded and super().begin_call(key, spot)

    def exchange(self, key: str, spot: Spot, tensor: torch.Tensor) -> Optional[torch.Tensor]:
        entry = self._recorded.get(key)
        old = self.store.load(entry.blob) if entry and entry.blob else None
        gap, scale = None, 0.0
        if spot.kind in (*JUDGED, BATCH):
            values = tensors.plain(tensor)
            if old is None:
                scale = tensors.scale(values)
                if spot.kind == GRADIENT and self._recording.watches(key):
                    old = torch.zeros_like(values)  # The old code passed no gradient here.
            else:
                old = tensors.fitted(old, values) if spot.any_shape else old
                gap = tensors.gap(old, values)
        self.write("entry", Entry(key, spot, self.backward_passes, scale, None, gap))
        return None if gap and not gap.size else old

    def tick(self, enough: str = "") -> None:
        super().tick()
        self._ticks_left -= 1
        if self._cut_short and self._ticks_left <= 0:
            self.stop("at the end of the recording")
