"""Code that asks whether a tensor is on CUDA, in order to name that tensor's device."""

import ast
from collections.abc import Sequence

from torchmigrate.analysis.conditions import Branching
from torchmigrate.analysis.devices.leaders import holds_on_cpu, leader_either_way
from torchmigrate.analysis.devices.numbers import tensor_asked
from torchmigrate.analysis.devices.spellings import is_cuda_name, is_device_object
from torchmigrate.analysis.devices.takers import final_uses, is_given_as_device
from torchmigrate.analysis.flow import sole_origin
from torchmigrate.analysis.syntax import argument, call_given, calls_under, literal, method_name
from torchmigrate.analysis.tensors.operations import without_data
from torchmigrate.engine.codemod import Fix
from torchmigrate.rewriting import Edit, rename_method, replace


def branches(choice: Branching) -> tuple[Sequence[ast.AST], Sequence[ast.AST]]:
    """What runs if the tensor is on CUDA, and what runs otherwise."""
    first: Sequence[ast.AST] = choice.body if isinstance(choice, ast.If) else [choice.body]
    second: Sequence[ast.AST] = choice.orelse if isinstance(choice, ast.If) else [choice.orelse]
    return (second, first) if holds_on_cpu(choice.test) else (first, second)


def asking_any_device(test: ast.expr, leader: str) -> Edit:
    relation = "==" if holds_on_cpu(test) else "!="
    return replace(test, f'{{tensor}}.device.type {relation} "cpu"', tensor=leader)


def follows(leader: str) -> str:
    return f"follows `{leader}` only when that is on CUDA"


def chosen_in_expression(choice: ast.IfExp) -> Fix | None:
    """`'cuda' if x.is_cuda else 'cpu'`, with `torch.device` around it or around each name."""
    if "cpu" not in (literal(device_name(choice.body)), literal(device_name(choice.orelse))):
        return None
    [on_cuda], [other] = branches(choice)
    if literal(device_name(other)) != "cpu" or not (
        leader := leader_either_way(choice.test, choice)
    ):
        return None
    if not _is_gpu_of(on_cuda, leader):
        return None
    outer = call_given(choice)
    whole = outer if outer and is_device_object(outer) and len(outer.args) == 1 else choice
    if whole is outer or _serves_as_device(on_cuda):
        return Fix(whole, follows(leader), replace(whole, "{tensor}.device", tensor=leader))
    return None


def chosen_in_branch(choice: Branching) -> Fix | None:
    """`if x.is_cuda: device = x.get_device()`, where the number only serves as a device."""
    on_cuda, _ = branches(choice)
    first = next(iter(on_cuda), None)
    name = first.value if isinstance(first, ast.Assign | ast.Return) else first
    leader = leader_either_way(choice.test, choice) if isinstance(name, ast.expr) else None
    if not name or not leader or not _is_gpu_of(name, leader) or not _serves_as_device(name):
        return None
    takers = filter(None, map(call_given, final_uses(name)))
    moves = [move for move in takers if method_name(move) == "cuda"]
    if {*calls_under(*on_cuda)} != {*calls_under(name), *moves}:
        return None
    assert isinstance(name, ast.expr)
    return Fix(
        choice.test,
        follows(leader),
        replace(name, "{tensor}.device", tensor=leader),
        asking_any_device(choice.test, leader),
        *(rename_method(move, "to") for move in moves),
    )


def device_name(device: ast.AST | None) -> ast.AST | None:
    """`name` itself, or in `torch.device(name)`."""
    return argument(device, 0) if device and is_device_object(device) else device


def _is_gpu_of(device: ast.AST, leader: str) -> bool:
    """Whether it is plain CUDA, that tensor's number, or a name that is built with the number."""
    name = device_name(device)
    if literal(name) in ("cuda", "cuda:0"):
        return True
    parts = ast.walk(device) if name and is_cuda_name(name) else [name]
    asked = (tensor_asked(sole_origin(part) or part) for part in parts if part)
    return leader in [ast.unparse(without_data(tensor)) for tensor in asked if tensor]


def _serves_as_device(name: ast.AST) -> bool:
    uses = final_uses(name)
    return is_device_object(name) or (bool(uses) and all(map(is_given_as_device, uses)))
