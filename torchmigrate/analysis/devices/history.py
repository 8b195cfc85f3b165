"""What may have happened to a tensor on one of the paths that lead to it."""

import ast

from torchmigrate.analysis import flow
from torchmigrate.analysis.devices.building import is_skipped_by_to
from torchmigrate.analysis.devices.moves import is_move
from torchmigrate.analysis.devices.placed import (
    MAX_STEPS,
    Trail,
    sources_of,
    step_back,
    upstream,
    where_along,
)
from torchmigrate.analysis.devices.places import Where
from torchmigrate.analysis.devices.sharing import shared_by
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Scalar, Tensor, only, some
from torchmigrate.analysis.memo import recursive
from torchmigrate.analysis.parts import Path
from torchmigrate.analysis.scopes import definitions, running_scope
from torchmigrate.analysis.syntax import ancestors, is_method_call, last_name, receiver
from torchmigrate.analysis.tensors.gradients import NO_GRAPH, contexts_of, holds_integers
from torchmigrate.analysis.tensors.operations import is_first_of_data
from torchmigrate.analysis.values import value_of
from torchmigrate.analysis.walks import reachable


def _makers(trail: Trail) -> list[Trail]:
    reached = upstream(trail, through_operations=False)
    return [each for each in reached if isinstance(each, Trail) and type(each.node) is ast.Call]


def is_moved_on_some_paths(trail: Trail) -> bool:
    """As after `if use_cuda: x = x.cuda()`."""
    return any(is_move(made.node) and not is_skipped_by_to(made.node) for made in _makers(trail))


def cpu_makers(trail: Trail) -> list[ast.Call]:
    """The calls that make the tensor on the CPU, unless some path moves it instead."""
    made = [maker.node for maker in _makers(trail) if where_along(maker) == Where.CPU]
    is_left = made and not is_moved_on_some_paths(trail)
    return [call for call in made if isinstance(call, ast.Call)] if is_left else []


def may_be_stray(trail: Trail) -> bool:
    return bool(cpu_makers(trail))


def may_be_fetched(start: Trail) -> bool:
    """Whether on some path the code brings the tensor to the CPU, to work on it there."""
    moves = (node for node in sources_of(start) if is_method_call(node, "cpu", "to"))
    return any(step_back(Trail(move)) == [Where.CPU] for move in moves)


def have_one_source(first: Trail, second: Trail) -> bool:
    """Whether their function computes both from one tensor alone, as it does two of its rows."""
    return _source(first) == _source(second)


def _source(trail: Trail) -> tuple[frozenset[ast.AST], Path]:
    scope = running_scope(trail.node)
    for _ in range(MAX_STEPS):
        found = shared_by(trail.node)
        earlier = [each for each in step_back(trail) if each is not Where.UNKNOWN or not found]
        if len(earlier) != 1 or not isinstance(sole := earlier[0], Trail):
            break
        if isinstance(sole.node, ast.arg) or running_scope(sole.node) is not scope:
            break
        trail = sole
    holders = definitions(trail.node) if isinstance(trail.node, ast.Name) else ()
    is_container = not only(value_of(trail.node) - UNKNOWN - NONE, Tensor)
    return frozenset(holders or [trail.node]), trail.path if is_container else ()


@recursive(empty=False, too_deep=False)
def is_sometimes_number(node: ast.AST) -> bool:
    """As `weight * extra` is, where one branch computes `extra` and the other sets it to 0."""
    if isinstance(node, ast.BinOp):
        sides = (node.left, node.right)
        tensors = [side for side in sides if some(value_of(side), Tensor)]
        tensors += filter(is_sometimes_number, sides)
        return bool(tensors) and all(map(is_sometimes_number, tensors))
    value = value_of(node) - NONE
    if bool(some(value, Scalar)) and bool(some(value, Tensor)):
        return True
    given = flow.origins(node) if isinstance(node, ast.Name) else None
    return any(is_sometimes_number(made) for made, path in given or () if made and not path)


def may_become_number(start: Trail) -> bool:
    return any(map(is_first_of_data, sources_of(start)))


def may_require_grad(start: Trail) -> bool:
    """Whether weights take part in it, with nothing on the way that cuts the graph."""
    trails = reachable([start], _graph_from, MAX_STEPS)
    return any(not _has_no_gradient(it.node) and Where.WEIGHTS in step_back(it) for it in trails)


def _graph_from(trail: Trail) -> list[Trail]:
    if _has_no_gradient(trail.node):
        return []
    if is_method_call(trail.node, "to", "cuda") and step_back(trail) == [Where.PLACED]:
        return [Trail(receiver(trail.node), (), trail.calls)]
    return [earlier for earlier in step_back(trail) if isinstance(earlier, Trail)]


def _has_no_gradient(node: ast.AST) -> bool:
    return (
        is_method_call(node, "detach", "state_dict")
        or (last_name(node) in ("data", "grad") and shared_by(node) is not None)
        or holds_integers(node)
        or any(not NO_GRAPH.isdisjoint(contexts_of(above)) for above in ancestors(node))
    )
