"""Keep a reduced dimension that the next operation needs.

Before PyTorch 0.2, reductions left their dimension in place. Lines that rely on it outlive that
release in code that is otherwise newer, and fail today because the dimension is out of range.

```diff
-peaks = torch.max(torch.max(image[:, :2, :2], 1)[0], 2)[0]
+peaks = torch.max(torch.max(image[:, :2, :2], 1, keepdim=True)[0], 2, keepdim=True)[0]
```

The tensor's rank must be known. `x.sum(1).expand_as(x)` fails too unless `x` is square, where it
spreads the sums along the other dimension, so it is reported; a later dimension is kept. Code for
0.1 is left to `kept-dimension`.
"""

import ast
from collections.abc import Iterator

from torchmigrate.analysis.flow import consumers
from torchmigrate.analysis.kinds import Tensor, only
from torchmigrate.analysis.syntax import call_given, literal, method_called_on, parent, same_code
from torchmigrate.analysis.tensors.operations import Operation, as_functions, operation
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import change_call

from ._reductions import DIM_AT, dropped_by

codemod = Codemod(
    __name__,
    __doc__,
    Effect.CRASH,
    applies=lambda project: project.may_predate("1.0") and not project.written_before("0.2"),
)

MESSAGE = "since PyTorch 0.2, a reduction drops the dimension that is needed next"


@codemod.on_method(*DIM_AT)
@codemod.on_call(*as_functions(*DIM_AT))
def reduction(call: ast.Call) -> Outcomes:
    dim = literal(dropped_by(call))
    if type(dim) is not int or not (done := operation(call)):
        return
    for later in _next_operations(done):
        if later.name == "expand_as" and dim > 0:
            like = later.argument(0, "other")
            if like and same_code(like, done.subject):
                kept = Fix(call, MESSAGE, change_call(call, keywords={"keepdim": "True"}))
                yield kept if dim > 1 else Report(call, MESSAGE, "pass `keepdim=True`")
                return
        elif _lacks_dimension(later):
            calls = [call, later.call] if dropped_by(later.call) else [call]
            yield Fix(call, MESSAGE, *(change_call(c, keywords={"keepdim": "True"}) for c in calls))
            return


def _next_operations(done: Operation) -> Iterator[Operation]:
    result: ast.AST = done.call
    if done.name in ("max", "min", "median", "mode", "kthvalue"):
        result = parent(result)
        if not isinstance(result, ast.Subscript):
            return
    for use in consumers(result):
        later = operation(method_called_on(use) or call_given(use))
        if later and later.subject is use:
            yield later


def _lacks_dimension(later: Operation) -> bool:
    """Whether it names the dimension just past its tensor's last."""
    dim = literal(later.argument(0, "dim") if later.name == "squeeze" else dropped_by(later.call))
    if type(dim) is not int or dim < 1:
        return False
    return {tensor.rank for tensor in only(value_of(later.subject), Tensor)} == {dim}
