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

from torchmigrate.analysis import calls, flow
from torchmigrate.analysis.classes import class_of_self
from torchmigrate.analysis.devices.naming import holds_the_same_at
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Tensor, only
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.options import declarations_of
from torchmigrate.analysis.syntax import (
    Def,
    ancestors,
    is_read,
    is_repeatable,
    literal,
    method_name,
    project_of,
    receiver,
    returned,
    text_of,
)
from torchmigrate.analysis.values import library_name, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Edit, change_call, rename_attribute, replace, replace_statement
from torchmigrate.sources.project import Project

from ._intent import predates_mps


def _applies(project: Project) -> bool:
    return predates_mps(project) and bool(project.mentioning("is_cuda"))


codemod = Codemod(__name__, __doc__, Effect.CRASH, applies=_applies)


@codemod.on_method("cuda")
def move(call: ast.Call) -> Outcomes:
    choice = next((node for node in ancestors(call) if isinstance(node, ast.If | ast.IfExp)), None)
    if choice is None or not (leader := _tensor_asked(choice.test, choice)):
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
    if is_either and (leader := _tensor_asked(choice.test, choice)):
        message = f"follows `{leader}` only when that is on CUDA"
        yield Fix(call, message, replace(call, "{tensor}.device", tensor=leader))


def _tensor_asked(test: ast.AST, at: ast.AST) -> str | None:
    """The code, valid at a node, for the tensor whose `is_cuda` the test gives."""
    if tensor := _owner_of_flag(test):
        return ast.unparse(tensor)
    if isinstance(test, ast.Name):
        given = flow.origins(test) or ()
        tensor = _owner_of_flag(given[0].node) if len(given) == 1 else None
        names = [each for each in ast.walk(tensor) if type(each) is ast.Name] if tensor else []
        is_same = all(name.id == "next" or holds_the_same_at(name, at) for name in names)
        return ast.unparse(tensor) if tensor and is_same else None
    member = test.func if isinstance(test, ast.Call) and not test.args else test
    if not isinstance(member, ast.Attribute) or not class_of_self(member.value):
        return None
    methods = flow.bindings_of(member)
    results = returned(methods[0]) if len(methods) == 1 and isinstance(methods[0], Def) else []
    tensor = _owner_of_flag(results[0]) if len(results) == 1 else None
    names = [each for each in ast.walk(tensor) if type(each) is ast.Name] if tensor else []
    is_own = {name.id for name in names} - {"next"} == {ast.unparse(member.value)}
    return ast.unparse(tensor) if tensor and is_own else None


def _owner_of_flag(test: ast.AST | None) -> ast.expr | None:
    if not isinstance(test, ast.Attribute) or test.attr != "is_cuda" or flow.bindings_of(test):
        return None
    tensor = test.value
    if isinstance(tensor, ast.Attribute) and tensor.attr == "data":
        tensor = tensor.value
    if isinstance(tensor, ast.Call) and library_name(tensor.func) == "builtins.next":
        return tensor if method_name(tensor.args[0]) == "parameters" else None
    kinds = value_of(tensor) - UNKNOWN - NONE
    is_tensor = not kinds or only(kinds, Tensor)
    # Options often have an `is_cuda` of their own.
    is_option = not kinds and _is_ever_set(project_of(test))
    return tensor if is_tensor and is_repeatable(tensor) and not is_option else None


@memo
def _is_ever_set(project: Project) -> bool:
    stores = (node for node in project.attributes_named("is_cuda") if not is_read(node))
    return any(stores) or bool(declarations_of(project, "is_cuda"))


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
