"""Use `reshape` where a tensor is no longer contiguous.

`clone`, casts and comparisons of a transposed tensor used to give a contiguous one. Since about
PyTorch 1.5 results keep the strides of their input, and `view` on them raises an error.

```diff
-hits = correct[:2].view(-1)
+hits = correct[:2].reshape(-1)
```

Only views that lead back to a transpose, or to a slice that was moved to a GPU, change.
If the code writes through the view, the tensor is made contiguous instead, because `reshape`
would give a copy. So are the permuted maps that `nll_loss` is given, since its backward pass now
refuses them. In code for 1.8 or later, only a flattened slice of a comparison changes.
"""

import ast

from torchmigrate.analysis.constructors import runs_of
from torchmigrate.analysis.kinds import Array, some
from torchmigrate.analysis.library.dtypes import dtype_meant
from torchmigrate.analysis.library.ranks import rank_of
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import (
    argument,
    last_name,
    literal,
    method_name,
    parent,
    project_of,
    receiver,
)
from torchmigrate.analysis.tensors.memory import is_written_to
from torchmigrate.analysis.tensors.strides import inheriting_strides, is_permuted_image
from torchmigrate.analysis.tensors.usage import later_uses
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import rename_attribute, replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)

MESSAGE = "this tensor now keeps the strides of a transposed or sliced one, so it cannot be viewed"
MAX_COPIES = 3
NLL = "torch.nn.functional.nll_loss"


@codemod.on_method("view", "view_as")
def view(call: ast.Call) -> Outcomes:
    assert isinstance(call.func, ast.Attribute)
    if not project_of(call).may_predate("1.8") and not _flattens_comparison(call):
        return
    if not call.args or not (copies := inheriting_strides(receiver(call))):
        return
    names_dtype = last_name(call.args[0]) == "dtype" or dtype_meant(call.args[0], value_of)
    if names_dtype or some(value_of(receiver(call)), Array):
        return
    if not _needs_shared_memory(call, is_blurred=len(copies) > MAX_COPIES):
        renamed = rename_attribute(call.func, call.func.attr.replace("view", "reshape"))
        yield Fix(call, MESSAGE, renamed)
    elif tensors := [copy for copy in copies if not some(value_of(copy), Array)]:
        edits = [replace(copy, "{copy}.contiguous()", copy=copy) for copy in tensors]
        yield Fix(call, MESSAGE, *edits)


def _flattens_comparison(call: ast.Call) -> bool:
    """Top-k accuracy is copied from old code into new, where it fails for any k above 1."""
    part = receiver(call)
    if not isinstance(part, ast.Subscript) or not isinstance(part.value, ast.Name):
        return False
    made = (getattr(parent(binding), "value", None) for binding in definitions(part.value))
    is_compared = any(isinstance(each, ast.Compare) or method_name(each) == "eq" for each in made)
    return is_compared and [*map(literal, call.args)] == [-1]


@codemod.on_reference(NLL, "torch.nn.NLLLoss", "torch.nn.NLLLoss2d")
def likelihood(reference: ast.expr) -> Outcomes:
    for call in runs_of(reference) if project_of(reference).may_predate("1.8") else ():
        maps = argument(call, 0, "input")
        if maps and rank_of(value_of(maps)) in (4, None) and is_permuted_image(maps):
            edit = replace(maps, "{maps}.contiguous()", maps=maps)
            yield Fix(maps, "the backward pass of `nll_loss` now needs contiguous maps", edit)


def _needs_shared_memory(call: ast.Call, is_blurred: bool) -> bool:
    """Whether the view is written to, while the tensor behind it has a name to be read by.

    Where any layer can lead to any other, a write in another function says nothing of this view.
    """
    uses = later_uses(call, nearby=is_blurred)
    return not isinstance(receiver(call), ast.Call) and any(map(is_written_to, uses))
