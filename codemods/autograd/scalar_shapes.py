"""Fit code that took a loss for a vector of length one.

Losses and full reductions have had no dimension since PyTorch 0.4. They can no longer be
concatenated, and their gradient can no longer be a vector, as it is in most WGAN code.

```diff
-total = torch.cat(terms).sum()
+total = torch.stack(terms).sum()
-error.backward(minus_one)
+error.backward(minus_one.reshape_as(error))
```

Where the ranks of the concatenated tensors are not known, the call stays.
"""

import ast

from torchmigrate.analysis import library
from torchmigrate.analysis.kinds import Tensor, Value, only, some
from torchmigrate.analysis.syntax import (
    argument,
    is_repeatable,
    literal,
    method_name,
    project_of,
    receiver,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(
    __name__,
    __doc__,
    Effect.CRASH,
    applies=lambda project: project.may_predate("1.5"),
)


def _ranks(value: Value) -> set[int | None]:
    return {tensor.rank for tensor in only(value, Tensor)}


@codemod.on_call("torch.cat")
def concatenated(call: ast.Call) -> Outcomes:
    dim = argument(call, 1, "dim")
    if (dim and literal(dim) not in (0, -1)) or not project_of(call).may_predate("1.0"):
        return
    ranks = _ranks(library.element(value_of(argument(call, 0, "tensors", "seq"))))
    message = "tensors with no dimension cannot be concatenated"
    if ranks == {0}:
        yield Fix(call, message, replace(call.func, "$torch.stack"))
    elif ranks == {0, 1} and call.args:
        parts = call.args[0]
        yield Fix(call, message, replace(parts, "$torch.atleast_1d({all})", all=parts))


@codemod.on_method("backward")
def seeded(call: ast.Call) -> Outcomes:
    seed, loss = argument(call, 0, "gradient"), receiver(call)
    if not seed or method_name(seed) in ("reshape_as", "squeeze") or _ranks(value_of(seed)) != {1}:
        return
    ranks = {tensor.rank for tensor in some(value_of(loss), Tensor)}
    if ranks <= {0, None}:
        message = "a gradient must have the shape of its tensor, and a loss has no dimension"
        if is_repeatable(loss):
            yield Fix(
                seed, message, replace(seed, "{seed}.reshape_as({loss})", seed=seed, loss=loss)
            )
        elif ranks == {0}:
            yield Fix(seed, message, replace(seed, "{seed}.squeeze()", seed=seed))
