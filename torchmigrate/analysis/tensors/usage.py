"""What the later uses of a value show about it."""

import ast
from collections.abc import Iterator

from torchmigrate.analysis.evidence import demands_tensor
from torchmigrate.analysis.flow import consumers, nearby_consumers, reads_of
from torchmigrate.analysis.kinds import Made, only
from torchmigrate.analysis.library.tables import table, words
from torchmigrate.analysis.library.tensors import MASKED
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.scopes import definitions, local_readers
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    last_name,
    method_name,
    parent,
    user_of,
)
from torchmigrate.analysis.tensors.operations import operation, rearranged_from
from torchmigrate.analysis.values import is_tensor, value_of

_MAX_DERIVED = 150
_LOSSES = ("cross_entropy", "nll_loss")
_INDEX_AT = table(
    ("index_select gather scatter scatter_ scatter_add scatter_add_ index_add_ index_copy_", 1),
    ("index_fill index_fill_", 1),
    ("take cross_entropy nll_loss", 0),
)
_ALSO_OF_MODULES_OR_FRAMES = words("float double int cuda eq ne gt ge lt le")


def later_uses(node: ast.AST, arithmetic: bool = False, nearby: bool = False) -> Iterator[ast.AST]:
    """The expressions that give this value, rearranged, or computed from it by operators."""
    starts = reads_after_update(node) if isinstance(node, ast.AugAssign) else [node]
    seen: set[ast.AST] = set()
    follow = nearby_consumers if nearby else consumers
    for start in starts:
        for use in follow(start) if start not in seen and len(seen) < _MAX_DERIVED else ():
            if use not in seen:
                seen.add(use)
                yield use
                starts += _made_from(use, arithmetic)


def reads_after_update(update: ast.AugAssign) -> list[ast.AST]:
    """The reads that see the result of `x += ...`."""
    return [] if isinstance(update.target, ast.Subscript) else list(reads_of(update.target))


def _made_from(use: ast.AST, arithmetic: bool) -> list[ast.AST]:
    above = parent(use)
    if arithmetic and isinstance(above, ast.AugAssign):
        return reads_after_update(above)
    if arithmetic and isinstance(above, ast.BinOp | ast.UnaryOp):
        return [above]
    outer = user_of(use)
    return [outer] if rearranged_from(outer) is use else []


def is_subscript_index(node: ast.AST) -> bool:
    if isinstance(parent(node), ast.Tuple):
        node = parent(node)
    above = parent(node)
    return isinstance(above, ast.Subscript) and above.slice is node


def is_index_argument(node: ast.AST) -> bool:
    call = call_given(node)
    if call and any(each.name == "torch.nn.Embedding" for each in only(value_of(call.func), Made)):
        return True
    done = operation(call)
    if done is None or done.name not in _INDEX_AT:
        return False
    if done.name in _LOSSES and not done.is_function:
        return False  # Tensors have no such method, so this is another library's function.
    return done.argument(_INDEX_AT[done.name], "index", "target") is node


def uses_as_index(node: ast.AST, nearby: bool = False) -> list[ast.AST]:
    uses = later_uses(node, arithmetic=True, nearby=nearby)
    return [use for use in uses if is_subscript_index(use) or is_index_argument(use)]


def is_mask_argument(node: ast.AST) -> bool:
    call = call_given(node)
    name = last_name(call.func) if call else None
    if call and name == "where" and qualified_name(call.func) == "torch.where":
        return argument(call, 0, "condition") is node
    done = operation(call) if name in MASKED else None
    return done is not None and done.argument(0, "mask") is node


def is_mask_elsewhere(node: ast.AST) -> bool:
    """Whether the same variable is also used as only a mask can be."""
    return any(map(_demands_mask, _uses_of_variable(node)))


def is_tensor_elsewhere(node: ast.AST) -> bool:
    """Whether it, or the same variable, is used as only a tensor can be."""
    return is_surely_tensor(node) or any(map(_rules_out_arrays, _uses_of_variable(node)))


def _uses_of_variable(node: ast.AST) -> Iterator[ast.AST]:
    while source := rearranged_from(node):
        node = source
    if isinstance(node, ast.Name):
        for binding in definitions(node):
            for read in local_readers(binding, node.id):
                yield from later_uses(read)


def _demands_mask(use: ast.AST) -> bool:
    if isinstance(getattr(parent(use), "op", None), ast.Invert | ast.BitAnd | ast.BitOr):
        return is_surely_tensor(use) or is_subscript_index(parent(use))
    return is_mask_argument(use) or (method_name(use) == "expand_as" and is_subscript_index(use))


def is_surely_tensor(node: ast.AST) -> bool:
    """Whether its origin, or something that is done with it, rules out arrays and numbers."""
    return is_tensor(node) or any(map(_rules_out_arrays, later_uses(node)))


def _rules_out_arrays(use: ast.AST) -> bool:
    if demands_tensor(use) or last_name(parent(use)) in _ALSO_OF_MODULES_OR_FRAMES:
        return True
    return is_mask_argument(use) or is_index_argument(use)
