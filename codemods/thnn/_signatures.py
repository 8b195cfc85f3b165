"""Matches a call's arguments to a signature, to fill the holes of its replacement.

A signature lists the parameters in order. `k:WH` stands for two of them, width first, and fills
the hole `{k}` with a tuple in today's order. `name=value` may be left out, and `_` is not used.
"""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from torchmigrate.rewriting import Code

Argument = ast.expr | Code | str

_ORDER_TODAY = "BCTHW123456"


class _Parameter(NamedTuple):
    name: str
    axes: str
    default: str

    @property
    def width(self) -> int:
        return len(self.axes) or 1


class _Element(NamedTuple):
    """One of the `length` arguments that `*sequence` passes."""

    sequence: ast.expr
    place: int
    length: int


def bind(signature: str, given: list[ast.expr]) -> dict[str, Argument] | None:
    """None if the arguments do not fit, or it is unclear where `*args` ends."""
    declared = [_parsed(word) for word in signature.split()]
    waiting = _spread(given, declared)
    holes: dict[str, Argument] = {}
    for parameter in declared:
        taken, waiting = waiting[: parameter.width], waiting[parameter.width :]
        if len(taken) == parameter.width:
            holes[parameter.name] = _filling(taken, parameter.axes)
        elif parameter.default:
            holes[parameter.name] = parameter.default
        else:
            return None
    return None if waiting else holes


def declared_by(signature: str) -> tuple[str, dict[str, str]]:
    """The parameter list of a function with this signature, and each hole in terms of it."""
    head: list[str] = []
    holes = {}
    for place, (name, axes, default) in enumerate(map(_parsed, signature.split())):
        names = {axis: f"{name}_{axis.lower()}" for axis in axes}
        own = f"unused{place}" if name == "_" else name
        head += names.values() or [f"{own}={default}" if default else own]
        today = ", ".join(names[axis] for axis in sorted(axes, key=_ORDER_TODAY.index))
        holes[name] = f"({today}{',' * (len(axes) == 1)})" if axes else own
    return ", ".join(head), holes


def as_lambda(signature: str, code: str) -> Code:
    head, holes = declared_by(signature)
    return Code(f"lambda {head}: {code.format(**holes)}")


def _parsed(word: str) -> _Parameter:
    head, _, default = word.partition("=")
    name, _, axes = head.partition(":")
    return _Parameter(name, axes, default)


def _spread(given: list[ast.expr], declared: list[_Parameter]) -> list[ast.expr | _Element]:
    """A lone `*args` takes what is left over; each of several takes one group, such as a size."""
    stars = sum(isinstance(each, ast.Starred) for each in given)
    group_at = dict(_group_widths(declared))
    total = sum(parameter.width for parameter in declared)
    spread: list[ast.expr | _Element] = []
    for each in given:
        if isinstance(each, ast.Starred):
            length = total - len(given) + 1 if stars == 1 else group_at.get(len(spread), 0)
            if length < 1:
                return []
            spread += [_Element(each.value, place, length) for place in range(length)]
        else:
            spread.append(each)
    return spread


def _group_widths(declared: list[_Parameter]) -> Iterator[tuple[int, int]]:
    start = 0
    for parameter in declared:
        yield start, len(parameter.axes)
        start += parameter.width


def _filling(taken: list[ast.expr | _Element], axes: str) -> Argument:
    if not axes:
        return _code(taken[0])
    ordered = [taken[axes.index(axis)] for axis in sorted(axes, key=_ORDER_TODAY.index)]
    if isinstance(first := ordered[0], _Element):
        whole = [_Element(first.sequence, place, len(axes)) for place in range(len(axes))]
        if ordered == whole:
            return first.sequence
    return Code("({all})" if len(axes) > 1 else "({all},)", all=[_code(each) for each in ordered])


def _code(given: ast.expr | _Element) -> Argument:
    if isinstance(given, _Element):
        return Code(f"{{sequence}}[{given.place}]", sequence=given.sequence)
    return given
