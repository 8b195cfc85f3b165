"""Which expressions can give a tensor that has a graph."""

import ast

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.classes import is_own_attribute
from torchmigrate.analysis.kinds import Class, Items, Tensor, Unknown, some
from torchmigrate.analysis.library.tables import words
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.scopes import may_be_parameter
from torchmigrate.analysis.syntax import all_arguments, call_of, is_read, method_name, receiver
from torchmigrate.analysis.tensors.gradients import cuts_history
from torchmigrate.analysis.tensors.leaves import weight_verdicts
from torchmigrate.analysis.values import value_of

_NEVER_LAYERS = words("""
    cuda cpu to format append view long float type update squeeze unsqueeze max sum mean contiguous
    t transpose
""")


def may_bring_graph(node: ast.AST) -> bool:
    """A layer's output, arithmetic on weights, or a tensor that other code computed."""
    if isinstance(node, ast.Name) and is_read(node):
        is_given = may_be_parameter(node)
        return is_given and not call_of(node) and may_hold_tensor(node)
    if is_own_attribute(node) and is_read(node):
        return bool(some(value_of(node), Tensor)) and not all(weight_verdicts(node))
    if not isinstance(node, ast.Call | ast.BinOp) or cuts_history(node):
        return False
    if isinstance(node, ast.Call) and may_run_layers(node):
        return may_hold_tensor(node)
    return any(any(weight_verdicts(each)) for each in operands(node))


def operands(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, ast.Call):
        owner = [receiver(node)] if method_name(node) and not may_run_layers(node) else []
        return [*owner, *all_arguments(node)]
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]


def may_run_layers(call: ast.Call) -> bool:
    if qualified_name(call.func) == "builtins.map" and call.args:
        return not qualified_name(call.args[0])
    if qualified_name(call.func) or some(value_of(call.func), Class):
        return False
    if sites(call) or not method_name(call):
        return True
    owner = value_of(receiver(call))
    if any(isinstance(kind, Tensor | Items) for kind in owner):
        return False
    return method_name(call) not in _NEVER_LAYERS


def may_hold_tensor(node: ast.AST) -> bool:
    return any(isinstance(kind, Tensor | Unknown | Items) for kind in value_of(node))
