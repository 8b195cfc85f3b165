"""Keep one dimension after `squeeze()`.

Before PyTorch 0.4 every tensor had a dimension, so `squeeze()` on a single element left a vector
of one. Today it leaves no dimension, and code that indexes with the result or loops over it fails
on just the input that has one match.

```diff
-found = (scores > limit).nonzero().squeeze()
+found = torch.atleast_1d((scores > limit).nonzero().squeeze())
```

Only the results of `nonzero`, and those that are then indexed, looped over or measured, change.
"""

import ast

from torchmigrate.analysis.flow import consumers, nearby_consumers, producers
from torchmigrate.analysis.library.ranks import rank_of
from torchmigrate.analysis.memo import recursive
from torchmigrate.analysis.names import is_passed_to
from torchmigrate.analysis.syntax import last_name, method_called_on, parent
from torchmigrate.analysis.tensors.operations import as_functions, operation
from torchmigrate.analysis.tensors.usage import is_surely_tensor
from torchmigrate.analysis.torch_names import VARIABLE
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import change_call, replace

from ._releases import has_known_release

codemod = Codemod(
    __name__, __doc__, Effect.CRASH, needs="1.7", only_before="0.4", applies=has_known_release
)

MESSAGE = "`squeeze()` on a single element now leaves no dimension"


@codemod.on_method("squeeze")
@codemod.on_call(*as_functions("squeeze"))
def squeeze(call: ast.Call) -> Outcomes:
    done = operation(call)
    if (
        not done
        or done.argument(0, "dim", "axis")
        or is_passed_to(call, "torch.atleast_1d", "numpy.atleast_1d")
    ):
        return
    makers = [operation(part.node) for part in producers(done.subject)]
    searches = [made for made in makers if made and made.name == "nonzero"]
    if searches and len(searches) == len(makers):
        if all(rank_of(value_of(search.subject)) == 1 for search in searches):
            yield Fix(call, MESSAGE, change_call(call, append=["1"]))
            return
    elif not is_surely_tensor(call) or not any(map(_needs_dimension, consumers(call))):
        return
    yield Fix(call, MESSAGE, replace(call, "$torch.atleast_1d({squeezed})", squeezed=call))


@recursive(empty=False, too_deep=False)
def _needs_dimension(use: ast.AST) -> bool:
    above, call = parent(use), method_called_on(use)
    if isinstance(above, ast.Subscript):
        return above.value is use and not isinstance(above.slice, ast.Tuple)
    if isinstance(above, ast.For | ast.comprehension):
        return above.iter is use
    if is_passed_to(use, VARIABLE):
        return any(map(_needs_dimension, nearby_consumers(above)))
    if call:
        return last_name(call.func) == "tolist" or (
            last_name(call.func) == "size" and call.args != []
        )
    return is_passed_to(use, "builtins.len", "builtins.list", "builtins.enumerate", "builtins.zip")
