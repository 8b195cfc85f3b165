"""Whether calls can be made more than once between two backward passes."""

import ast
from collections.abc import Sequence
from itertools import combinations

from torchmigrate.analysis.calls import callers
from torchmigrate.analysis.conditions import exclude_each_other
from torchmigrate.analysis.scopes import running_scope
from torchmigrate.analysis.syntax import (
    AnyFunction,
    Comprehension,
    Loop,
    ancestors,
    calls_under,
    is_inside,
    position,
    same_code,
)
from torchmigrate.analysis.tensors.gradients import is_without_grad, trains

_CALLERS_TO_FOLLOW = 4


def repeats_in_graph(calls: Sequence[ast.Call], made: ast.AST, depth: int = 0) -> bool:
    """Calls of the object that `made` gave, or of the functions that call it."""
    calls = [call for call in calls if not is_without_grad(call)]
    recording = sorted((call for call in calls if not depth or _may_train(call)), key=position)
    if any(_is_looped(call, made) for call in recording):
        return True
    if any(_share_graph(*pair) for pair in combinations(recording, 2)):
        return True
    functions = [
        scope
        for scope in set(map(running_scope, calls))
        if isinstance(scope, AnyFunction) and not is_inside(made, scope) and not trains(scope)
    ]
    outer = [site.call for function in functions for site in callers(function).sites]
    return depth < _CALLERS_TO_FOLLOW and bool(outer) and repeats_in_graph(outer, made, depth + 1)


def _may_train(call: ast.Call) -> bool:
    scope = running_scope(call)
    return getattr(scope, "name", None) == "forward" or trains(scope)


def _is_looped(call: ast.Call, made: ast.AST) -> bool:
    loops = (above for above in ancestors(call) if isinstance(above, Loop | Comprehension))
    return any(not is_inside(made, loop) and not trains(loop) for loop in loops)


def _share_graph(first: ast.Call, second: ast.Call) -> bool:
    scope = running_scope(first)
    if running_scope(second) is not scope or not same_code(first.func, second.func):
        return False
    between = (c for c in calls_under(scope) if position(first) < position(c) < position(second))
    return not exclude_each_other(first, second) and not any(map(trains, between))
