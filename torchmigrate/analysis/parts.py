"""How to point at something inside the container that an expression gives."""

import ast
from typing import NamedTuple

from torchmigrate.analysis.names import is_call_of
from torchmigrate.analysis.syntax import literal

Key = int | str | None
"""An index, a dict's key, or None for any element."""

Path = tuple[Key, ...]
"""The way into nested containers."""


class Part(NamedTuple):
    """An expression, or with a path, something inside the container that it gives.

    `node` is None where the trail leaves the project.
    """

    node: ast.AST | None
    path: Path = ()


OUTSIDE = Part(None)


def key_of(node: ast.AST | None) -> Key:
    key = literal(node)
    return key if type(key) is str or (type(key) is int and key >= 0) else None


def can_match(first: Key, second: Key) -> bool:
    return first is None or second is None or first == second


def index_in(container: ast.Tuple | ast.List, element: ast.AST) -> int:
    return next(index for index, held in enumerate(container.elts) if held is element)


def element_part(element: ast.expr) -> Part:
    """What one element of a list or of a call's arguments stands for: `x`, or any of `*x`."""
    return Part(element.value, (None,)) if isinstance(element, ast.Starred) else Part(element)


def unpacked(part: Part) -> Part:
    """`x` itself for the first of `x, y`, so that what is known of it does not hang on `y`."""
    node, path = part
    if not path or type(node) is not ast.Tuple or not isinstance(index := path[0], int):
        return part
    is_plain = index < len(node.elts) and ast.Starred not in map(type, node.elts)
    return Part(node.elts[index], path[1:]) if is_plain else part


def written_entries(node: ast.AST | None) -> dict[object, ast.expr]:
    """What `{"key": value}` or `dict(key=value)` holds. A computed key is NOT_LITERAL."""
    if isinstance(node, ast.Dict):
        return dict(zip(map(literal, node.keys), node.values, strict=True))
    named = node.keywords if is_call_of(node, "builtins.dict") else ()
    return {given.arg: given.value for given in named}
