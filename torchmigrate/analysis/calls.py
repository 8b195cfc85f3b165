"""Which of the project's functions a call runs, and which calls run a function."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from torchmigrate.analysis import flow, values
from torchmigrate.analysis.classes import (
    class_of,
    derives_from,
    find_method,
    is_torch_module,
    project_lineage,
    self_parameter,
    subclasses,
)
from torchmigrate.analysis.kinds import Class, Function, Instance, Kind, some
from torchmigrate.analysis.library import KEEPS_MODULE, WRAPS_MODULE
from torchmigrate.analysis.memo import recursive
from torchmigrate.analysis.names import qualified_name, readers
from torchmigrate.analysis.syntax import (
    AnyFunction,
    Def,
    call_given,
    call_of,
    decorated_with,
    is_read,
    method_called_on,
    method_name,
    parameters,
    parent,
    position,
    project_of,
    source_of,
)
from torchmigrate.sources.project import Project


class Hidden(Enum):
    ARGUMENT = "may be passed through *args or **kwargs"


HIDDEN = Hidden.ARGUMENT
_ONLY_INSPECT = {
    f"builtins.{name}" for name in ("super", "isinstance", "issubclass", "print", "type")
}


@dataclass(frozen=True, slots=True)
class Site:
    """A call, with one function that it can run. A `bound` call does not pass `self` or `ctx`."""

    call: ast.Call
    function: AnyFunction
    bound: bool

    @property
    def positional(self) -> list[ast.arg]:
        return parameters(self.function)[self.bound :]

    def argument_for(self, parameter: ast.arg) -> ast.expr | Hidden | None:
        """None if the call leaves the parameter to its default."""
        for named in self.call.keywords:
            if named.arg == parameter.arg:
                return named.value
        if parameter in self.positional:
            index = self.positional.index(parameter)
            if any(isinstance(given, ast.Starred) for given in self.call.args[: index + 1]):
                return HIDDEN
            if index < len(self.call.args):
                return self.call.args[index]
        elif parameter not in self.function.args.kwonlyargs:
            return HIDDEN
        return HIDDEN if any(named.arg is None for named in self.call.keywords) else None

    def parameter_for(self, given: ast.AST) -> ast.arg | None:
        declared = [*self.positional, *self.function.args.kwonlyargs]
        return next((found for found in declared if self.argument_for(found) is given), None)

    def parameters_under(self, starred: ast.Starred, index: int | None) -> list[ast.arg]:
        """The parameters that one element of `*args`, or any, can land on."""
        rest = self.positional[self.call.args.index(starred) :]
        return rest if index is None else rest[index : index + 1]


class Callers(NamedTuple):
    sites: tuple[Site, ...]
    escapes: bool
    """Whether it is also handed to code that we cannot see, as a callback or to a decorator."""


def sites(call: ast.Call) -> list[Site]:
    """The project's functions that a call can run: overrides, `__init__` and `forward` too."""
    found = {
        Site(call, target.node, target.bound)
        for kind in values.value_of(call.func)
        for target in functions_run_by(kind)
    }
    return sorted(found, key=lambda site: (source_of(site.function).path, position(site.function)))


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
    runs_forward = is_torch_module(cls) or derives_from(cls, "torch.autograd.Function")
    return find_method(cls, "__call__") or (find_method(cls, "forward") if runs_forward else None)


def functions_returning(call: ast.Call) -> list[AnyFunction]:
    """The functions whose result the call gives, which leaves out constructors."""
    if some(values.value_of(call.func), Class):
        return []
    return [site.function for site in sites(call)]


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
            escapes |= not sites(call) and qualified_name(call.func) not in _NOT_CALLING
    ordered = sorted(set(found), key=lambda site: (source_of(site.call).path, position(site.call)))
    return Callers(tuple(ordered), escapes)


_NOT_CALLING = {*_ONLY_INSPECT, *WRAPS_MODULE}


def _plainly_decorated(function: Def) -> bool:
    """Whether its decorators pass their caller's arguments on as they are."""
    plain = ("staticmethod", "classmethod", "overrides", "override", "no_grad", "abstractmethod",
             "once_differentiable", "contextmanager", "script_method", "script")  # fmt: skip
    called = [each.func if isinstance(each, ast.Call) else each for each in function.decorator_list]
    return all(getattr(each, "attr", getattr(each, "id", None)) in plain for each in called)


def _uses(function: AnyFunction) -> Iterator[ast.AST | None]:
    """The expressions that can be the function, or an object or class that runs it when called."""
    if isinstance(function, ast.Lambda):
        yield from _holders(function)
    elif not (cls := class_of(function)):
        for mention in readers(function):
            yield from _holders(mention)
    else:
        yield from _method_uses(function, cls)


def _method_uses(method: Def, cls: ast.ClassDef) -> Iterator[ast.AST | None]:
    if method.name == "__init__":
        yield from _inherited_initialisers(cls)
        for heir in _heirs(cls, method):
            yield from (maker.func if maker else None for maker in constructions(heir))
        return
    names = [method.name]
    if method.name == "forward" and decorated_with(method, "staticmethod"):
        names.append("apply")
    elif method.name in ("forward", "__call__"):
        yield from (use for heir in _heirs(cls, method) for use in instance_uses(heir))
    for name in names:
        for mention in _mentions_by_method(project_of(method), name).get(method, ()):
            yield from _holders(mention)


def _heirs(cls: ast.ClassDef, method: Def) -> list[ast.ClassDef]:
    return [heir for heir in (cls, *subclasses(cls)) if find_method(heir, method.name) is method]


def _inherited_initialisers(cls: ast.ClassDef) -> Iterator[ast.AST]:
    for derived in subclasses(cls):
        for node in source_of(derived).index.attributes.get("__init__", ()):
            if derived.lineno <= node.lineno <= (derived.end_lineno or 0):
                yield node


@recursive(empty={}, too_deep={})
def _mentions_by_method(project: Project, name: str) -> dict[ast.AST, list[ast.Attribute]]:
    found: dict[ast.AST, list[ast.Attribute]] = {}
    for mention in filter(is_read, project.attributes_named(name)):
        for method in some(values.value_of(mention), Function):
            found.setdefault(method.node, []).append(mention)
    return found


def _holders(node: ast.AST) -> list[ast.AST | None]:
    if call_of(node):
        return [node]
    return [found for found, path in flow.trace_forward(node) if not path]


@recursive(empty=(), too_deep=(None,))
def constructions(cls: ast.ClassDef) -> Sequence[ast.Call | None]:
    """The calls that make an object of this very class. None stands for unseen ones."""
    mentions: list[ast.AST] = [*readers(cls)]
    for owner in project_lineage(cls):
        for method in owner.body:
            if isinstance(method, Def) and decorated_with(method, "classmethod"):
                mentions += [use for first in parameters(method)[:1] for use in readers(first)]
    found: list[ast.Call | None] = []
    for use in (use for mention in mentions for use in _holders(mention)):
        if use is None or (call := call_of(use)):
            found.append(call if use else None)
        elif (call := call_given(use)) and not sites(call):
            found += [] if qualified_name(call.func) in _ONLY_INSPECT else [None]
    return tuple(dict.fromkeys(found))


@recursive(empty=(), too_deep=(None,))
def instance_uses(cls: ast.ClassDef) -> Sequence[ast.AST | None]:
    """The expressions that can be an object of this very class, `self` included."""
    selves = [
        use
        for owner in project_lineage(cls)
        for method in owner.body
        if isinstance(method, Def) and (instance := self_parameter(method))
        for use in readers(instance)
        if call_of(use)
    ]
    made = [use for call in constructions(cls) for use in (object_uses(call) if call else [None])]
    return tuple(dict.fromkeys([*selves, *made]))


def object_uses(maker: ast.AST) -> list[ast.AST | None]:
    """Like `flow.consumers`, but also on through `.cuda()`, `.eval()` and `DataParallel`."""
    found: dict[ast.AST | None, None] = {}
    starts = [maker]
    for start in starts:
        for use in _holders(start) if start not in found else ():
            if use not in found:
                found[use] = None
                starts += _same_module(use) if use else ()
    return list(found)


def _same_module(use: ast.AST) -> list[ast.AST]:
    if (call := method_called_on(use)) and method_name(call) in KEEPS_MODULE:
        return [call]
    if (call := call_given(use)) and qualified_name(call.func) in WRAPS_MODULE:
        return [call]
    above = parent(use)
    return [above] if isinstance(above, ast.Attribute) and above.attr == "module" else []


def calls_through(node: ast.AST) -> list[ast.Call]:
    """The calls of what an expression gives: of a layer that it makes, or a function it names."""
    return [call for use in object_uses(node) if use and (call := call_of(use))]
