"""Which of the project's functions a call runs, and which calls run a function."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from torchmigrate.analysis import flow, values
from torchmigrate.analysis.classes import (
    class_of,
    family,
    find_method,
    is_autograd_function,
    is_torch_module,
    own_members,
    project_lineage,
    self_attributes,
    self_parameter,
    subclasses,
)
from torchmigrate.analysis.kinds import Class, Function, Instance, Kind, Value, only, some
from torchmigrate.analysis.library import KEEPS_MODULE, WRAPS_MODULE, is_distinctive_method_name
from torchmigrate.analysis.memo import derived, memo, recursive
from torchmigrate.analysis.names import near_readers, other_districts, qualified_name, readers
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.passing import Site, is_transparent
from torchmigrate.analysis.scopes import reads_within
from torchmigrate.analysis.syntax import (
    AnyFunction,
    Def,
    argument,
    call_given,
    call_of,
    decorated_with,
    is_read,
    last_name,
    method_called_on,
    method_name,
    parameters,
    parent,
    position,
    project_of,
    source_of,
)
from torchmigrate.sources.project import Project, parsed

_ONLY_INSPECT = {
    f"builtins.{name}" for name in ("super", "isinstance", "issubclass", "print", "type")
}


class Callers(NamedTuple):
    sites: tuple[Site, ...]
    escapes: bool
    """Whether it is also handed to code that we cannot see, as a callback or to a decorator."""


def sites(call: ast.Call) -> list[Site]:
    """The project's functions that a call can run: overrides, `__init__` and `forward` too."""
    return _sites_for(call, values.value_of(call.func))


@memo
def _sites_for(call: ast.Call, callee: Value) -> list[Site]:
    found = {
        Site(call, target.node, target.bound, target.partial)
        for kind in callee
        for target in functions_run_by(kind)
    }
    if len(found) < 2:
        return list(found)
    return sorted(found, key=lambda site: (source_of(site.function).path, position(site.function)))


def sites_of_partial(call: ast.Call) -> list[Site]:
    """For `functools.partial(function, ...)`, what it passes to a function of the project."""
    if last_name(call.func) != "partial" or qualified_name(call.func) != "functools.partial":
        return []
    functions = only(values.value_of(argument(call, 0)), Function)
    if any(each.partial for each in functions):
        return []
    return [Site(call, each.node, each.bound, call) for each in functions]


def functions_run_by(kind: Kind) -> list[Function]:
    if isinstance(kind, Function):
        return [kind]
    if isinstance(kind, Class):
        methods = [find_method(kind.node, "__init__")]
    elif isinstance(kind, Instance):
        classes = [kind.node, *(() if kind.exact else subclasses(kind.node))]
        methods = [_method_for_calling(cls) for cls in classes]
    else:
        return []
    return [Function(method, bound=True) for method in methods if method]


def _method_for_calling(cls: ast.ClassDef) -> Def | None:
    runs_forward = is_torch_module(cls) or is_autograd_function(cls)
    return find_method(cls, "__call__") or (find_method(cls, "forward") if runs_forward else None)


def sites_returning(call: ast.Call) -> list[Site]:
    """The sites whose result the call gives, which leaves out constructors."""
    return [] if some(values.value_of(call.func), Class) else sites(call)


def functions_returning(call: ast.Call) -> list[AnyFunction]:
    return [site.function for site in sites_returning(call)]


@recursive(empty=Callers((), escapes=False), too_deep=Callers((), escapes=True))
def callers(function: AnyFunction) -> Callers:
    """Every call in the project that can run the function."""
    found: list[Site] = []
    escapes = not isinstance(function, ast.Lambda) and not _plainly_decorated(function)
    for use in _uses(function):
        if use is None:
            escapes = True
        elif call := call_of(use):
            found += [site for site in sites(call) if site.function is function]
        elif call := call_given(use):
            is_followed = sites(call) or (sites_of_partial(call) and use is call.args[0])
            escapes |= not is_followed and qualified_name(call.func) not in _NOT_CALLING
    ordered = sorted(set(found), key=lambda site: (source_of(site.call).path, position(site.call)))
    return Callers(tuple(ordered), escapes)


_RUN_THE_SAME = {*WRAPS_MODULE, "copy.deepcopy"}
_NOT_CALLING = {*_ONLY_INSPECT, *_RUN_THE_SAME}


def _plainly_decorated(function: Def) -> bool:
    """Whether its decorators pass their caller's arguments on as they are."""
    plain = ("staticmethod", "classmethod", "overrides", "override", "no_grad", "abstractmethod",
             "once_differentiable", "contextmanager", "script_method", "script")  # fmt: skip
    called = [each.func if isinstance(each, ast.Call) else each for each in function.decorator_list]
    return all(last_name(each) in plain or is_transparent(each) for each in called)


def _uses(function: AnyFunction) -> Iterator[ast.AST | None]:
    """The expressions that can be the function, or an object or class that runs it when called."""
    if isinstance(function, ast.Lambda):
        yield from _holders(function)
    elif not (cls := class_of(function)):
        yield from _unseen_uses(function)
        for mention in near_readers(function):
            yield from _holders(mention)
    else:
        yield from _method_uses(function, cls)


def _unseen_uses(definition: ast.AST) -> list[None]:
    return [None] if other_districts(definition) else []


def _method_uses(method: Def, cls: ast.ClassDef) -> Iterator[ast.AST | None]:
    yield from _unseen_uses(cls)
    if method.name == "__init__":
        for heir in (cls, *subclasses(cls)):
            yield from (*_on_super(heir, "__init__"), *_on_class(heir).get("__init__", ()))
        for heir in _heirs(cls, method):
            yield from (maker.func if maker else None for maker in constructions(heir))
        return
    names = [method.name]
    if method.name == "forward" and decorated_with(method, "staticmethod"):
        names.append("apply")
    elif method.name in ("forward", "__call__"):
        yield from objects_running(method, cls)
    for name in names:
        yield from [None] if _is_named_far_away(cls, name) else []
        for mention in filter(is_read, _mentions(cls, name)):
            yield from _holders(mention)


def objects_running(method: Def, cls: ast.ClassDef) -> list[ast.AST | None]:
    """The expressions that can be an object whose class has this very method."""
    return [use for heir in _heirs(cls, method) for use in instance_uses(heir)]


def member_reads(cls: ast.ClassDef, name: str) -> list[ast.Attribute]:
    """The reads of something that a class's body defines, on the class or on its objects."""
    return list(filter(is_read, _on_family(cls, name)))


def _is_named_far_away(cls: ast.ClassDef, name: str) -> bool:
    sources = project_of(cls).dotting(name) if is_distinctive_method_name(name) else ()
    return bool(project_of(cls).far_from(source_of(cls), sources))


def _mentions(cls: ast.ClassDef, name: str) -> Iterable[ast.Attribute]:
    """The attributes that may be this member of the class."""
    if not is_distinctive_method_name(name):
        return _on_family(cls, name)
    # These count as the method even on an object that cannot be traced.
    by_method = _mentions_by_method(project_of(cls), name, source_of(cls).district)
    return [each for own in own_members(cls, name) for each in by_method.get(own, ())]


@derived
def _mentions_by_method(
    project: Project, name: str, district: str
) -> dict[ast.AST, list[ast.Attribute]]:
    found: dict[ast.AST, list[ast.Attribute]] = {}
    for source in parsed(project.dotting(name), district):
        for each in source.index.attributes.get(name, ()):
            for kind in some(values.value_of(each), Function):
                found.setdefault(kind.node, []).append(each)
    return found


def _on_family(cls: ast.ClassDef, name: str) -> Iterator[ast.Attribute]:
    for kin in family(cls):
        yield from self_attributes(kin).get(name, ())
    for heir in (cls, *subclasses(cls)):
        yield from attributes_on_objects(heir).get(name, ())
        yield from _on_class(heir).get(name, ())
        yield from _on_super(heir, name)


@memo
def _on_class(cls: ast.ClassDef) -> dict[str, list[ast.Attribute]]:
    return _attributes_on(_class_mentions(cls))


def _on_super(cls: ast.ClassDef, name: str) -> list[ast.Attribute]:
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


def _heirs(cls: ast.ClassDef, method: Def) -> list[ast.ClassDef]:
    return [heir for heir in (cls, *subclasses(cls)) if find_method(heir, method.name) is method]


def _holders(node: ast.AST) -> list[ast.AST | None]:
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
    found += _unseen_uses(cls)
    for use in (use for mention in _class_mentions(cls) for use in _holders(mention)):
        if use is None or (call := call_of(use)):
            found.append(call if use else None)
        elif (call := call_given(use)) and not sites(call):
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
