"""The project's classes: what they derive from, and where their members are defined."""

import ast
from collections.abc import Sequence

from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import referents
from torchmigrate.analysis.readers import near_readers, readers
from torchmigrate.analysis.scopes import bindings_by_scope, scope_of, sole_parameter
from torchmigrate.analysis.syntax import (
    AnyFunction,
    Def,
    decorated_with,
    enclosing,
    enclosing_def,
    function_of,
    is_read,
    is_super,
    last_name,
    parameters,
    parent,
    source_of,
    without_call,
)
from torchmigrate.sources.project import Project, parsed

UNKNOWN_BASE = "?"


@memo
def lineage(cls: ast.ClassDef) -> Sequence[ast.ClassDef | str]:
    """The class, then all that it derives from. A library's class is given by its dotted name."""
    found: list[ast.ClassDef | str] = [cls]
    for derived in found:
        for base in derived.bases if isinstance(derived, ast.ClassDef) else ():
            for referent in referents(base.value if isinstance(base, ast.Subscript) else base) or [
                UNKNOWN_BASE
            ]:
                known = referent if isinstance(referent, ast.ClassDef | str) else UNKNOWN_BASE
                if known not in found and known != "builtins.object":
                    found.append(known)
    return found


@memo
def project_lineage(cls: ast.ClassDef) -> list[ast.ClassDef]:
    own = [base for base in lineage(cls) if isinstance(base, ast.ClassDef)]
    return [base for base in own if base is cls or not _stands_for_function(base)]


def _stands_for_function(base: ast.ClassDef | str) -> bool:
    """The helper that runs instance-style Functions. A second run must see torch's class in it."""
    is_named_so = isinstance(base, ast.ClassDef) and base.name.rstrip("_") == "LegacyFunction"
    return is_named_so and any(getattr(it, "name", "") == "_Call" for it in vars(base)["body"])


def library_bases(cls: ast.ClassDef) -> list[str]:
    return [base for base in lineage(cls) if isinstance(base, str)]


def derives_from(cls: ast.ClassDef, *dotted: str) -> bool:
    return any(base in dotted for base in lineage(cls))


def is_autograd_function(cls: ast.ClassDef) -> bool:
    is_migrated = any(map(_stands_for_function, lineage(cls)[1:]))
    return is_migrated or derives_from(cls, "torch.autograd.Function")


@memo
def is_torch_module(cls: ast.ClassDef) -> bool:
    """Also true of a class with a `forward` whose base comes from a library built on torch."""
    bases = library_bases(cls)
    if any(base.startswith(("torch.nn.", "torch.jit.", "torchvision.models.")) for base in bases):
        return True
    foreign = [base for base in bases if not base.startswith(_NEVER_MODULES)]
    return bool(foreign and find_method(cls, "forward"))


_NEVER_MODULES = ("torch.", "builtins.", "abc.", "typing.", "chainer.", "mxnet.", "caffe.",
                  "paddle.", "oneflow.", "megengine.")  # fmt: skip


@memo
def subclasses(cls: ast.ClassDef) -> Sequence[ast.ClassDef]:
    found = [cls]
    for base in found:
        for mention in near_readers(base):
            derived = parent(mention)
            if isinstance(derived, ast.ClassDef) and mention in derived.bases:
                found += [] if derived in found else [derived]
    return found[1:]


@memo
def family(cls: ast.ClassDef) -> Sequence[ast.ClassDef]:
    """The classes whose methods can run on the `self` of this one's methods."""
    related = [base for kin in (cls, *subclasses(cls)) for base in project_lineage(kin)]
    return list(dict.fromkeys(related))


def members(cls: ast.ClassDef, name: str) -> Sequence[ast.AST]:
    """The bindings of a name in the body of the first class in the lineage that has one."""
    for owner in project_lineage(cls):
        if found := own_members(owner, name):
            return found
    return ()


def own_members(cls: ast.ClassDef, name: str) -> Sequence[ast.AST]:
    return bindings_by_scope(source_of(cls), name).get(cls, ())


@memo
def find_method(cls: ast.ClassDef, name: str) -> Def | None:
    return next((found for found in reversed(members(cls, name)) if isinstance(found, Def)), None)


@memo
def class_of(function: AnyFunction) -> ast.ClassDef | None:
    """The class in whose body a method is defined."""
    scope = scope_of(function)
    return scope if isinstance(scope, ast.ClassDef) and isinstance(function, Def) else None


def class_around(node: ast.AST, *methods: str) -> ast.ClassDef | None:
    """The class in whose method the node stands. If `methods` are named, only in one of those."""
    method = enclosing_def(node)
    return class_of(method) if method and (not methods or method.name in methods) else None


@memo
def defines_method(project: Project, name: str) -> bool:
    """Whether any class of the project has a method of this name."""
    return any(
        isinstance(found, Def) and isinstance(parent(found), ast.ClassDef)
        for source in parsed(project.defining(name))
        for found in source.index.declarations.get(name, ())
    )


@memo
def self_parameter(function: AnyFunction) -> ast.arg | None:
    """The parameter that receives the instance, whatever it is called."""
    if not class_of(function) or decorated_with(function, "staticmethod", "classmethod"):
        return None
    return next(iter(parameters(function)), None)


def class_of_self(node: ast.AST) -> ast.ClassDef | None:
    """The class of the method whose `self` this name is."""
    if not (parameter := sole_parameter(node)):
        return None
    function = function_of(parameter)
    return class_of(function) if self_parameter(function) is parameter else None


def is_own_attribute(node: ast.AST) -> bool:
    """Whether it is `self.name` in a method."""
    return isinstance(node, ast.Attribute) and class_of_self(node.value) is not None


def function_of_context(node: ast.AST) -> ast.ClassDef | None:
    """The autograd Function whose static `forward` or `backward` has this name as its `ctx`."""
    parameter = sole_parameter(node)
    cls = class_of(function_of(parameter)) if parameter else None
    return cls if cls and parameter in _contexts(cls) else None


@memo
def _contexts(cls: ast.ClassDef) -> list[ast.arg]:
    passes = [find_method(cls, name) for name in ("forward", "backward")]
    static = [each for each in passes if each and decorated_with(each, "staticmethod")]
    firsts = [first for method in static for first in parameters(method)[:1]]
    return firsts if firsts and is_autograd_function(cls) else []


@memo
def context_attributes(cls: ast.ClassDef, name: str) -> list[ast.Attribute]:
    """Each `ctx.name`, read or written. Both passes get one object, which no call shows."""
    uses = (parent(use) for context in _contexts(cls) for use in readers(context))
    return [use for use in uses if isinstance(use, ast.Attribute) and use.attr == name]


def own_class(node: ast.AST) -> ast.ClassDef | None:
    """The class in whose method the node is `self` or `super()`."""
    return enclosing(node, ast.ClassDef) if is_super(node) else class_of_self(node)


@memo
def self_attributes(cls: ast.ClassDef) -> dict[str, list[ast.Attribute]]:
    """Each `self.name`, read or written, in the class's own methods."""
    found: dict[str, list[ast.Attribute]] = {}
    for method in cls.body:
        if isinstance(method, Def) and (instance := self_parameter(method)):
            for use in readers(instance):
                if isinstance(above := parent(use), ast.Attribute):
                    found.setdefault(above.attr, []).append(above)
    return found


def stored_attributes(cls: ast.ClassDef) -> list[ast.Attribute]:
    """Each `self.name = ...` of the class and of its bases."""
    return [
        node
        for owner in project_lineage(cls)
        for nodes in self_attributes(owner).values()
        for node in nodes
        if not is_read(node)
    ]


def is_in_autograd_function(node: ast.AST) -> bool:
    cls = enclosing(node, ast.ClassDef)
    return cls is not None and is_autograd_function(cls)


def autograd_pass_around(node: ast.AST) -> Def | None:
    """The `forward` or `backward` of an autograd Function in which the node stands."""
    cls = class_around(node, "forward", "backward")
    return enclosing_def(node) if cls and is_autograd_function(cls) else None


def declares_field(statement: ast.AST) -> bool:
    """Whether it names a field of a dataclass or NamedTuple, which the constructor fills."""
    cls = parent(statement)
    if not isinstance(statement, ast.AnnAssign) or not isinstance(cls, ast.ClassDef):
        return False
    marks = [without_call(mark) for mark in (*cls.bases, *cls.decorator_list)]
    return any(last_name(mark) in ("NamedTuple", "dataclass") for mark in marks)
