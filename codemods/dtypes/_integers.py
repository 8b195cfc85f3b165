"""What the codemods for arithmetic on integer tensors share."""

import ast

from torchmigrate.analysis.flow import origins, producers
from torchmigrate.analysis.kinds import NONE, Items, Kind, Scalar, Tensor, Value, some
from torchmigrate.analysis.library.dtypes import dtype_of
from torchmigrate.analysis.syntax import last_name, project_of
from torchmigrate.analysis.tensors.operations import operands_of, rearranged_from
from torchmigrate.analysis.values import value_of
from torchmigrate.analysis.walks import reachable
from torchmigrate.rewriting import Code, Edit, change_call, replace, replace_statement

Division = ast.BinOp | ast.AugAssign | ast.Call
_MAX_SOURCES = 30


def old_value(node: ast.expr) -> Value:
    """Without the tensors that have no dimensions, if those were Python numbers."""
    value = value_of(node) - NONE
    if not some(value, Tensor) or not project_of(node).written_before("0.4"):
        return value
    # `x.data[0]` was nearly always a number, even where the rank of `x` cannot be seen.
    is_element = any(
        made and last_name(made) == "data" and path == (0,) for made, path in producers(node)
    )
    numbers = (0, None) if is_element else (0,)
    return frozenset(
        Scalar("int" if is_whole(kind) else "number")
        if isinstance(kind, Tensor) and kind.rank in numbers
        else kind
        for kind in value
    )


def is_whole(kind: Kind) -> bool:
    return dtype_of(frozenset({kind})) not in ("float", None)


def is_float(kind: Kind) -> bool:
    return dtype_of(frozenset({kind})) == "float"


def is_whole_tensor(kind: Kind) -> bool:
    return isinstance(kind, Tensor) and is_whole(kind)


def truncating(node: Division) -> Edit:
    if isinstance(node, ast.Call):
        return change_call(node, keywords={"rounding_mode": Code('"trunc"')})
    left, right = operands_of(node)
    if isinstance(node, ast.AugAssign):
        return replace_statement(node, '{a}.div_({b}, rounding_mode="trunc")', a=left, b=right)
    return replace(node, '$torch.div({a}, {b}, rounding_mode="trunc")', a=left, b=right)


def may_be_replaced(tensor: ast.AST) -> bool:
    """Whether it is read from a list or a dictionary, where any holder may have put a float."""

    def sources(node: ast.AST) -> list[ast.AST]:
        if isinstance(node, ast.BinOp):
            return [node.left, node.right]
        earlier = [rearranged_from(node), *(part.node for part in origins(node) or ())]
        return list(filter(None, earlier))

    starts: list[ast.AST] = [tensor]
    return any(
        container.type in ("list", "dict") and some(container.element, Tensor)
        for node in reachable(starts, sources, _MAX_SOURCES)
        if isinstance(node, ast.Subscript)
        for container in some(value_of(node.value), Items)
    )
