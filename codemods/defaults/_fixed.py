"""What is the same on every training step: options, and what constructors and scripts set up."""

import ast
from itertools import filterfalse

from torchmigrate.analysis.attributes import stores_on_others
from torchmigrate.analysis.classes import is_own_attribute
from torchmigrate.analysis.flow import assigned, bindings_of
from torchmigrate.analysis.memo import memo, recursive
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.options import declarations_near
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import (
    AnyFunction,
    Loop,
    ancestors,
    enclosing_def,
    enclosing_loop,
    is_in_constructor,
    is_inside,
    is_read,
    project_of,
    source_of,
)
from torchmigrate.analysis.tensors.memory import is_stored_into
from torchmigrate.sources.project import Project

_PURE = {f"builtins.{name}" for name in ("range", "len", "enumerate", "zip", "reversed", "hasattr")}
_OF_MODULES = ("train", "modules", "children", "parameters")


@recursive(empty=True, too_deep=False)
def is_fixed(node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute):
        if is_own_attribute(node):
            stores = bindings_of(node)
            if not stores or _is_set_from_outside(node):
                return node.attr in _OF_MODULES
            return all(map(is_in_constructor, stores))
        is_option = declarations_near(source_of(node), node.attr)
        changes = filterfalse(is_read, project_of(node).attributes_named(node.attr))
        return bool(qualified_name(node) or (is_option and not any(map(enclosing_loop, changes))))
    if isinstance(node, ast.Name):
        bindings = definitions(node)
        return bool(bindings) and all(
            (is_set_once(it) or _is_layer_counter(it) or _is_given_alike(it))
            and not any(map(is_stored_into, readers(it)))
            for it in bindings
        )
    if isinstance(node, ast.Call):
        return qualified_name(node.func) in _PURE and all(map(is_fixed, node.args))
    return all(map(is_fixed, ast.iter_child_nodes(node)))


def _is_set_from_outside(read: ast.Attribute) -> bool:
    """As by `for layer in model.modules(): layer.name = ...`, or by `setattr`."""
    is_stored = not all(map(is_set_once, stores_on_others(read.attr, read)))
    return is_stored or _is_set_by_name(project_of(read), read.attr)


@memo
def _is_set_by_name(project: Project, name: str) -> bool:
    return any(project.matching("setattr", rf"setattr\(.*['\"]{name}\b".encode()))


def _is_given_alike(parameter: ast.AST) -> bool:
    given = assigned(parameter) if isinstance(parameter, ast.arg) else ()
    return len(given) == 1 and (node := given[0].node) is not None and is_fixed(node)


def is_set_once(binding: ast.AST) -> bool:
    around = ast.comprehension | Loop | AnyFunction
    return not any(isinstance(above, around) for above in ancestors(binding))


def _is_layer_counter(binding: ast.AST) -> bool:
    """The variable of a model's loop over its layers, which every call runs in full."""
    function = enclosing_def(binding)
    return getattr(function, "name", "") == "forward" and any(
        is_inside(binding, loop.target) and is_fixed(loop.iter)
        for loop in ancestors(binding)
        if isinstance(loop, ast.For | ast.comprehension)
    )
