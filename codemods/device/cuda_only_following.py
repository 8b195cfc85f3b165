"""Follow a tensor to any device, not only to CUDA.

`if x.is_cuda: y = y.cuda()` leaves `y` on the CPU when `x` is on MPS, and puts it on the wrong GPU
when `x` is on another than the current one.

```diff
-        if x.is_cuda:
-            noise = noise.cuda()
+        noise = noise.to(x.device)
```

The test may also be a variable, a method or a property that gives a tensor's `is_cuda`. A fetch
with `.cpu()` behind such a test now always runs. A branch that calls anything but torch stays, and
so do a test of the program's own switch and a move of float64, which MPS lacks.
"""

import ast
import re
from collections.abc import Sequence
from typing import TypeGuard

from torchmigrate.analysis import calls
from torchmigrate.analysis.conditions import Branching, conditions_around, enclosing_choice, negated
from torchmigrate.analysis.devices.doubles import is_double
from torchmigrate.analysis.devices.leaders import leader_of
from torchmigrate.analysis.devices.moves import is_move
from torchmigrate.analysis.devices.sharing import shared_by
from torchmigrate.analysis.devices.spellings import is_device_object
from torchmigrate.analysis.devices.takers import final_uses, is_given_as_device
from torchmigrate.analysis.devices.weights import DeviceOf
from torchmigrate.analysis.flow import nearby_consumers
from torchmigrate.analysis.kinds import NONE
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    calls_under,
    enclosing_def,
    is_compound,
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
from torchmigrate.analysis.values import is_tensor, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import (
    Edit,
    change_call,
    rename_attribute,
    rename_method,
    replace,
    replace_statement,
)
from torchmigrate.rewriting.layout import is_elif
from torchmigrate.rewriting.templates import lines_of

from ._indices import as_device
from ._intent import asks_tensors_for_cuda
from ._moving import moved_beside, value_moved

codemod = Codemod(__name__, __doc__, Effect.CRASH, applies=asks_tensors_for_cuda)


_CUDA_ONLY = re.compile(r"cuda|gpu|cudnn|nccl|data_ptr|half|double|float64|parallel", re.I)


@codemod.on_method("cuda", "to", "cpu")
def move(call: ast.Call) -> Outcomes:
    choice = enclosing_choice(call)
    if choice is None or not _is_plain_move(call):
        return
    test, on_cuda, other = _branches(choice)
    moves = [node for each in on_cuda for node in ast.walk(each) if _is_plain_move(node)]
    if moves[:1] != [call] or not (leader := leader_of(test, choice)):
        return
    if all(isinstance(parent(each), ast.Expr) and is_tensor(receiver(each)) for each in moves):
        return  # The moved tensors are thrown away.
    if any(method_name(each) != "cpu" and is_double(receiver(each)) for each in moves):
        return  # MPS would refuse it.
    only_moves = _only_moves(on_cuda, other)
    if isinstance(test, ast.BoolOp) and not only_moves:
        return
    if only_moves and test is choice.test and not any(map(_may_move_none, moves)):
        opening = _unconditional(choice, leader)
    elif only_moves or _runs_anywhere(on_cuda):
        relation = "!=" if test is choice.test else "=="
        opening = replace(choice.test, f'{{tensor}}.device.type {relation} "cpu"', tensor=leader)
    else:
        return
    edits = [edit for each in moves for edit in _following(each, leader)]
    yield Fix(choice.test, _message(leader), *edits, opening)


@codemod.on_node(ast.IfExp)
def named(choice: ast.IfExp) -> Outcomes:
    """`'cuda' if x.is_cuda else 'cpu'`, with `torch.device` around it or around each name."""
    names = [
        argument(side, 0) if is_device_object(side) else side
        for side in (choice.body, choice.orelse)
    ]
    if literal(names[0]) not in ("cuda", "cuda:0") or literal(names[1]) != "cpu":
        return
    outer = call_given(choice)
    whole = outer if outer and is_device_object(outer) and len(outer.args) == 1 else choice
    is_object = whole is outer or is_device_object(choice.body)
    leader = leader_of(choice.test, choice)
    if leader and (is_object or all(map(is_given_as_device, final_uses(choice)))):
        yield Fix(whole, _message(leader), replace(whole, "{tensor}.device", tensor=leader))


@codemod.on_method("get_device")
def numbered(call: ast.Call) -> Outcomes:
    """`if x.is_cuda: device = x.get_device()`, where the number only serves as a device."""
    above = parent(call)
    choice = parent(above) if isinstance(above, ast.Assign | ast.Return) else above
    if not isinstance(choice, Branching):
        return
    test, on_cuda, _ = _branches(choice)
    leader, uses = leader_of(test, choice), final_uses(call)
    if on_cuda[:1] not in ([call], [above]) or leader != ast.unparse(receiver(call)) or not uses:
        return
    moves = [move for move in map(call_given, uses) if move and method_name(move) == "cuda"]
    if (
        test is choice.test
        and {*calls_under(*on_cuda)} == {call, *moves}
        and (device := as_device(call))
    ):
        renamed = [rename_method(move, "to") for move in moves]
        yield Fix(test, _message(leader), device, _off_cpu(test, leader), *renamed)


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
            yield Fix(use, _message(leader), edit)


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
            yield Fix(site.call, _message(leader), edit)


def _guards_move(flag: ast.arg) -> bool:
    choices = [above for above in map(parent, readers(flag)) if isinstance(above, Branching)]
    moves = (node for choice in choices for node in ast.walk(choice))
    return any(method_name(node) == "cuda" for node in moves)


def _off_cpu(test: ast.expr, leader: str) -> Edit:
    return replace(test, '{tensor}.device.type != "cpu"', tensor=leader)


def _message(leader: str) -> str:
    return f"follows `{leader}` only when that is on CUDA"


def _branches(choice: Branching) -> tuple[ast.expr, Sequence[ast.AST], Sequence[ast.AST]]:
    """The test without a `not`, what runs if it holds, and what runs otherwise."""
    test = choice.test
    first: Sequence[ast.AST] = choice.body if isinstance(choice, ast.If) else [choice.body]
    second: Sequence[ast.AST] = choice.orelse if isinstance(choice, ast.If) else [choice.orelse]
    operand = negated(test)
    return (operand, second, first) if operand else (test, first, second)


def _is_plain_move(node: ast.AST) -> TypeGuard[ast.Call]:
    name = method_name(node)
    if not isinstance(node, ast.Call) or name not in ("cuda", "to", "cpu") or node.keywords:
        return False
    if name == "to":
        return [*map(literal, node.args)] == ["cuda"]
    is_leaders = (method_name(n) == "get_device" or last_name(n) == "device" for n in node.args)
    return all(is_leaders) and (name == "cpu" or not calls.sites(node))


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
    return [*renaming, change_call(call, drop=call.args, append=[f"{leader}.device"])]


def _unconditional(choice: ast.If | ast.IfExp, leader: str) -> Edit:
    if isinstance(choice, ast.IfExp):
        return replace(choice, "{moved}", moved=choice.body)
    if "#" in text_of(choice) or is_elif(choice) or any(map(is_compound, choice.body)):
        return _off_cpu(choice.test, leader)
    return replace_statement(choice, lines_of(choice.body))
