"""Replace `torch.range` with `torch.arange`.

`torch.range` warns that it will be removed. It includes its end and gives floats, where `arange`
leaves the end out and gives integers for integers.

```diff
-positions = torch.range(0, length - 1)
+positions = torch.arange(0, length, dtype=torch.float)
```

It stays unless its bounds are seen to be integers and its step is an integer literal, since
rounding decides whether a fractional range reaches its end.
"""

import ast

from torchmigrate.analysis.kinds import NONE, Scalar, Tensor
from torchmigrate.analysis.release_guards import is_guarded
from torchmigrate.analysis.signatures import bind
from torchmigrate.analysis.syntax import literal, project_of
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Edit, change_call, replace

from .._shared.float_dtype import default_float

codemod = Codemod(__name__, __doc__, Effect.ADVICE, needs="1.0")


@codemod.on_call("torch.range")
def inclusive(call: ast.Call) -> Outcomes:
    given = bind(call, "start end step * dtype device requires_grad") or {}
    step = literal(given["step"]) if "step" in given else 1
    if type(step) is not int or not all(_is_integer(given.get(name)) for name in ("start", "end")):
        return
    if is_guarded(call):
        return
    edits = [replace(call.func, "$torch.arange"), _past(given["end"], 1 if step > 0 else -1)]
    if "dtype" not in given:
        edits.append(change_call(call, keywords={"dtype": default_float(project_of(call))}))
    yield Fix(call, "`torch.range` is deprecated", *edits)


def _is_integer(node: ast.expr | None) -> bool:
    kinds = value_of(node) - NONE
    return bool(kinds) and all(
        kind.type == "int" if isinstance(kind, Scalar) else kind == Tensor("int", 0)
        for kind in kinds
    )


def _past(end: ast.expr, direction: int) -> Edit:
    if type(literal(end)) is int:
        return replace(end, str(literal(end) + direction))
    is_last_index = isinstance(end, ast.BinOp) and isinstance(end.op, ast.Sub)
    if is_last_index and isinstance(end, ast.BinOp) and literal(end.right) == direction:
        return replace(end, "{count}", count=end.left)
    return replace(end, "{end} + 1" if direction > 0 else "{end} - 1", end=end)
