"""Where the project's classes are instantiated, and where their objects go."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence

from torchmigrate.analysis import calls, flow
from torchmigrate.analysis.classes import (
    family,
    find_method,
    project_lineage,
    self_attributes,
    self_parameter,
    subclasses,
)
from torchmigrate.analysis.library import KEEPS_MODULE, WRAPS_MODULE
from torchmigrate.analysis.memo import derived, memo, recursive
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.readers import near_readers, other_districts, readers
from torchmigrate.analysis.scopes import reads_within
from torchmigrate.analysis.syntax import (
    Def,
    call_given,
    call_of,
    decorated_with,
    is_read,
    method_called_on,
    method_name,
    parameters,
    parent,
)

_ONLY_INSPECT = {
    f"builtins.{name}" for name in ("super", "isinstance", "issubclass", "print", "type")
}
_RUN_THE_SAME = {*WRAPS_MODULE, "copy.deepcopy"}
NOT_CALLING = _ONLY_INSPECT | _RUN_THE_SAME


def unseen_uses(definition: ast.AST) -> list[None]:
    return [None] if other_districts(definition) else []


def objects_running(method: Def, cls: ast.ClassDef) -> list[ast.AST | None]:
    """The expressions that can be an object whose class has this very method."""
    return [use for heir in heirs(cls, method) for use in instance_uses(heir)]


def member_reads(cls: ast.ClassDef, name: str) -> list[ast.Attribute]:
    """The reads of something that a class's body defines, on the class or on its objects."""
    return list(filter(is_read, on_family(cls, name)))


def on_family(cls: ast.ClassDef, name: str) -> Iterator[ast.Attribute]:
    for kin in family(cls):
        yield from self_attributes(kin).get(name, ())
    for heir in (cls, *subclasses(cls)):
        yield from attributes_on_objects(heir).get(name, ())
        yield from on_class(heir).get(name, ())
        yield from on_super(heir, name)


@memo
def on_class(cls: ast.ClassDef) -> dict[str, list[ast.Attribute]]:
    return _attributes_on(_class_mentions(cls))


def on_super(cls: ast.ClassDef, name: str) -> list[ast.Attribute]:
    uses = (parent(parent(word)) for word in reads_within(cls, "super"))
    return [use for use in uses if isinstance(use, ast.Attribute) and use.attr == name]


@recursive(empty={}, too_deep={})
def attributes_on_objects(cls: ast.ClassDef) -> dict[str, list[ast.Attribute]]:
    """The attributes used on objects of this very class, other than on a method's own `self`."""
    return _attributes_on(instance_uses(cls))


def _attributes_on(uses: Iterable[ast.AST | None]) -> dict[str, list[ast.Attribute]]:
    found: dict[str, list[ast.Attribute]] = {}
    for use in uses:
        if use and isinstance(above := parent(use), ast.Attribute):
            found.setdefault(above.attr, []).append(above)
    return found


def heirs(cls: ast.ClassDef, method: Def) -> list[ast.ClassDef]:
    return [heir for heir in (cls, *subclasses(cls)) if find_method(heir, method.name) is method]


def holders(node: ast.AST) -> list[ast.AST | None]:
    if call_of(node) or isinstance(parent(node), ast.Attribute):
        return [node]
    return [found for found, path in flow.trace_forward(node) if not path]


def _class_mentions(cls: ast.ClassDef) -> list[ast.AST]:
    """Its name, and the first parameter of its class methods."""
    return [*near_readers(cls), *_uses_of_cls(cls)]


@memo
def _uses_of_cls(cls: ast.ClassDef) -> list[ast.AST]:
    methods = [
        each for each in cls.body if isinstance(each, Def) and decorated_with(each, "classmethod")
    ]
    return [use for method in methods for first in parameters(method)[:1] for use in readers(first)]


@recursive(empty=(), too_deep=(None,))
def constructions(cls: ast.ClassDef) -> Sequence[ast.Call | None]:
    """The calls that make an object of this very class. None stands for unseen ones."""
    inherited = (use for base in project_lineage(cls)[1:] for use in _uses_of_cls(base))
    found: list[ast.Call | None] = [None] if any(map(call_of, inherited)) else []
    found += unseen_uses(cls)
    for use in (use for mention in _class_mentions(cls) for use in holders(mention)):
        if use is None or (call := call_of(use)):
            found.append(call if use else None)
        elif (call := call_given(use)) and not calls.sites(call):
            found += [] if qualified_name(call.func) in _ONLY_INSPECT else [None]
    return tuple(dict.fromkeys(found))


@recursive(empty=(), too_deep=(None,))
def instance_uses(cls: ast.ClassDef) -> Sequence[ast.AST | None]:
    """The expressions that can be an object of this very class, but for `self` in `self.x`."""
    selves = [use for owner in project_lineage(cls) for use in _selves_handed_on(owner)]
    made = constructions(cls)
    uses = _objects_from([*selves, *filter(None, made)])
    return (*uses, None) if None in made else uses


@memo
def _selves_handed_on(cls: ast.ClassDef) -> list[ast.AST]:
    return [
        use
        for method in cls.body
        if isinstance(method, Def) and (instance := self_parameter(method))
        for use in readers(instance)
        if not isinstance(parent(use), ast.Attribute) and not _is_inspected(use)
    ]


def _is_inspected(use: ast.AST) -> bool:
    call = call_given(use)
    return bool(call and qualified_name(call.func) in _ONLY_INSPECT)


@recursive(empty=(), too_deep=(None,))
def object_uses(maker: ast.AST) -> Sequence[ast.AST | None]:
    """Like `flow.consumers`, but also on through `.cuda()`, `.eval()` and `DataParallel`."""
    return _objects_from([maker])


def _objects_from(makers: Sequence[ast.AST]) -> tuple[ast.AST | None, ...]:
    return tuple(use for use, path in flow.trace(map(Part, makers), _object_step) if not path)


@derived
def _object_step(part: Part) -> Sequence[Part]:
    same = _same_module(part.node) if part.node and not part.path else ()
    return [*flow.destinations(part), *map(Part, same)]


def _same_module(use: ast.AST) -> list[ast.AST]:
    if (call := method_called_on(use)) and method_name(call) in KEEPS_MODULE:
        return [call]
    if (call := call_given(use)) and qualified_name(call.func) in _RUN_THE_SAME:
        return [call]
    above = parent(use)
    return [above] if isinstance(above, ast.Attribute) and above.attr == "module" else []


def calls_through(node: ast.AST) -> list[ast.Call]:
    """The calls of what an expression gives: of a layer that it makes, or a function it names."""
    return [call for use in object_uses(node) if use and (call := call_of(use))]
