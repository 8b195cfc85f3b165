"""Follow a tensor to any device, not only to CUDA.

`if x.is_cuda: y = y.cuda()` leaves `y` on the CPU when `x` is on MPS, and puts it on the wrong GPU
when `x` is on another than the current one.

```diff
-        if x.is_cuda:
-            noise = noise.cuda()
+        noise = noise.to(x.device)
```

The test may also be a variable, a method or a property that gives a tensor's `is_cuda`, or a
comparison such as `x.get_device() >= 0`. A device that is named by such a test becomes `x.device`.
A fetch with `.cpu()` behind one now always runs. A branch that calls anything but torch stays, and
so do a test of the program's own switch and a move of float64, which MPS lacks.
"""

import ast
import re
from collections.abc import Sequence
from typing import TypeGuard

from torchmigrate.analysis import calls, flow
from torchmigrate.analysis.conditions import Branching, conditions_around, enclosing_choice, negated
from torchmigrate.analysis.devices.doubles import is_double
from torchmigrate.analysis.devices.leaders import holds_on_cpu, leader_either_way, leader_of
from torchmigrate.analysis.devices.moves import is_move
from torchmigrate.analysis.devices.numbers import tensor_asked
from torchmigrate.analysis.devices.sharing import shared_by
from torchmigrate.analysis.devices.takers import device_argument
from torchmigrate.analysis.devices.weights import DeviceOf
from torchmigrate.analysis.flow import nearby_consumers
from torchmigrate.analysis.kinds import NONE
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.syntax import (
    all_arguments,
    argument,
    call_given,
    calls_under,
    enclosing_def,
    is_compound,
    is_method_call,
    is_repeatable,
    last_name,
    literal,
    method_called_on,
    method_name,
    parent,
    receiver,
    returned,
    text_of,
)
from torchmigrate.analysis.tensors.operations import without_data
from torchmigrate.analysis.values import is_tensor, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import (
    Edit,
    change_call,
    rename_attribute,
    replace,
    replace_statement,
)
from torchmigrate.rewriting.layout import is_elif
from torchmigrate.rewriting.templates import lines_of

from ._choices import (
    asking_any_device,
    branches,
    chosen_in_branch,
    chosen_in_expression,
    device_name,
    follows,
)
from ._intent import asks_tensors_for_cuda
from ._moving import moved_beside, value_moved

codemod = Codemod(__name__, __doc__, Effect.CRASH, applies=asks_tensors_for_cuda)


_CUDA_ONLY = re.compile(r"cuda|gpu|cudnn|nccl|data_ptr|half|double|float64|parallel", re.I)


@codemod.on_method("cuda", "to", "cpu")
def move(call: ast.Call) -> Outcomes:
    choice = enclosing_choice(call)
    if choice is None or not _is_plain_move(call):
        return
    on_cuda, other = branches(choice)
    moves = [node for each in on_cuda for node in ast.walk(each) if _is_plain_move(node)]
    if moves[:1] != [call] or not (leader := leader_either_way(choice.test, choice)):
        return
    if all(isinstance(parent(each), ast.Expr) and is_tensor(receiver(each)) for each in moves):
        return  # The moved tensors are thrown away.
    if any(method_name(each) != "cpu" and is_double(receiver(each)) for each in moves):
        return  # MPS would refuse it.
    if any(_joins_another(each, leader) for each in moves):
        return
    only_moves = _only_moves(on_cuda, other)
    if isinstance(negated(choice.test) or choice.test, ast.BoolOp) and not only_moves:
        return
    if only_moves and not holds_on_cpu(choice.test) and not any(map(_may_move_none, moves)):
        opening = _unconditional(choice, leader)
    elif only_moves or _runs_anywhere(on_cuda):
        opening = asking_any_device(choice.test, leader)
    else:
        return
    edits = [edit for each in moves for edit in _following(each, leader)]
    yield Fix(choice.test, follows(leader), *edits, opening)


@codemod.on_node(ast.IfExp)
def named(choice: ast.IfExp) -> Outcomes:
    if fix := chosen_in_expression(choice):
        yield fix


@codemod.on_attribute("is_cuda")
def assigned(flag: ast.Attribute) -> Outcomes:
    """`if x.is_cuda: device = 'cuda'`."""
    choice = parent(flag)
    is_named = isinstance(choice, ast.If) and not any(map(tensor_asked, calls_under(choice)))
    if isinstance(choice, ast.If) and is_named and (fix := chosen_in_branch(choice)):
        yield fix


@codemod.on_method("get_device")
def numbered(call: ast.Call) -> Outcomes:
    for choice in dict.fromkeys(filter(None, map(enclosing_choice, nearby_consumers(call)))):
        is_named = isinstance(choice, ast.IfExp) and chosen_in_expression(choice)
        if not is_named and (fix := chosen_in_branch(choice)) and _is_first_number(call, choice):
            yield fix


def _is_first_number(call: ast.Call, choice: Branching) -> bool:
    """A test and its branch may both ask, and the choice is mended once."""
    return next(filter(tensor_asked, calls_under(choice)), call) is call


@codemod.on_attribute("is_cuda")
def passed(flag: ast.Attribute) -> Outcomes:
    """A function that is told `x.is_cuda`, and moves what it makes, gives a tensor for `x`."""
    is_named = isinstance(parent(flag), ast.Assign)
    for use in nearby_consumers(flag) if is_named else [flag]:
        call = call_given(use)
        given = [site.parameter_for(use) for site in calls.sites(call)] if call else []
        if not call or not given or not all(each and _guards_move(each) for each in given):
            continue
        is_moved = (
            is_move(method_called_on(call) or flag) or type(parent(call)) is ast.comprehension
        )
        leader = None if is_moved else leader_of(use, call)
        if leader and (edit := value_moved(call, DeviceOf(leader), is_one=False)):
            yield Fix(use, follows(leader), edit)


@codemod.on_method("get_device")
def passed_number(number: ast.Call) -> Outcomes:
    """The same for `make(n, device_of(x))`, where that function gives -1 off CUDA."""
    function = enclosing_def(number)
    results = returned(function) if function else ()
    if not function or number not in results or -1 not in map(literal, results):
        return
    for site in calls.callers(function).sites:
        call, asked = call_given(site.call), argument(site.call, 0)
        if not call or not asked or not calls.sites(call) or not is_repeatable(asked):
            continue
        if is_tensor(call) and not is_move(method_called_on(call) or number):
            leader = ast.unparse(asked)
            edit = moved_beside(call, asked)
            yield Fix(site.call, follows(leader), edit)


def _guards_move(flag: ast.arg) -> bool:
    choices = [above for above in map(parent, readers(flag)) if isinstance(above, Branching)]
    moves = (node for choice in choices for node in ast.walk(choice))
    return any(method_name(node) == "cuda" for node in moves)


def _is_plain_move(node: ast.AST) -> TypeGuard[ast.Call]:
    """To the CPU, to the current GPU, or to the GPU of some tensor."""
    if not is_method_call(node, "cuda", "to", "cpu"):
        return False
    device = device_argument(node)
    if any(it not in (device, argument(node, None, "non_blocking")) for it in all_arguments(node)):
        return False
    if method_name(node) == "to":
        return literal(device_name(device)) == "cuda" or tensor_asked(device) is not None
    is_leaders = device is None or last_name(device) == "device" or _tensor_named(device)
    return bool(is_leaders) and (method_name(node) == "cpu" or not calls.sites(node))


def _joins_another(move: ast.Call, leader: str) -> bool:
    """Whether it goes to a tensor that may be on another GPU than the leader's."""
    tensor = _tensor_named(device_argument(move))
    is_meant = method_name(move) == "to" or ast.unparse(receiver(move)) == leader
    return tensor is not None and is_meant and ast.unparse(without_data(tensor)) != leader


def _tensor_named(device: ast.expr | None) -> ast.expr | None:
    """`x` in `x.get_device()`, `x.device` and `x.device.index`."""
    match device:
        case ast.Attribute(attr="index", value=ast.Attribute(attr="device", value=tensor)):
            return tensor
        case ast.Attribute(attr="device", value=tensor) if not flow.bindings_of(device):
            return tensor
    return tensor_asked(device)


def _may_move_none(move: ast.Call) -> bool:
    """That has always failed on CUDA, but must not start to on the CPU."""
    moved = receiver(move)
    is_checked = any(ast.unparse(moved) in ast.unparse(it.test) for it in conditions_around(move))
    return value_of(moved) >= NONE and not is_checked


def _only_moves(on_cuda: Sequence[ast.AST], other: Sequence[ast.AST]) -> bool:
    """Whether, without its moves, the branch does what the other does."""
    if other:
        return [*map(_unmoved, on_cuda)] == [*map(_unmoved, other)]
    return all(
        isinstance(statement, ast.Assign)
        and [*map(_unmoved, statement.targets)] == [_unmoved(statement.value)]
        for statement in on_cuda
    )


def _runs_anywhere(branch: Sequence[ast.AST]) -> bool:
    """Whether, but for its moves, it calls only torch's functions and methods for all devices."""
    nodes = [node for each in branch for node in ast.walk(each) if isinstance(node, ast.expr)]
    others = [node for node in nodes if isinstance(node, ast.Call) and not _is_plain_move(node)]
    named = (last_name(node) or "" for node in nodes if not _is_plain_move(parent(node)))
    return not any(map(_CUDA_ONLY.search, named)) and all(
        (qualified_name(call.func) or "").startswith(("torch.", "builtins."))
        or shared_by(call)
        or method_name(call) in ("size", "numpy", "append")
        for call in others
    )


def _unmoved(node: object) -> object:
    """The shape of a tree, without its moves and without saying what is read or stored."""
    if isinstance(node, list):
        return [_unmoved(each) for each in node]
    if not isinstance(node, ast.AST):
        return node
    if _is_plain_move(node):
        return _unmoved(receiver(node))
    return type(node), [_unmoved(held) for field, held in ast.iter_fields(node) if field != "ctx"]


def _following(call: ast.Call, leader: str) -> list[Edit]:
    assert isinstance(call.func, ast.Attribute)
    if call.func.attr == "cpu":
        return []
    renaming = [rename_attribute(call.func, "to")] if call.func.attr == "cuda" else []
    return [*renaming, change_call(call, drop=[device_argument(call)], append=[f"{leader}.device"])]


def _unconditional(choice: ast.If | ast.IfExp, leader: str) -> Edit:
    if isinstance(choice, ast.IfExp):
        return replace(choice, "{moved}", moved=choice.body)
    if "#" in text_of(choice) or is_elif(choice) or any(map(is_compound, choice.body)):
        return asking_any_device(choice.test, leader)
    return replace_statement(choice, lines_of(choice.body))
