"""What may have happened to a tensor on one of the paths that lead to it."""

import ast

from torchmigrate.analysis.devices.moves import is_move
from torchmigrate.analysis.devices.placed import (
    Trail,
    Where,
    step_back,
    upstream,
    where_along,
)
from torchmigrate.analysis.devices.weights import (
    is_skipped_by_to,
)
from torchmigrate.analysis.syntax import (
    last_name,
    literal,
    method_name,
)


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
    nodes = (each.node for each in upstream(start) if isinstance(each, Trail))
    return any(
        method_name(node) in ("cpu", "to") and step_back(Trail(node)) == [Where.CPU]
        for node in nodes
    )


def may_become_number(start: Trail) -> bool:
    """Whether it comes from `loss.data[0]`, which is migrated to `loss.item()`."""
    nodes = (each.node for each in upstream(start) if isinstance(each, Trail))
    return any(
        isinstance(node, ast.Subscript)
        and literal(node.slice) == 0
        and last_name(node.value) == "data"
        for node in nodes
    )
