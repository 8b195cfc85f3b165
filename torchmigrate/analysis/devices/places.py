"""The places where a tensor can be, and where one call puts its result."""

import ast
from enum import Flag, auto

from torchmigrate.analysis import calls, flow
from torchmigrate.analysis.devices.moves import cpu_type_of, factory_name, is_move
from torchmigrate.analysis.devices.numbers import tensor_asked, tensor_compared
from torchmigrate.analysis.devices.sharing import is_drawn_on_cpu
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Library, Made, Scalar, Tensor, only, some
from torchmigrate.analysis.syntax import (
    argument,
    enclosing_def,
    is_method_call,
    literal,
    method_name,
    receiver,
)
from torchmigrate.analysis.torch_names import PARAMETER
from torchmigrate.analysis.values import library_name, value_of


class Where(Flag):
    CPU = auto()
    PLACED = auto()
    """The code moves it or makes it on a device."""
    WEIGHTS = auto()
    """It is a module's weight, or was computed with one."""
    INPUT = auto()
    """It is given to a module or an autograd function."""
    ARGUMENT = auto()
    """It is given to a function that nothing in the project calls."""
    UNKNOWN = auto()


NOWHERE = Where(0)

WITH_MODEL = Where.PLACED | Where.WEIGHTS | Where.INPUT


def place_of_call(call: ast.Call) -> Where | ast.expr | None:
    """Where a call puts its result, or the tensor with which it puts it."""
    if (
        method_name(call) == "cpu"
        or cpu_type_of(call)
        or factory_name(call)
        or is_drawn_on_cpu(call)
    ):
        return Where.CPU
    if method_name(call) == "type_as":
        return argument(call, 0, "tensor", "other")
    moves = is_move(call) and not calls.sites(call)
    device = argument(call, 0 if moves else None, "device")
    if moves or (device and (library_name(call.func) or "").startswith("torch.")):
        if device and (leader := _tensor_followed(device)):
            return leader
        return Where.CPU if device and _names_cpu(device) else Where.PLACED
    names = [kind.name for kind in some(value_of(call.func), Library)]
    if any(name.startswith("torch.cuda.") and name.endswith("Tensor") for name in names):
        return Where.PLACED
    return Where.WEIGHTS if PARAMETER in names else None


def _tensor_followed(device: ast.expr) -> ast.expr | None:
    """`x` in `.to(x)`, `x.device`, `x.type()` and `x.get_device()`, also by way of a variable."""
    if only(value_of(device), Tensor):
        return device
    asked = flow.sole_origin(device) or device
    if enclosing_def(asked) is not enclosing_def(device):
        return None
    if isinstance(asked, ast.IfExp):
        sides = (tensor_compared(asked.test, off_cpu=side) for side in (True, False))
        return next(filter(None, sides), None)
    if numbered := tensor_asked(asked):
        return numbered
    if is_method_call(asked, "type") and not asked.args:
        owner = receiver(asked)
    elif isinstance(asked, ast.Attribute) and asked.attr == "device":
        owner = asked.value
    else:
        return None
    return owner if only(value_of(owner) - UNKNOWN - NONE, Tensor) else None


def _names_cpu(device: ast.expr) -> bool:
    value = value_of(device)
    made = [argument(kind.call, 0) if kind.call else None for kind in only(value, Made)]
    return {*map(literal, made), *(kind.constant for kind in only(value, Scalar))} == {"cpu"}
