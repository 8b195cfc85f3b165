"""Keep the dimension that a reduction used to keep.

Before PyTorch 0.2, `sum`, `mean`, `max` and the other reductions left the reduced dimension in
place with a size of 1. Today they drop it, so a following `expand_as` or `squeeze` fails, or
lines up the wrong dimensions without an error.

```diff
-shares = x / x.sum(1).expand_as(x)
+shares = x / x.sum(1, keepdim=True).expand_as(x)
```

A reduction stays if it may be of a NumPy array, if its result is reshaped at once, or if that meets
a vector, which paired with it then and would broadcast now. Code that was last edited just after
0.2 came out changes only if it expands or squeezes some reduction.
"""

import ast

from torchmigrate.analysis.flow import nearby_consumers, producers
from torchmigrate.analysis.kinds import Scalar, Tensor, only, some
from torchmigrate.analysis.syntax import keyword, method_called_on, method_name, parent
from torchmigrate.analysis.tensors.operations import as_functions, operands_of, operation
from torchmigrate.analysis.tensors.usage import is_surely_tensor
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.era import ended_just_after
from torchmigrate.plan import Effect
from torchmigrate.rewriting import change_call
from torchmigrate.sources.project import Project

from ._reductions import DIM_AT, dropped_by
from ._releases import has_known_release


def _relies_on_it(project: Project) -> bool:
    if not has_known_release(project):
        return False
    uses = (use for name in ("expand_as", "squeeze") for use in project.attributes_named(name))
    makers = (maker for use in uses for maker, _ in producers(use.value))
    return not ended_just_after(project, "0.2") or any(
        isinstance(maker, ast.Call) and dropped_by(maker) for maker in makers
    )


codemod = Codemod(__name__, __doc__, Effect.SILENT, only_before="0.2", applies=_relies_on_it)


@codemod.on_method(*DIM_AT)
@codemod.on_call(*as_functions(*DIM_AT))
def reduction(call: ast.Call) -> Outcomes:
    done, dim = operation(call), dropped_by(call)
    if not done or not dim or method_name(method_called_on(call)) == "view":
        return
    if done.name in ("max", "min") and not (keyword(call, "dim") or only(value_of(dim), Scalar)):
        return  # It may be the maximum of two tensors.
    is_torchs = done.is_function or is_surely_tensor(done.subject) or is_surely_tensor(call)
    if is_torchs and not any(map(_meets_vector, nearby_consumers(call))):
        message = f"`{done.name}` no longer keeps the dimension that it reduces"
        yield Fix(call, message, change_call(call, keywords={"keepdim": "True"}))


def _meets_vector(use: ast.AST) -> bool:
    above = parent(use)
    operands = operands_of(above) if isinstance(above, ast.BinOp | ast.AugAssign) else ()
    return any(_is_vector(each) for each in operands if each is not use)


def _is_vector(node: ast.expr) -> bool:
    makers = (operation(maker) for maker, path in producers(node) if not path)
    ranks = {tensor.rank for tensor in some(value_of(node), Tensor)}
    return ranks == {1} or any(made and made.name == "diag" for made in makers)
