"""Keep the dimension that a reduction used to keep.

Before PyTorch 0.2, `sum`, `mean`, `max` and the other reductions left the reduced dimension in
place with a size of 1. Today they drop it, so a following `expand_as` or `squeeze` fails, or
lines up the wrong dimensions without an error.

```diff
-shares = x / x.sum(1).expand_as(x)
+shares = x / x.sum(1, keepdim=True).expand_as(x)
```

A reduction stays if its result is reshaped at once, or if it may be of a NumPy array. Code that
was last edited just after 0.2 came out changes only if it expands or squeezes some reduction.
"""

import ast

from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.kinds import Scalar, only
from torchmigrate.analysis.syntax import keyword, method_called_on, method_name
from torchmigrate.analysis.tensors.operations import as_functions, operation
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
    if done.is_function or is_surely_tensor(done.subject) or is_surely_tensor(call):
        message = f"`{done.name}` no longer keeps the dimension that it reduces"
        yield Fix(call, message, change_call(call, keywords={"keepdim": "True"}))
