"""Give a mask the shape of the tensor that it indexes.

Before PyTorch 0.4 a mask was broadcast, or only needed as many elements as the tensor. Today the
shapes must match.

```diff
-losses[positive] = 0
+losses[positive.reshape_as(losses)] = 0
```

A mask is reshaped if it has more dimensions than the tensor, or as many while just one of the two
was flattened. Wherever that code runs today, the reshaping changes nothing. The line outlives 0.4
in copies of SSD's loss, so later code changes too where the tensor is seen to be a column.
"""

import ast
from collections.abc import Iterator

from torchmigrate.analysis.flow import origins
from torchmigrate.analysis.library.ranks import rank_of
from torchmigrate.analysis.memo import recursive
from torchmigrate.analysis.syntax import is_read, is_repeatable, literal, project_of, source_of
from torchmigrate.analysis.tensors.masks import is_mask, masks_of
from torchmigrate.analysis.tensors.operations import operation
from torchmigrate.analysis.values import is_tensor, value_of
from torchmigrate.analysis.walks import reachable
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

from ._releases import has_known_release

codemod = Codemod(__name__, __doc__, Effect.CRASH, only_before="1.5", applies=has_known_release)

MESSAGE = "a mask must now have the shape of the tensor that it indexes"
MAX_TRACE = 40
TAKE_A_SHAPE = ("view_as", "reshape_as", "expand_as")


@codemod.on_node(ast.Subscript)
def indexing(node: ast.Subscript) -> Outcomes:
    tensor, mask = node.value, node.slice
    if isinstance(mask, ast.Constant | ast.Slice | ast.Tuple):
        return
    is_old = project_of(node).written_before("0.4")
    if not is_old and not source_of(node).has_text(".view(-1"):
        return
    if not is_tensor(mask) or not is_mask(masks_of(mask)):
        return
    if is_old and _was_broadcast(mask, tensor):
        yield from _broadcast(node, mask, tensor)
        return
    mask_rank, rank = rank_of(value_of(mask)), rank_of(value_of(tensor))
    if not is_old and (mask_rank != 2 or _is_column(mask) or not _is_column(tensor)):
        return
    if rank is None and mask_rank == 2 and _is_flattened(tensor):
        rank = 2  # Or 1, for which the same edit serves.
    if mask_rank is None or rank is None or mask_rank < max(rank, 2):
        return
    if mask_rank > rank or (_is_flattened(mask) != _is_flattened(tensor) and not _fitted(mask)):
        if rank == 1:
            yield Fix(mask, MESSAGE, replace(mask, "{mask}.reshape(-1)", mask=mask))
        elif is_repeatable(tensor):
            edit = replace(mask, "{mask}.reshape_as({tensor})", mask=mask, tensor=tensor)
            yield Fix(mask, MESSAGE, edit)
        else:
            yield Report(mask, MESSAGE, "name the tensor, and call `reshape_as` on the mask")


def _broadcast(node: ast.Subscript, mask: ast.expr, tensor: ast.expr) -> Outcomes:
    if is_read(node):
        edit = replace(node, "{tensor}.masked_select({mask})", mask=mask, tensor=tensor)
        yield Fix(mask, MESSAGE, edit)
    elif is_repeatable(tensor):
        edit = replace(mask, "{mask}.expand_as({tensor})", mask=mask, tensor=tensor)
        yield Fix(mask, MESSAGE, edit)


def _was_broadcast(mask: ast.expr, tensor: ast.expr) -> bool:
    done = operation(mask)
    if not done or done.name != "unsqueeze":
        return False
    mask_rank, rank = rank_of(value_of(mask)), rank_of(value_of(tensor))
    return rank is None or mask_rank is None or mask_rank == rank


def _fitted(mask: ast.AST) -> bool:
    return any((done := operation(node)) and done.name in TAKE_A_SHAPE for node in _shaping(mask))


def _is_flattened(tensor: ast.AST) -> bool:
    return any(
        (done := operation(node)) and done.name == "view" and literal(done.argument(0)) == -1
        for node in _shaping(tensor)
    )


@recursive(empty=True, too_deep=False)
def _is_column(tensor: ast.AST) -> bool:
    """Whether its last step is a `gather` by `index.view(-1, 1)`, or arithmetic on that."""
    if isinstance(tensor, ast.BinOp):
        return _is_column(tensor.right)
    if done := operation(tensor):
        index = done.argument(1, "index") if done.name == "gather" else None
        is_flat = done.name == "view" and [*map(literal, done.call.args)] == [-1, 1]
        return is_flat or (index is not None and _is_column(index))
    made = [part.node for part in origins(tensor) or ()] if isinstance(tensor, ast.Name) else []
    return bool(made) and all(
        isinstance(it, ast.BinOp | ast.Call) and _is_column(it) for it in made
    )


def _shaping(start: ast.AST) -> Iterator[ast.AST]:
    """The expressions that a tensor's shape comes from, back to the last `view` on each path."""
    return reachable([start], _shaped_by, MAX_TRACE)


def _shaped_by(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, ast.BinOp | ast.Compare):
        return [node.left]
    if (earlier := origins(node)) is not None:
        return [part.node for part in earlier if part.node and not part.path]
    done = operation(node)
    return [done.subject] if done and done.name not in ("view", *TAKE_A_SHAPE) else []
