"""Which assignments an object's attribute can see, and which reads an assignment can reach."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence

from torchmigrate.analysis import flow, instances, values
from torchmigrate.analysis.classes import (
    class_of_self,
    context_attributes,
    family,
    function_of_context,
    members,
    own_members,
    project_lineage,
    self_attributes,
    stored_attributes,
    subclasses,
)
from torchmigrate.analysis.kinds import Class, Instance, Kind, in_order, some
from torchmigrate.analysis.memo import derived, memo
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.scopes import reads_within
from torchmigrate.analysis.syntax import (
    argument,
    call_of,
    enclosing,
    is_read,
    last_name,
    literal,
    method_name,
    project_of,
    source_of,
)
from torchmigrate.sources.project import Project
from torchmigrate.sources.words import Role

_REGISTERING = ("register_buffer", "register_parameter", "add_module")
_ASSIGNMENT = re.compile(
    rb"\.(?<!\bself\.)([\w\x80-\xff]++)(?=(?:,[\w., ]*+)?\)? *[-+*/|&]?=(?!=))"
)


def stores_seen_by(read: ast.Attribute) -> list[ast.AST]:
    if function := function_of_context(read.value):
        return [node for node in context_attributes(function, read.attr) if not is_read(node)]
    owners = in_order(values.value_of(read.value))
    found = [store for owner in owners for store in stores_on(owner, read.attr)]
    return list(dict.fromkeys(found))


@derived
def stores_on(owner: Kind, name: str) -> Sequence[ast.AST]:
    """Bindings in class bodies, stored attributes and `register_buffer` calls."""
    if isinstance(owner, Class):
        return members(owner.node, name)
    if not isinstance(owner, Instance):
        return ()
    inside = _stores_in_classes(owner.node, name, owner.exact)
    if any(isinstance(store, ast.FunctionDef) for store in inside):
        return inside
    return [*inside, *_stores_from_outside(owner.node, name)]


@memo
def _stores_in_classes(cls: ast.ClassDef, name: str, exact: bool) -> list[ast.AST]:
    found = [*members(cls, name)]
    for heir in () if exact else subclasses(cls):
        found += own_members(heir, name)
    for kin in project_lineage(cls) if exact else family(cls):
        found += [node for node in self_attributes(kin).get(name, ()) if not is_read(node)]
        found += _registrations(kin).get(name, ())
    return found


@memo
def _registrations(cls: ast.ClassDef) -> dict[object, list[ast.Call]]:
    found: dict[object, list[ast.Call]] = {}
    for method in _REGISTERING:
        for call in filter(None, map(call_of, self_attributes(cls).get(method, ()))):
            found.setdefault(literal(argument(call, 0, "name")), []).append(call)
    return found


def registered_value(call: ast.Call) -> ast.expr | None:
    return argument(call, 1, "tensor", "param", "module")


def stored_values(cls: ast.ClassDef) -> list[ast.AST]:
    """What the class and its bases assign to attributes of `self`."""
    return [made for store in stored_attributes(cls) for made, _ in flow.assigned(store) if made]


def _stores_from_outside(cls: ast.ClassDef, name: str) -> list[ast.Attribute]:
    return [
        store
        for store in stores_on_others(name, cls)
        if any(
            cls in project_lineage(owner.node) or owner.node in project_lineage(cls)
            for owner in some(values.value_of(store.value), Instance)
        )
    ]


def stores_on_others(name: str, near: ast.AST) -> list[ast.Attribute]:
    """Each `x.name = ...` in a node's district, where `x` is no method's `self`."""
    return _stores_on_others(project_of(near), name, source_of(near).district)


@memo
def _stores_on_others(project: Project, name: str, district: str) -> list[ast.Attribute]:
    return [
        node
        for source, code in project.containing(name, Role.ATTRIBUTE)
        if source.district == district
        and name.encode() in _assigned_words(code)
        and not source.problem
        for node in source.index.attributes.get(name, ())
        if not is_read(node) and not class_of_self(node.value)
    ]


@memo
def set_by_name(project: Project, name: str) -> list[ast.Call]:
    """Each `setattr(x, "name", value)`, where `x` is no method's `self`."""
    spelled = rb"""setattr\((?!self,)[\w.]+, *['"]%b['"],""" % name.encode()
    mentions = (
        it for each in project.matching("setattr", spelled) for it in each.index.mentions("setattr")
    )
    calls = (call for call in map(call_of, mentions) if call and len(call.args) == 3)
    return [it for it in calls if literal(it.args[1]) == name and not class_of_self(it.args[0])]


@memo
def _assigned_words(code: bytes) -> set[bytes]:
    return set(_ASSIGNMENT.findall(code))


def _on_objects(cls: ast.ClassDef, name: str) -> list[ast.Attribute]:
    """`x.name`, wherever `x` is an object of the class that is not a method's own `self`."""
    related = (cls, *subclasses(cls))
    return [node for kin in related for node in instances.attributes_on_objects(kin).get(name, ())]


def reads_in_class(store: ast.Attribute) -> list[ast.Attribute]:
    """The `self.name` reads that can see this store, in the methods of its object."""
    own = class_of_self(store.value)
    classes = [own] if own else [kind.node for kind in some(values.value_of(store.value), Instance)]
    related = dict.fromkeys(kin for cls in classes for kin in family(cls))
    return [
        node
        for kin in related
        for node in self_attributes(kin).get(store.attr, ())
        if is_read(node)
    ]


def reads_of(store: ast.Attribute) -> list[ast.Attribute]:
    """Those of `reads_in_class`, and the reads by other code that holds the object."""
    if function := function_of_context(store.value):
        return [*filter(is_read, context_attributes(function, store.attr))]
    classes = [kind.node for kind in some(values.value_of(store.value), Instance)]
    outside = [node for cls in classes for node in _on_objects(cls, store.attr) if is_read(node)]
    return list(dict.fromkeys([*reads_in_class(store), *outside]))


def _has_computed_name(call: ast.Call, place: int) -> bool:
    name = argument(call, place)
    return name is not None and not isinstance(name, ast.Constant)


def _called_on_self(cls: ast.ClassDef, function: str, method: str) -> list[ast.Call]:
    """The family's `function(self, computed_name, ...)` and `self.method(...)` calls."""
    found = []
    for kin in family(cls):
        named = filter(None, map(call_of, reads_within(kin, function)))
        found += [
            call for call in named if _has_computed_name(call, 1) and class_of_self(call.args[0])
        ]
        found += filter(None, map(call_of, self_attributes(kin).get(method, ())))
    return found


@memo
def unnamed_stores(cls: ast.ClassDef) -> list[ast.expr]:
    """What the class stores under computed names, such as `'cell%d' % i`."""
    stores = _called_on_self(cls, "setattr", "add_module")
    return [call.args[-1] for call in stores if _has_computed_name(call, len(call.args) - 2)]


@memo
def unnamed_reads(cls: ast.ClassDef) -> list[Part]:
    """Each `getattr(self, name)`, and the elements of each `self.children()`."""
    reads = _called_on_self(cls, "getattr", "children")
    return [Part(call, (None,) if method_name(call) else ()) for call in reads]


def unnamed_values(call: ast.Call) -> list[ast.expr]:
    """What one of `unnamed_reads` may give."""
    cls = enclosing(call, ast.ClassDef) if last_name(call.func) in ("getattr", "children") else None
    return unnamed_stores(cls) if cls and any(it.node is call for it in unnamed_reads(cls)) else []
