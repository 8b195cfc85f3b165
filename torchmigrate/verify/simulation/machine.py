"""The state of one simulated machine: its devices, and what has happened on them."""

import os
import threading
from collections.abc import Iterable
from typing import Any

import torch

from torchmigrate.verify.faults import (
    ConversionError,
    DeviceError,
    Fault,
    MissingDeviceError,
    Operand,
    Site,
    WrongDeviceTypeError,
)
from torchmigrate.verify.machines import MachineKind
from torchmigrate.verify.simulation.placement import CPU, META, describe, device_of
from torchmigrate.verify.simulation.sites import running_site

Replacement = tuple[Any, str, Any]
"""An object of torch's, the name of its attribute, and what stands in for that."""

_DOUBLE_PRECISION = (torch.float64, torch.complex128)


class _PerThread(threading.local):
    current_index = 0


class Machine:
    def __init__(self, kind: MachineKind, gpus: int) -> None:
        self.kind = kind
        self.layer_devices: set[torch.device] = set()
        self.last_fault: Fault | None = None
        """The latest fault, even if the program caught it."""
        self.installed = True
        self.cuda_is_default = False
        self.thread = _PerThread()
        self.named_at: dict[str, Site | None] = {}
        self._gpus = gpus
        self._resolved: dict[tuple[Any, int, int], torch.device] = {}
        self._lacks_float64 = kind is MachineKind.MPS
        self._inherited_choice = os.environ.get("CUDA_VISIBLE_DEVICES")
        self._started_in_process: int | None = None

    @property
    def computed_on(self) -> set[str]:
        """The devices on which layers have computed, such as "cpu", "cuda:1" and "mps:0"."""
        return set(map(str, self.layer_devices))

    @property
    def device_count(self) -> int:
        if self.kind is not MachineKind.CUDA:
            return int(self.kind is MachineKind.MPS)
        # The program may choose any GPUs that it likes, until it first uses one. A choice that
        # it inherited is about the real machine.
        if self._started_in_process is None and (
            os.environ.get("CUDA_VISIBLE_DEVICES") not in (None, self._inherited_choice)
        ):
            return len(torch.cuda._parse_visible_devices())
        return self._gpus

    def has(self, device_type: str) -> bool:
        return device_type == self.kind and self.device_count > 0

    def error(
        self,
        operation: str,
        problem: str,
        operands: Iterable[Operand] = (),
        error_type: type[DeviceError] = DeviceError,
        site: Site | None = None,
    ) -> DeviceError:
        self.last_fault = Fault(operation, problem, site or running_site(), tuple(operands))
        return error_type(self.last_fault)

    def needs_cpu(
        self, operation: str, tensor: torch.Tensor, error_type: type[DeviceError] = DeviceError
    ) -> None:
        if device_of(tensor) != CPU:
            operands = (describe(tensor, stray=True),)
            self.last_fault = Fault(
                operation,
                "needs this tensor on the CPU",
                running_site(),
                operands,
                operands_are_right=True,
            )
            raise error_type(self.last_fault)

    def parse(self, operation: str, *spec: Any, **keywords: Any) -> torch.device:
        """What `torch.device(...)` gives on this machine. The device need not exist."""
        if len(spec) == 1 and isinstance(spec[0], torch.device):
            return spec[0]
        if len(spec) == 1 and not isinstance(spec[0], str | bytes):
            if self.kind is MachineKind.CPU:
                problem = f"device {spec[0]} means an accelerator, and this machine has none"
                raise self.error(operation, problem, error_type=MissingDeviceError)
            spec = (self.kind.value, *spec)
        try:
            with torch._C.DisableTorchFunction():
                return torch.device(*spec, **keywords)
        except RuntimeError:
            name = ":".join(map(str, (*spec, *keywords.values())))
            raise self.error(operation, f"{name!r} is not a device on any machine") from None

    def resolve(self, operation: str, spec: Any) -> torch.device:
        """The device of this machine that `spec` means, with its index."""
        key = spec, self.thread.current_index, os.getpid()
        if key not in self._resolved:
            self._resolved[key] = self._find(operation, spec)
        return self._resolved[key]

    def _find(self, operation: str, spec: Any) -> torch.device:
        device = self.parse(operation, spec)
        if device.type in ("cpu", "meta"):
            return CPU if device.type == "cpu" else META
        index = self.thread.current_index if device.index is None else device.index
        if device.type != self.kind or index >= self.device_count:
            named = self.named_at.get(str(device)) if device is spec else None
            operands = [Operand("torch.device", str(device), named, stray=True)] if named else []
            problem = f"this machine has no device {device}"
            raise self.error(operation, problem, operands, MissingDeviceError)
        self._start(operation)
        return self.parse(operation, device.type, index)

    def select(self, operation: str, device_type: str, spec: Any) -> torch.device:
        """The device that a function of, say, `torch.cuda` is given: an index, a name or None."""
        if spec is None:
            spec = device_type
        elif not isinstance(spec, str | torch.device):
            spec = self.parse(operation, device_type, spec)
        if (device := self.parse(operation, spec)).type != device_type:
            problem = f"{device} is not a {device_type} device"
            raise self.error(operation, problem, error_type=WrongDeviceTypeError)
        return self.resolve(operation, spec)

    def _start(self, operation: str) -> None:
        if self._started_in_process is None:
            self._gpus = self.device_count
            self._started_in_process = os.getpid()
        elif self._started_in_process != os.getpid() and self.kind is MachineKind.CUDA:
            problem = "CUDA cannot start again in a forked process, such as a loader's worker"
            raise self.error(operation, problem)

    def check_dtype(self, operation: str, tensor: torch.Tensor, device: torch.device) -> None:
        if self._lacks_float64 and tensor.dtype in _DOUBLE_PRECISION and device != CPU:
            operands = [describe(tensor, stray=True)]
            raise self.error(operation, "MPS has no float64", operands, ConversionError)
