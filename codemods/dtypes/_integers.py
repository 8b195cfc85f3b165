"""What the codemods for arithmetic on integer tensors share."""

import ast
from collections.abc import Iterator

from torchmigrate.analysis.flow import origins, producers
from torchmigrate.analysis.kinds import NONE, Items, Kind, Scalar, Tensor, Value, some
from torchmigrate.analysis.library.dtypes import dtype_of
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import (
    enclosing_def,
    keyword,
    last_name,
    method_name,
    parent,
    project_of,
    same_code,
    source_of,
)
from torchmigrate.analysis.tensors.operations import (
    WITH_INDICES,
    operands_of,
    operation,
    rearranged_from,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.analysis.walks import reachable
from torchmigrate.rewriting import Code, Edit, change_call, replace, replace_statement

Division = ast.BinOp | ast.AugAssign | ast.Call
_MAX_SOURCES = 30
_FROM_DATA = ("torch.tensor", "torch.as_tensor", "torch.from_numpy")


def old_value(node: ast.expr) -> Value:
    """Without the tensors that have no dimensions, if those were Python numbers."""
    value = value_of(node) - NONE
    if not some(value, Tensor) or not project_of(node).written_before("0.4"):
        return value
    # `x.data[0]` was nearly always a number, even where the rank of `x` cannot be seen.
    added = [made.value for made, _ in producers(node) if isinstance(made, ast.AugAssign)]
    is_element = any(
        made and last_name(made) == "data" and path == (0,)
        for term in (node, *added)
        for made, path in producers(term)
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
    return any(
        container.type in ("list", "dict") and some(container.element, Tensor)
        for node in _sources(tensor)
        if isinstance(node, ast.Subscript)
        for container in some(value_of(node.value), Items)
    )


def is_from_unseen_data(tensor: ast.AST) -> bool:
    """Whether its dtype is that of a list or an array whose making cannot be seen."""
    sources = list(_sources(tensor))
    sums = [operands_of(node) for node in sources if isinstance(node, ast.BinOp)]
    return all("int" in map(dtype_of, map(value_of, sides)) for sides in sums) and any(
        qualified_name(node.func) in _FROM_DATA and dtype_of(value_of(node)) is None
        for node in sources
        if isinstance(node, ast.Call) and not keyword(node, "dtype")
    )


def is_count_of_matches(count: ast.AST) -> bool:
    """`(guess == truth).sum()`, or a total of those, which nothing has scaled."""
    sources = list(_sources(count))
    if any(type(getattr(node, "op", None)) is ast.Mult for node in sources):
        return False
    sums = [done for done in map(operation, sources) if done and done.name == "sum"]
    return bool(sums) and all(any(map(_is_matching, _sources(done.subject))) for done in sums)


def _is_matching(node: ast.AST) -> bool:
    if isinstance(node, ast.Compare):
        return isinstance(node.ops[0], ast.Eq)
    return method_name(node) == "eq"


def is_filled_with_positions(buffer: ast.expr) -> bool:
    """As the second of `topk(..., out=(scores, positions))` is."""
    outputs = (given.value for given in source_of(buffer).index.keywords.get("out", ()))
    pairs = [it.elts for it in outputs if isinstance(it, ast.Tuple) and len(it.elts) == 2]
    return any(
        same_code(second, buffer)
        and enclosing_def(second) is enclosing_def(buffer)
        and last_name(getattr(parent(parent(parent(second))), "func", second)) in WITH_INDICES
        for _, second in pairs
    )


def _sources(tensor: ast.AST) -> Iterator[ast.AST]:
    def earlier(node: ast.AST) -> list[ast.AST]:
        if isinstance(node, ast.BinOp | ast.AugAssign):
            return [*operands_of(node)]
        found = [rearranged_from(node), *(part.node for part in origins(node) or ())]
        return list(filter(None, found))

    return reachable([tensor], earlier, _MAX_SOURCES)
