"""Let tensor types chosen by `is_cuda` follow that tensor to any device.

`torch.cuda.FloatTensor if x.is_cuda else torch.FloatTensor` gives the CPU's type when `x` is on
MPS, and the current GPU's when `x` is on another. What the type makes now goes where `x` is.

```diff
-        rows = FloatTensor(x.size(0), 2).fill_(1)
+        rows = FloatTensor(x.size(0), 2).to(x.device).fill_(1)
```

A function that is passed the flag gets a `device` parameter too. A type that the program's own
switch chooses stays, and so do uses in other functions.
"""

import ast
from collections.abc import Sequence
from itertools import filterfalse

from torchmigrate.analysis import calls
from torchmigrate.analysis.conditions import Branching, enclosing_choice
from torchmigrate.analysis.devices.leaders import leader_of
from torchmigrate.analysis.devices.moves import is_move
from torchmigrate.analysis.devices.repeating import holds_the_same_at
from torchmigrate.analysis.devices.spellings import CUDA_TYPES, cuda_type
from torchmigrate.analysis.devices.takers import final_uses
from torchmigrate.analysis.devices.tensor_types import cast_to
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.scopes import running_scope, sole_parameter, unused_name
from torchmigrate.analysis.syntax import (
    Def,
    block_of,
    call_of,
    is_inside,
    last_name,
    method_called_on,
    names_under,
    parent,
    same_code,
    statement_of,
    targets_of,
)
from torchmigrate.analysis.torch_names import CPU_TYPES
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Edit, add_parameter, change_call
from torchmigrate.rewriting.layout import indent_of

from ._intent import asks_tensors_for_cuda
from ._moving import moved_to
from ._threading import extensible_calls, parameter_name
from ._variable import Choice, set_before

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="0.4", applies=asks_tensors_for_cuda)


@codemod.on_reference(*CPU_TYPES)
def cpu_half(mention: ast.expr) -> Outcomes:
    choice = enclosing_choice(mention)
    if choice is None or not _stands_in_for_cuda(mention, choice):
        choice = _overruled_by(mention)
    if choice:
        yield from _followed(mention, choice, final_uses(mention))


@codemod.on_reference("torch.cuda")
def cuda_package(mention: ast.expr) -> Outcomes:
    """As in `tt = torch.cuda if x.is_cuda else torch`."""
    choice = parent(mention)
    if isinstance(choice, ast.IfExp) and qualified_name(choice.orelse) == "torch":
        members = map(parent, final_uses(mention))
        types = [each for each in members if f"torch.cuda.{last_name(each)}" in CUDA_TYPES]
        yield from _followed(mention, choice, types)


def _followed(mention: ast.expr, choice: Branching, types: Sequence[ast.AST]) -> Outcomes:
    made = [
        call
        for use in types
        if (call := call_of(use) or cast_to(use))
        and running_scope(call) is running_scope(choice)
        and not is_move(method_called_on(call) or use)
    ]
    if made and (found := _leaders_device(choice, made) or _passed_device(choice.test)):
        moves = [moved_to(call, found.device) for call in made]
        yield Fix(mention, "follows a tensor only when that is on CUDA", *moves, *found.edits)


def _stands_in_for_cuda(mention: ast.expr, choice: Branching) -> bool:
    if isinstance(choice, ast.If):
        is_other = any(is_inside(mention, statement) for statement in choice.orelse)
        return is_other and any(cuda_type(n) for each in choice.body for n in ast.walk(each))
    is_other = mention in ast.walk(choice.orelse)
    return is_other and any(map(cuda_type, ast.walk(choice.body)))


def _overruled_by(mention: ast.expr) -> ast.If | None:
    """The `if` right after `dtype = torch.FloatTensor`, which makes that a CUDA type."""
    targets = targets_of(statement := parent(mention))
    if not targets or not isinstance(statement, ast.Assign):
        return None
    block = block_of(statement)
    for check in block[block.index(statement) + 1 :][:1]:
        if isinstance(check, ast.If) and not check.orelse:
            again = (it for it in check.body if isinstance(it, ast.Assign) and cuda_type(it.value))
            return check if any(same_code(it.targets[0], targets[0]) for it in again) else None
    return None


def _leaders_device(choice: Branching, made: list[ast.Call]) -> Choice | None:
    leader = leader_of(choice.test, choice)
    if leader is None:
        return None
    if all(_asks_the_same(choice.test, call) for call in made):
        return Choice(f"{leader}.device")
    # The leader's variable is reused before then, so its device is kept.
    first = next(
        statement
        for statement in block_of(statement_of(choice))
        if (
            any(same_code(node, choice.test) for node in ast.walk(statement))
            and _asks_the_same(choice.test, statement)
        )
        or statement is statement_of(choice)
    )
    if indent_of(first) is None or not leader.isidentifier():
        return None
    return set_before(first, unused_name(f"{leader}_device", choice), f"{leader}.device")


def _asks_the_same(test: ast.expr, at: ast.AST) -> bool:
    names = filterfalse(qualified_name, names_under(test))
    return leader_of(test, at) is not None and all(holds_the_same_at(name, at) for name in names)


def _passed_device(flag: ast.expr) -> Choice | None:
    """For a flag that every caller takes from a tensor. Outside callers get `.to(None)`."""
    function = running_scope(flag)
    if not (parameter := sole_parameter(flag)) or not isinstance(function, Def):
        return None
    name = parameter_name(function)
    if name is None or not is_inside(parameter, function) or not extensible_calls(function):
        return None
    edits: list[Edit] = [add_parameter(function, name)]
    for call in extensible_calls(function):
        given = next(s for s in calls.sites(call) if s.function is function).argument_for(parameter)
        if not isinstance(given, ast.AST) or not (leader := leader_of(given, call)):
            return None
        edits.append(change_call(call, keywords={name: f"{leader}.device"}))
    return Choice(name, edits)
