"""What an expression can be. A `Value` is the set of kinds that it may take at run time."""

import ast
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Literal, TypeVar

from torchmigrate.analysis.modules import Module
from torchmigrate.analysis.syntax import NOT_LITERAL, AnyFunction, position, source_of

Dtype = Literal["float", "int", "byte", "bool", "comparison"]
"""`int` is any signed width. A `comparison` gave uint8 before torch 1.2 and gives bool now."""


@dataclass(frozen=True, slots=True)
class Unknown:
    pass


@dataclass(frozen=True, slots=True)
class Tensor:
    """None in a field means that it is not known."""

    dtype: Dtype | None = None
    rank: int | None = None


@dataclass(frozen=True, slots=True)
class Array:
    """A NumPy array or scalar."""

    dtype: Dtype | None = None
    rank: int | None = None


@dataclass(frozen=True, slots=True)
class Scalar:
    """A Python number, string or None. `number` is an int or a float, not known which."""

    type: Literal["int", "float", "number", "bool", "str", "bytes", "none"]
    constant: object = NOT_LITERAL


@dataclass(frozen=True, slots=True)
class Items:
    """A container; a dict's `element` is its values.

    `fields` holds each element of a tuple, or what a dict has under each of its `keys`.
    """

    type: Literal["list", "tuple", "set", "dict", "iterator"]
    element: "Value"
    fields: "tuple[Value, ...] | None" = None
    keys: tuple[object, ...] = ()


@dataclass(frozen=True, slots=True)
class Library:
    """A library's module, class or function, by its dotted name."""

    name: str


@dataclass(frozen=True, slots=True)
class Made:
    """What calling a library's class gave: a layer, an optimiser, a `torch.device`."""

    name: str
    call: ast.Call | None = None
    element: "Value | None" = None
    """What iterating over it gives."""


@dataclass(frozen=True, slots=True)
class Function:
    """A function of the project. If it is `bound`, calls do not pass its first parameter."""

    node: AnyFunction
    bound: bool = False
    partial: ast.Call | None = None
    """The call of `functools.partial` that made it."""


@dataclass(frozen=True, slots=True)
class Class:
    node: ast.ClassDef


@dataclass(frozen=True, slots=True)
class Instance:
    """An object of one of the project's classes. `self` may be of a subclass, so is not `exact`."""

    node: ast.ClassDef
    exact: bool = True


Kind = (
    Unknown
    | Tensor
    | Array
    | Scalar
    | Items
    | Library
    | Made
    | Function
    | Class
    | Instance
    | Module
)
Value = frozenset[Kind]
Wanted = TypeVar("Wanted", bound=Kind)

MAX_KINDS = 24
_MAX_NESTING = 3
_WITHOUT_PLACE = {Unknown, Tensor, Array, Scalar, Items}


def one(kind: Kind) -> Value:
    return frozenset((kind,))


NOTHING: Value = frozenset()
UNKNOWN = one(Unknown())
TENSOR = one(Tensor())
ARRAY = one(Array())
INT = one(Scalar("int"))
FLOAT = one(Scalar("float"))
NUMBER = one(Scalar("number"))
BOOL = one(Scalar("bool"))
STR = one(Scalar("str"))
NONE = one(Scalar("none", None))
DEVICE = one(Made("torch.device"))
SHAPE = one(Items("tuple", INT))


def union(values: Iterable[Value]) -> Value:
    parts = [*values]
    joined = parts[0] if len(parts) == 1 else NOTHING.union(*parts)
    if len(joined) <= MAX_KINDS:
        return joined
    joined = frozenset(map(_blurred, joined))
    return joined if len(joined) <= 4 * MAX_KINDS else UNKNOWN


def _blurred(kind: Kind) -> Kind:
    if isinstance(kind, Scalar) and kind.type != "none":
        return Scalar(kind.type)
    if isinstance(kind, Items):
        return Items(kind.type, UNKNOWN)
    return Made(kind.name) if isinstance(kind, Made) else kind


def each(value: Value, result: Callable[[Kind], Value]) -> Value:
    if len(value) == 1:
        return result(*value)
    return union(map(result, in_order(value)))


def in_order(kinds: Collection[Wanted]) -> Collection[Wanted]:
    """A set's own order differs between runs, and where a bounded walk stops would follow it."""
    return kinds if len(kinds) < 2 else sorted(kinds, key=_rank)


def _rank(kind: Kind) -> tuple[object, ...]:
    if type(kind) in _WITHOUT_PLACE:
        return (type(kind).__name__,)
    node = getattr(kind, "node", None) or getattr(kind, "call", None)
    place = (source_of(node).path, *position(node)) if node else ()
    return type(kind).__name__, place, getattr(kind, "name", "")


def items(
    type: Literal["list", "tuple", "set", "dict", "iterator"],
    element: Value,
    fields: tuple[Value, ...] | None = None,
    keys: tuple[object, ...] = (),
) -> Value:
    """A container, cut off where it nests so deeply that it may be nesting itself."""
    if _nesting(element) >= _MAX_NESTING:
        return one(Items(type, UNKNOWN))
    return one(Items(type, element, fields, keys))


def tuple_of(*fields: Value) -> Value:
    return items("tuple", union(fields), fields)


def _nesting(value: Value) -> int:
    return max((1 + _nesting(kind.element) for kind in value if type(kind) is Items), default=0)


def some(value: Value, wanted: type[Wanted]) -> list[Wanted]:
    """The kinds of one type that the value may be."""
    found: list[Wanted] = [kind for kind in value if type(kind) is wanted]
    return found if len(found) < 2 or wanted in _WITHOUT_PLACE else sorted(found, key=_rank)


def only(value: Value, wanted: type[Wanted]) -> list[Wanted]:
    """The same, but empty unless the value is surely of that type, or None."""
    found = some(value, wanted)
    others = value - NONE if found else NOTHING
    return found if len(found) == len(others) and others.issuperset(found) else []


def sole_constant(value: Value) -> object:
    """The one constant that the value always is, else NOT_LITERAL."""
    kind, *others = value or UNKNOWN
    return kind.constant if isinstance(kind, Scalar) and not others else NOT_LITERAL
