"""Code that gives no weight a gradient, so that running it only sometimes changes nothing."""

import ast
from collections.abc import Iterator

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.flow import origins, producers, reads_of
from torchmigrate.analysis.kinds import Array, Class, Instance, Items, Made, Scalar, Tensor, only
from torchmigrate.analysis.memo import recursive
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import (
    all_arguments,
    argument,
    literal,
    method_name,
    own_nodes,
    receiver,
    same_code,
)
from torchmigrate.analysis.tensors.gradients import cuts_history
from torchmigrate.analysis.torch_names import PARAMETER
from torchmigrate.analysis.values import holds_module, library_name, value_of


@recursive(empty=False, too_deep=True)
def may_reach_weights(node: ast.AST) -> bool:
    """Whether a gradient of this value, or of anything in it, can get to a weight."""
    if isinstance(node, ast.Constant | ast.Compare) or qualified_name(node):
        return False
    if isinstance(node, ast.Call) and _makes_leaf(node):
        return True
    value = value_of(node)
    if cuts_history(node) or (value and all(isinstance(kind, Scalar | Array) for kind in value)):
        return False
    if origins(node) is not None:
        return any(made is None or may_reach_weights(made) for made, _ in producers(node))
    if isinstance(node, ast.Name | ast.Attribute) or holds_module(node):
        return True
    if isinstance(node, ast.Call) and not _only_computes(node):
        return True
    return any(map(may_reach_weights, _parts(node)))


def _makes_leaf(call: ast.Call) -> bool:
    flag = argument(call, None, "requires_grad")
    is_marked = (flag and literal(flag) is not False) or method_name(call) == "requires_grad_"
    return is_marked or library_name(call.func) == PARAMETER


def _only_computes(call: ast.Call) -> bool:
    """A library's function or a method of a tensor or a container, and so no layer."""
    if library_name(call.func) or only(value_of(call.func), Class):
        return True
    if sites(call) or not method_name(call) or holds_module(call.func):
        return False
    owners = value_of(receiver(call))
    if any(isinstance(kind, Tensor | Array | Items | Scalar) for kind in owners):
        return True
    return not any(isinstance(kind, Instance | Made) for kind in owners) and not call.args[1:]


def _parts(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, ast.Call):
        owner = [receiver(node)] if method_name(node) and not library_name(node.func) else []
        return [*owner, *all_arguments(node)]
    if isinstance(node, ast.Subscript):
        return [node.value]
    if isinstance(node, ast.ListComp | ast.GeneratorExp):
        return [node.elt]
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]


def keeps_graph(statement: ast.stmt) -> bool:
    """Whether every variable leads to the same weights after the statement as before it."""
    if isinstance(statement, ast.If | ast.For | ast.While):
        return all(map(keeps_graph, (*statement.body, *statement.orelse)))
    if isinstance(statement, ast.Assign):
        return all(_keeps(target, statement.value) for target in statement.targets)
    if isinstance(statement, ast.AugAssign):
        return not may_reach_weights(statement.value)
    if isinstance(statement, ast.Expr) and isinstance(call := statement.value, ast.Call):
        is_collected = method_name(call) in ("append", "extend", "insert", "add_", "copy_")
        is_plain = _only_computes(call) and method_name(call) not in ("backward", "detach_", "pop")
        return is_plain and not (is_collected and any(map(may_reach_weights, call.args)))
    return isinstance(statement, ast.Pass | ast.Raise | ast.Assert)


def _keeps(target: ast.expr, value: ast.expr) -> bool:
    sources = list(_sources(value))
    if sources:
        return all(same_code(each, target) for each in sources)
    stores = [each for each in (target, *own_nodes(target)) if isinstance(each, ast.Name)]
    is_variable = not isinstance(target, ast.Attribute)
    return is_variable and not any(may_reach_weights(r) for s in stores for r in reads_of(s))


def _sources(node: ast.AST) -> Iterator[ast.AST]:
    """The variables and layers from which an expression has its graph."""
    if not may_reach_weights(node):
        return
    is_computed = isinstance(node, ast.Call) and _only_computes(node) and not _makes_leaf(node)
    if is_computed or isinstance(node, ast.BinOp | ast.UnaryOp) or _is_part(node):
        yield from (source for part in _parts(node) for source in _sources(part))
    else:
        yield node


def _is_part(node: ast.AST) -> bool:
    return isinstance(node, ast.Subscript) and is_part_of_tensor(node)


def is_part_of_tensor(item: ast.Subscript) -> bool:
    """A part of a tensor still gives the whole a gradient."""
    return bool(only(value_of(item.value), Tensor)) or isinstance(item.slice, ast.Tuple)
