"""What a simulated machine raises where the real one would."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Site:
    """A line of the user's program."""

    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(frozen=True)
class Operand:
    description: str
    device: str
    origin: Site | None
    """The line that put it, or the tensor that it was computed from, on its device."""
    stray: bool


@dataclass(frozen=True)
class Fault:
    operation: str
    problem: str
    site: Site | None
    operands: tuple[Operand, ...] = ()
    operands_are_right: bool = False
    """Whether the line asks too much of a well-placed tensor, as `.numpy()` does."""

    @property
    def stray_origins(self) -> list[Site]:
        origins = (operand.origin for operand in self.operands if operand.stray)
        return [origin for origin in dict.fromkeys(origins) if origin]

    @property
    def suspects(self) -> list[Site]:
        """The lines at which an edit could mend the fault."""
        origins = [] if self.operands_are_right else self.stray_origins
        return [*origins, self.site] if self.site else origins

    def __str__(self) -> str:
        return "\n".join(self.lines(str))

    def lines(self, place: Callable[[Site], str]) -> list[str]:
        lines = [f"{self.operation}: {self.problem}"]
        for operand in self.operands:
            made = f", from {place(operand.origin)}" if operand.origin else ""
            stray = " (stray)" if operand.stray else ""
            lines.append(f"  {operand.description} on {operand.device}{stray}{made}")
        return lines


class DeviceError(RuntimeError):
    """Subclasses also have the type that torch raises, so a program's handlers still work."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault)
        self.fault = fault


class MissingDeviceError(DeviceError, AssertionError):
    """A build without CUDA raises AssertionError; a build with it, RuntimeError."""


class ConversionError(DeviceError, TypeError):
    pass


class WrongDeviceTypeError(DeviceError, ValueError):
    pass


def fault_behind(error: BaseException | None) -> Fault | None:
    """The device fault that `error` is, or that its traceback shows as the cause."""
    seen = set()
    while error is not None and id(error) not in seen:
        if isinstance(error, DeviceError):
            return error.fault
        seen.add(id(error))
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return None
