"""Which elements of tensors were Python numbers, and where that shows."""

import ast

from torchmigrate.analysis.flow import (
    assigned,
    consumers,
    origins,
    producers,
    trace_forward,
)
from torchmigrate.analysis.kinds import Scalar, Tensor, only, some
from torchmigrate.analysis.library.ranks import rank_of
from torchmigrate.analysis.parts import Path
from torchmigrate.analysis.syntax import (
    call_given,
    comma_separated,
    enclosing_def,
    is_read,
    last_name,
    literal,
    method_name,
    own_nodes,
    parent,
    text_of,
)
from torchmigrate.analysis.tensors.operations import is_first_of_data
from torchmigrate.analysis.tensors.plain import (
    is_listed_with_plain,
    needs_number,
    needs_tensor,
    was_made_plain,
    was_plain_tensor,
)
from torchmigrate.analysis.tensors.usage import later_uses
from torchmigrate.analysis.values import value_of, value_of_parts

MESSAGE = "an element of a tensor is now a tensor, not a Python number"
JOINS = ("cat", "stack")


def gave_number(node: ast.AST) -> bool:
    if not isinstance(node, ast.Subscript) or not is_read(node):
        return False
    if any(
        isinstance(it, ast.Slice) or type(literal(it)) is str for it in comma_separated(node.slice)
    ):
        return False
    results, wholes = only(value_of(node), Tensor), only(value_of(node.value), Tensor)
    if not results or not wholes:
        return False
    if _is_token_of_step(node):
        was_number: object = True
    elif all(kind.rank == 0 for kind in results) and all(kind.rank for kind in wholes):
        was_number = was_plain_tensor(node.value) or (
            (shows(node) or _overwrites(node)) and was_made_plain(node.value)
        )
    else:
        # A row would have changed with its tensor then too, and so have been of no use.
        was_number = (
            not any(kind.rank for kind in results)
            and any(only(value_of_parts(assigned(each)), Scalar) for each in _overwrites(node))
            and _is_collected(node)
        )
    return bool(was_number) and not any(map(needs_tensor, consumers(node)))


def _is_token_of_step(node: ast.Subscript) -> bool:
    """`hypothesis.append(tokens[step][beam])`, where little is seen of the later steps."""
    wholes, index = only(value_of(node.value), Tensor), value_of(node.slice)
    if {(kind.dtype, kind.rank) for kind in wholes} - {("int", None)} != {("int", 1)}:
        return False
    ranks = {rank_of(frozenset([kind])) for kind in index}
    return ranks - {None} == {0} and is_listed_with_plain(node.value) and _is_collected(node)


def shows(node: ast.AST) -> bool:
    """Whether it matters that this is a number. `n += 1` would change the tensor."""
    uses = consumers(node)
    is_updated = any(getattr(parent(use), "target", None) is use for use in uses)
    return (
        is_updated
        or _is_collected(node)
        or any(map(needs_number, later_uses(node, arithmetic=True)))
    )


def _is_collected(node: ast.AST) -> bool:
    """Whether it ends up in a list or dictionary of which no tensor is made."""
    holders = map(parent, consumers(node))
    is_held = any(isinstance(each, ast.Dict) or method_name(each) == "append" for each in holders)
    return is_held and not is_joined(node)


def is_joined(node: ast.AST, path: Path = ()) -> bool:
    takers = [call_given(part.node) for part in trace_forward(node, path) if part.node]
    return any(call and (last_name(call.func) or "").endswith(JOINS) for call in takers)


def _overwrites(node: ast.Subscript) -> list[ast.Subscript]:
    """The assignments to the same place that follow while the element is kept."""
    function = enclosing_def(node) if is_kept(node) else None
    return [
        each
        for each in (own_nodes(function) if function else ())
        if isinstance(each, ast.Subscript) and not is_read(each) and each.lineno >= node.lineno
        if text_of(each) == text_of(node)
    ]


def is_kept(read: ast.AST) -> bool:
    above = parent(read)
    if isinstance(above, ast.Tuple | ast.List):
        return is_kept(above)
    return isinstance(above, ast.Assign | ast.Dict) or method_name(above) in ("append", "insert")


def is_element(key: ast.AST, steps: int = 6) -> bool:
    """Whether it can come from indexing or iterating over a tensor, and is not mended there."""
    if isinstance(key, ast.Subscript) and some(value_of(key.value), Tensor):
        return not is_first_of_data(key) and not gave_number(key)
    if isinstance(key, ast.Subscript):
        return _is_within_tensor(key)
    return steps > 0 and any(
        _is_within_tensor(maker, path) if path else is_element(maker, steps - 1)
        for maker, path in origins(key) or ()
        if maker and not (path and path[0] is not None)
    )


def _is_within_tensor(node: ast.AST, path: Path = ()) -> bool:
    return any(way and some(value_of(maker), Tensor) for maker, way in producers(node, path))
