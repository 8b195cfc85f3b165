"""Keep a reduced dimension that the next operation needs.

Before PyTorch 0.2, reductions left their dimension in place. Lines that rely on it outlive that
release in code that is otherwise newer, and fail today because the dimension is out of range.

```diff
-peaks = torch.max(torch.max(image[:, :2, :2], 1)[0], 2)[0]
+peaks = torch.max(torch.max(image[:, :2, :2], 1, keepdim=True)[0], 2, keepdim=True)[0]
```

The tensor's rank must be known. `x.sum(1).expand_as(x)` fails too unless `x` is square, where it
spreads the sums along the other dimension, so a helper restores the dimension only where the
expansion would fail; a later dimension is always kept. Code for 0.1 is left to `kept-dimension`.
"""

import ast
from collections.abc import Iterator

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.flow import trace_forward
from torchmigrate.analysis.syntax import (
    call_using,
    is_repeatable,
    literal,
    method_name,
    receiver,
    same_code,
)
from torchmigrate.analysis.tensors.operations import (
    WITH_INDICES,
    Operation,
    as_functions,
    operation,
)
from torchmigrate.analysis.values import tensor_ranks
from torchmigrate.analysis.walks import reachable
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Helper, change_call, replace
from torchmigrate.rewriting.edit import is_helper

from ._reductions import DIM_AT, dropped_by

codemod = Codemod(
    __name__,
    __doc__,
    Effect.CRASH,
    applies=lambda project: project.may_predate("1.0") and not project.written_before("0.2"),
)

MESSAGE = "since PyTorch 0.2, a reduction drops the dimension that is needed next"
SAME_SHAPE = ("pow", "abs", "exp", "sqrt", "rsqrt", "clamp", "add", "mul", "float")
MAX_TRACE = 10
COLUMN = Helper(
    "expandable_to",
    '''
def expandable_to(reduced, whole):
    """A reduction over dimension 1, with that dimension back if it cannot expand without it."""
    fits = all(a in (1, b) for a, b in zip(reduced.shape[::-1], whole.shape[::-1]))
    return reduced if fits else reduced.unsqueeze(1)
''',
    (),
)


@codemod.on_method(*DIM_AT)
@codemod.on_call(*as_functions(*DIM_AT))
def reduction(call: ast.Call) -> Outcomes:
    dim = literal(dropped_by(call))
    if type(dim) is not int or not (done := operation(call)):
        return
    for later in _next_operations(done):
        if dim > 0 and (like := _expanded_back_to(later, done)):
            edit = replace(
                later.subject,
                "{fit}({sums}, {like})",
                fit=COLUMN,
                sums=later.subject,
                like=ast.unparse(like),
            )
            yield Fix(
                call, MESSAGE, edit if dim == 1 else change_call(call, keywords={"keepdim": "True"})
            )
            return
        if _lacks_dimension(later):
            calls = [call, later.call] if dropped_by(later.call) else [call]
            yield Fix(call, MESSAGE, *(change_call(c, keywords={"keepdim": "True"}) for c in calls))
            return


def _next_operations(done: Operation) -> Iterator[Operation]:
    """The first that do not keep the result's shape."""
    later = reachable(
        _applied_to(done), lambda it: _applied_to(it) if it.name in SAME_SHAPE else ()
    )
    return (each for each in later if each.name not in SAME_SHAPE)


def _applied_to(done: Operation) -> Iterator[Operation]:
    is_pair = done.name in WITH_INDICES
    for use, path in trace_forward(done.call, (None,) if is_pair else ()):
        later = operation(call_using(use)) if use and not path else None
        if later and later.subject is use and not _is_helped(use):
            yield later


def _is_helped(use: ast.AST) -> bool:
    return isinstance(use, ast.Call) and any(is_helper(site.function) for site in sites(use))


def _expanded_back_to(later: Operation, reduced: Operation) -> ast.expr | None:
    """The tensor whose shape the result takes, if that is one that the reduction was given."""
    like = later.argument(0, "other") if later.name in ("expand", "expand_as") else None
    if later.name == "expand":
        is_size = isinstance(like, ast.Call) and method_name(like) == "size" and not like.args
        like = receiver(like) if is_size and isinstance(like, ast.Call) else None
    if like is None or not is_repeatable(like):
        return None
    given = reachable([reduced.subject], _elementwise_operands, MAX_TRACE)
    return like if any(same_code(like, each) for each in given) else None


def _elementwise_operands(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp):
        return [node.left, node.right]
    done = operation(node)
    return [done.subject] if done and done.name in SAME_SHAPE else []


def _lacks_dimension(later: Operation) -> bool:
    """Whether it names the dimension just past its tensor's last."""
    dim = literal(later.argument(0, "dim") if later.name == "squeeze" else dropped_by(later.call))
    if type(dim) is not int or dim < 1:
        return False
    return tensor_ranks(later.subject) == {dim}
