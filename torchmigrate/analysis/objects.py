"""What reading an attribute gives, on the project's own modules, classes and objects."""

from __future__ import annotations

import ast

from torchmigrate.analysis import attributes, library, values
from torchmigrate.analysis.classes import (
    class_of,
    find_method,
    is_autograd_function,
    library_bases,
    members,
    project_lineage,
)
from torchmigrate.analysis.kinds import (
    UNKNOWN,
    Class,
    Function,
    Instance,
    Kind,
    Library,
    Made,
    Unknown,
    Value,
    one,
    tuple_of,
    union,
)
from torchmigrate.analysis.memo import derived, memo
from torchmigrate.analysis.modules import Module
from torchmigrate.analysis.names import member
from torchmigrate.analysis.options import option_value
from torchmigrate.analysis.syntax import (
    Def,
    argument,
    calls_under,
    decorated_with,
    enclosing,
    method_name,
    project_of,
    source_of,
    unpacks_arguments,
)
from torchmigrate.sources.project import Project, parsed

_MAX_NAMESAKES = 6
_SAVED = ("saved_tensors", "saved_variables")


def is_defined_in_project(owner: Kind, name: str) -> bool:
    """Whether `owner.name(...)` is found by looking the name up, not by a library's rules."""
    if isinstance(owner, Instance):
        return bool(attributes.stores_on(owner, name))
    return isinstance(owner, Module | Class | Library) or _is_super(owner)


def _is_super(owner: Kind) -> bool:
    return isinstance(owner, Made) and owner.name == "builtins.super"


def attribute(owner: Kind, node: ast.Attribute) -> Value:
    if isinstance(owner, Module | Library):
        found = member(owner.name if isinstance(owner, Library) else owner, node.attr)
        return union(map(values.value_of_referent, found)) if found else UNKNOWN
    if node.attr in _SAVED and (saved := _saved_for_backward(node)):
        return saved
    if isinstance(owner, Class | Instance):
        return _member(owner, node.attr)
    if _is_super(owner):
        return _inherited(node)
    made = owner.call if isinstance(owner, Made) and owner.name.endswith("Namespace") else None
    if made and (given := argument(made, None, node.attr)):
        return values.value_of(given) | UNKNOWN
    if isinstance(owner, Made) and owner.name == "argparse.Namespace":
        return option_value(source_of(node), node.attr)
    known = library.attribute(owner, node.attr)
    if isinstance(owner, Unknown) and known == UNKNOWN:
        return UNKNOWN | _namesakes(project_of(node), node.attr, source_of(node).district)
    return known


def _saved_for_backward(node: ast.Attribute) -> Value:
    cls = enclosing(node, ast.ClassDef)
    forward = find_method(cls, "forward") if cls else None
    inside = calls_under(forward) if forward else []
    saving = [call for call in inside if method_name(call) == "save_for_backward"]
    return union(
        UNKNOWN if unpacks_arguments(call) else tuple_of(*map(values.value_of, call.args))
        for call in saving
    )


@derived
def _member(owner: Class | Instance, name: str) -> Value:
    if stores := attributes.stores_on(owner, name):
        return union([_stored(store, on_instance=isinstance(owner, Instance)) for store in stores])
    is_function = is_autograd_function(owner.node)
    if name == "apply" and is_function and (forward := find_method(owner.node, "forward")):
        return one(Function(forward, bound=True))
    if isinstance(owner, Instance):
        return library.inherited_attribute(owner, library_bases(owner.node), name)
    return UNKNOWN


def _stored(store: ast.AST, on_instance: bool) -> Value:
    if isinstance(store, ast.Call):
        return values.value_of(attributes.registered_value(store))
    if not isinstance(store, Def):
        return values.value_of_binding(store)
    if decorated_with(store, "property", "cached_property"):
        return values.result_of(store)
    bound = on_instance and not decorated_with(store, "staticmethod")
    return one(Function(store, bound or decorated_with(store, "classmethod")))


def _inherited(node: ast.Attribute) -> Value:
    cls = enclosing(node, ast.ClassDef)
    for base in project_lineage(cls)[1:] if cls else ():
        if found := members(base, node.attr):
            return union([_stored(store, on_instance=True) for store in found])
    return UNKNOWN


@memo
def _namesakes(project: Project, name: str, district: str) -> Value:
    """The methods that a call on an object of unknown class may mean, if the name is telling."""
    if not library.is_distinctive_method_name(name):
        return UNKNOWN
    methods = [
        found
        for source in parsed(project.defining(name), district)
        for found in source.index.declarations.get(name, ())
        if isinstance(found, Def) and class_of(found) and not found.decorator_list
    ]
    if len(methods) > _MAX_NAMESAKES:
        return UNKNOWN
    return frozenset(Function(method, bound=True) for method in methods)
