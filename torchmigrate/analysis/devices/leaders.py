"""The tensor whose `is_cuda` a test asks, so that other tensors can follow it."""

import ast
import re

from torchmigrate.analysis import flow
from torchmigrate.analysis.classes import class_of_self
from torchmigrate.analysis.conditions import negated
from torchmigrate.analysis.devices.numbers import tensor_compared
from torchmigrate.analysis.devices.repeating import holds_the_same_at
from torchmigrate.analysis.devices.spellings import cuda_type
from torchmigrate.analysis.evidence import is_always_used_as_tensor
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Array, Items, Tensor, only, some
from torchmigrate.analysis.library.tables import agreed
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.options import declarations_of
from torchmigrate.analysis.scopes import sole_parameter
from torchmigrate.analysis.syntax import (
    Def,
    is_read,
    is_repeatable,
    last_name,
    method_name,
    names_under,
    project_of,
    returned,
)
from torchmigrate.analysis.tensors.operations import without_data
from torchmigrate.analysis.values import is_tensor, library_name, value_of
from torchmigrate.sources.project import Project


def leader_of(test: ast.AST, at: ast.AST) -> str | None:
    """The code, valid at a node, for the tensor whose `is_cuda` the test gives."""
    if tensor := _owner_of_flag(test):
        return ast.unparse(tensor)
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.Or):
        return agreed(leader_of(each, at) for each in test.values)
    if isinstance(test, ast.BoolOp):
        needed = [each for each in test.values if not _only_saves_work(each)]
        return leader_of(needed[0], at) if len(needed) == 1 else None
    if isinstance(test, ast.Name):
        tensor = _owner_of_flag(flow.sole_origin(test))
        names = names_under(tensor) if tensor else []
        is_same = all(name.id == "next" or holds_the_same_at(name, at) for name in names)
        return ast.unparse(tensor) if tensor and is_same else None
    member = test.func if isinstance(test, ast.Call) and not test.args else test
    if not isinstance(member, ast.Attribute) or not class_of_self(member.value):
        return None
    methods = flow.bindings_of(member)
    results = returned(methods[0]) if len(methods) == 1 and isinstance(methods[0], Def) else []
    tensor = _owner_of_flag(results[0]) if len(results) == 1 else None
    names = names_under(tensor) if tensor else []
    is_own = {name.id for name in names} - {"next"} == {ast.unparse(member.value)}
    return ast.unparse(tensor) if tensor and is_own else None


def leader_either_way(test: ast.expr, at: ast.AST) -> str | None:
    """The same, also for a test that holds when the tensor is on the CPU."""
    tensor = tensor_compared(test, off_cpu=False)
    if tensor and is_repeatable(tensor):
        return ast.unparse(without_data(tensor))
    return leader_of(negated(test) or test, at)


def holds_on_cpu(test: ast.expr) -> bool:
    """Of a test that has a leader: whether it is the opposite of `is_cuda`."""
    return bool(negated(test) or tensor_compared(test, off_cpu=False))


def _only_saves_work(test: ast.expr) -> bool:
    """`torch.cuda.is_available()` or `not y.is_cuda`, beside the test of a leader."""
    if asked := negated(test):
        return _owner_of_flag(asked) is not None
    return isinstance(test, ast.Call) and library_name(test.func) == "torch.cuda.is_available"


def _asked(test: ast.AST | None) -> ast.expr | None:
    match test:
        case ast.Attribute(value=tensor, attr="is_cuda") if not flow.bindings_of(test):
            return tensor
        case ast.Compare(
            left=ast.Attribute(
                value=ast.Attribute(value=tensor, attr="device") as device, attr="type"
            ),
            ops=[ast.Eq()],
            comparators=[ast.Constant(value="cuda")],
        ) if is_tensor(tensor) and not flow.bindings_of(device):
            return tensor
        case ast.Compare(left=flag, ops=[ast.Eq() | ast.Is()], comparators=[ast.Constant(True)]):
            return _asked(flag)
        case ast.Compare(left=ast.Constant("cuda"), ops=[ast.In()], comparators=[text]):
            return _described_by(text)
        case ast.Compare(
            left=ast.Attribute(value=tensor, attr="device"),
            ops=[ast.NotEq()],
            comparators=[ast.Call(args=[ast.Constant("cpu")])],
        ) if is_tensor(tensor):
            return tensor
        case ast.Compare(
            left=ast.Call(func=ast.Name(id="type"), args=[ast.Attribute(attr="data") as tensor]),
            ops=[ast.Eq() | ast.Is()],
            comparators=[kind],
        ) if cuda_type(kind):
            return tensor
        case ast.Call(func=ast.Name(id="isinstance"), args=[tensor, kind]) if cuda_type(kind):
            # Of anything but a tensor, it may be there to tell tensors from other things.
            return tensor if last_name(tensor) == "data" or _is_always_tensor(tensor) else None
    return None


def _described_by(text: ast.expr) -> ast.expr | None:
    """`x` in `x.type()` and in `str(x.device)`."""
    match text:
        case (
            ast.Call(func=ast.Attribute(value=tensor, attr="type"), args=[])
            | ast.Call(func=ast.Name(id="str"), args=[ast.Attribute(value=tensor, attr="device")])
        ) if is_tensor(tensor):
            return tensor
    return None


def _is_always_tensor(asked: ast.expr) -> bool:
    parameter = sole_parameter(asked)
    return is_tensor(asked) or bool(parameter and is_always_used_as_tensor(parameter))


def _owner_of_flag(test: ast.AST | None) -> ast.expr | None:
    tensor = _asked(test) or tensor_compared(test, off_cpu=True)
    if tensor is None:
        return None
    tensor = without_data(tensor)
    if isinstance(tensor, ast.Call) and library_name(tensor.func) == "builtins.next":
        return tensor if method_name(tensor.args[0]) == "parameters" else None
    if re.fullmatch(r"list\([\w.]+\.parameters\(\)\)\[0\]", ast.unparse(tensor)):
        return tensor
    while isinstance(tensor, ast.Subscript) and isinstance(tensor.slice, ast.Tuple | ast.Slice):
        tensor = tensor.value
    value = value_of(tensor)
    lacking_it = {*some(value, Items), *some(value, Array)}
    kinds = value - UNKNOWN - NONE - lacking_it
    may_be_tensor = not kinds or only(kinds, Tensor)
    # Options often have an `is_cuda` of their own.
    is_option = not kinds and _is_ever_set(project_of(tensor))
    return tensor if may_be_tensor and is_repeatable(tensor) and not is_option else None


@memo
def _is_ever_set(project: Project) -> bool:
    stores = (node for node in project.attributes_named("is_cuda") if not is_read(node))
    return any(stores) or bool(declarations_of(project, "is_cuda"))
