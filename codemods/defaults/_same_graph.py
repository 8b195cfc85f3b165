"""Whether every training step gives a gradient to the same weights."""

import ast

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.classes import class_of_self
from torchmigrate.analysis.flow import bindings_of
from torchmigrate.analysis.kinds import UNKNOWN
from torchmigrate.analysis.memo import memo, recursive
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import (
    Comprehension,
    Def,
    Loop,
    block_of,
    enclosing_def,
    is_read,
    method_name,
    own_nodes,
    parent,
    source_of,
    statement_of,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.sources.project import Project


def trains_same_weights(zero_grad: ast.Call) -> bool:
    """True only for a file's one training loop, when it and every model run straight through."""
    source, statement = source_of(zero_grad), statement_of(zero_grad)
    block, attributes = block_of(statement), source.index.attributes
    backward = attributes.get("backward", [])
    if len(backward) != 1 or len(attributes["zero_grad"]) != 1:
        return False
    last = statement_of(backward[0])
    if last not in block or not isinstance(parent(statement), Loop):
        return False
    return _models_are_fixed(source.project) and not any(
        _varies(each) for each in block[: block.index(last) + 1]
    )


@memo
def _models_are_fixed(project: Project) -> bool:
    freezes = any(not is_read(node) for node in project.attributes_named("requires_grad"))
    if freezes or any(project.attributes_named("requires_grad_")):
        return False
    return not any(
        _varies(forward)
        for source in project.mentioning("forward")
        for forward in source.index.declarations.get("forward", ())
    )


@recursive(empty=False, too_deep=True)
def _varies(code: ast.AST) -> bool:
    return any(map(_chooses, (code, *own_nodes(code))))


def _chooses(node: ast.AST) -> bool:
    if isinstance(node, ast.If | ast.IfExp):
        return not _is_fixed(node.test)
    if isinstance(node, ast.For):
        return not _is_fixed(node.iter)
    if isinstance(node, ast.While | ast.Try | Comprehension | ast.Subscript):
        return not isinstance(node, ast.Subscript) or not isinstance(node.slice, ast.Constant)
    if not isinstance(node, ast.Call) or qualified_name(node.func):
        return False
    if found := sites(node):
        return len(found) > 1 or _varies(found[0].function)
    callee = value_of(node.func)
    is_tensor_method = method_name(node) and callee == UNKNOWN and not _on_self(node.func)
    return not is_tensor_method and (len(callee) > 1 or callee == UNKNOWN)


def _on_self(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and class_of_self(node.value) is not None


def _is_fixed(test: ast.expr) -> bool:
    """Whether it reads nothing but attributes that only constructors set."""
    for node in ast.walk(test):
        above = parent(node) if isinstance(node, ast.Name) else None
        if above is None:
            continue
        stores = bindings_of(above) if isinstance(above, ast.Attribute) and _on_self(above) else ()
        owners = [enclosing_def(store) for store in stores]
        if not owners or not all(isinstance(it, Def) and it.name == "__init__" for it in owners):
            return False
    return not any(isinstance(node, ast.Call) for node in ast.walk(test))
