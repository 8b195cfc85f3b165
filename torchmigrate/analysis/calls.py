"""Which of the project's functions a call runs, and which calls run a function."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from torchmigrate.analysis import instances, values
from torchmigrate.analysis.classes import (
    class_of,
    find_method,
    is_autograd_function,
    is_torch_module,
    own_members,
    subclasses,
)
from torchmigrate.analysis.kinds import Class, Function, Instance, Kind, Value, only, some
from torchmigrate.analysis.library import is_distinctive_method_name
from torchmigrate.analysis.memo import derived, memo, recursive
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.passing import Site, is_transparent
from torchmigrate.analysis.readers import near_readers
from torchmigrate.analysis.syntax import (
    AnyFunction,
    Def,
    argument,
    call_given,
    call_of,
    calls_under,
    decorated_with,
    is_read,
    last_name,
    position,
    project_of,
    source_of,
)
from torchmigrate.sources.project import Project, parsed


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


def functions_called_in(code: ast.AST) -> list[AnyFunction]:
    return [site.function for call in calls_under(code) for site in sites(call)]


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
            escapes |= not is_followed and qualified_name(call.func) not in instances.NOT_CALLING
    ordered = sorted(set(found), key=lambda site: (source_of(site.call).path, position(site.call)))
    return Callers(tuple(ordered), escapes)


def _plainly_decorated(function: Def) -> bool:
    """Whether its decorators pass their caller's arguments on as they are."""
    plain = ("staticmethod", "classmethod", "overrides", "override", "no_grad", "abstractmethod",
             "once_differentiable", "contextmanager", "script_method", "script")  # fmt: skip
    called = [each.func if isinstance(each, ast.Call) else each for each in function.decorator_list]
    return all(last_name(each) in plain or is_transparent(each) for each in called)


def _uses(function: AnyFunction) -> Iterator[ast.AST | None]:
    """The expressions that can be the function, or an object or class that runs it when called."""
    if isinstance(function, ast.Lambda):
        yield from instances.holders(function)
    elif not (cls := class_of(function)):
        yield from instances.unseen_uses(function)
        for mention in near_readers(function):
            yield from instances.holders(mention)
    else:
        yield from _method_uses(function, cls)


def _method_uses(method: Def, cls: ast.ClassDef) -> Iterator[ast.AST | None]:
    yield from instances.unseen_uses(cls)
    if method.name == "__init__":
        for heir in (cls, *subclasses(cls)):
            yield from (
                *instances.on_super(heir, "__init__"),
                *instances.on_class(heir).get("__init__", ()),
            )
        for heir in instances.heirs(cls, method):
            yield from (maker.func if maker else None for maker in instances.constructions(heir))
        return
    names = [method.name]
    if method.name == "forward" and decorated_with(method, "staticmethod"):
        names.append("apply")
    elif method.name in ("forward", "__call__"):
        yield from instances.objects_running(method, cls)
    for name in names:
        yield from [None] if _is_named_far_away(cls, name) else []
        for mention in filter(is_read, _mentions(cls, name)):
            yield from instances.holders(mention)


def _is_named_far_away(cls: ast.ClassDef, name: str) -> bool:
    sources = project_of(cls).dotting(name) if is_distinctive_method_name(name) else ()
    return bool(project_of(cls).far_from(source_of(cls), sources))


def _mentions(cls: ast.ClassDef, name: str) -> Iterable[ast.Attribute]:
    """The attributes that may be this member of the class."""
    if not is_distinctive_method_name(name):
        return instances.on_family(cls, name)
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
