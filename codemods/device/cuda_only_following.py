"""Follow a tensor to any device, not only to CUDA.

`if x.is_cuda: y = y.cuda()` leaves `y` on the CPU when `x` is on MPS, and puts it on the wrong GPU
when `x` is on another than the current one.

```diff
-        if x.is_cuda:
-            noise = noise.cuda()
+        noise = noise.to(x.device)
```

The test may also be a variable, a method or a property that gives a tensor's `is_cuda`. A branch
that does more than move tensors stays, and so does a test of the program's own switch.
"""

import ast
from typing import TypeGuard

from torchmigrate.analysis import calls
from torchmigrate.analysis.devices.leaders import leader_of
from torchmigrate.analysis.syntax import (
    ancestors,
    literal,
    method_name,
    receiver,
    text_of,
)
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Edit, change_call, rename_attribute, replace, replace_statement

from ._intent import asks_tensors_for_cuda

codemod = Codemod(__name__, __doc__, Effect.CRASH, applies=asks_tensors_for_cuda)


@codemod.on_method("cuda")
def move(call: ast.Call) -> Outcomes:
    choice = next((node for node in ancestors(call) if isinstance(node, ast.If | ast.IfExp)), None)
    if choice is None or not (leader := leader_of(choice.test, choice)):
        return
    branch = choice.body if isinstance(choice, ast.If) else [choice.body]
    moves = [node for each in branch for node in ast.walk(each) if _is_plain_move(node)]
    if moves[:1] != [call] or not _only_moves(choice):
        return
    edits = [edit for each in moves for edit in _following(each, leader)]
    message = f"follows `{leader}` only when that is on CUDA"
    yield Fix(choice.test, message, *edits, _unconditional(choice, leader))


@codemod.on_call("torch.device")
def named(call: ast.Call) -> Outcomes:
    choice = call.args[0] if len(call.args) == 1 else None
    if not isinstance(choice, ast.IfExp):
        return
    is_either = (literal(choice.body), literal(choice.orelse)) == ("cuda", "cpu")
    if is_either and (leader := leader_of(choice.test, choice)):
        message = f"follows `{leader}` only when that is on CUDA"
        yield Fix(call, message, replace(call, "{tensor}.device", tensor=leader))


def _is_plain_move(node: ast.AST) -> TypeGuard[ast.Call]:
    if not isinstance(node, ast.Call) or method_name(node) != "cuda" or node.keywords:
        return False
    return all(method_name(given) == "get_device" for given in node.args) and not calls.sites(node)


def _only_moves(choice: ast.If | ast.IfExp) -> bool:
    """Whether, without its moves, the branch does what the other does."""
    if isinstance(choice, ast.IfExp):
        return _unmoved(choice.body) == _unmoved(choice.orelse)
    if choice.orelse:
        return [*map(_unmoved, choice.body)] == [*map(_unmoved, choice.orelse)]
    return all(
        isinstance(statement, ast.Assign)
        and [*map(_unmoved, statement.targets)] == [_unmoved(statement.value)]
        for statement in choice.body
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
    return [
        rename_attribute(call.func, "to"),
        change_call(call, drop=call.args, append=[f"{leader}.device"]),
    ]


def _unconditional(choice: ast.If | ast.IfExp, leader: str) -> Edit:
    if isinstance(choice, ast.IfExp):
        return replace(choice, "{moved}", moved=choice.body)
    text = text_of(choice)
    if "#" in text or text.startswith("elif") or any(hasattr(s, "body") for s in choice.body):
        return replace(choice.test, '{tensor}.device.type != "cpu"', tensor=leader)
    holes = {f"line{index}": statement for index, statement in enumerate(choice.body)}
    return replace_statement(choice, "\n".join(f"{{{name}}}" for name in holes), **holes)
