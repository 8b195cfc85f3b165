"""Cast to another tensor's type with `type_as`.

`x.type()` gives a name such as `torch.cuda.FloatTensor`, which says nothing of which GPU. On MPS it
gives a name that `.type(...)` does not accept.

```diff
-    mean = mean.type(x.type())
+    mean = mean.type_as(x)
```

The name may also wait in a variable of the same function. One that is passed on stays.
"""

import ast

from torchmigrate.analysis import flow
from torchmigrate.analysis.devices.repeating import holds_the_same_at
from torchmigrate.analysis.scopes import definitions, local_readers
from torchmigrate.analysis.syntax import (
    call_given,
    is_repeatable,
    last_name,
    method_name,
    parent,
    receiver,
)
from torchmigrate.analysis.tensors.methods import is_tensor_method
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Edit, change_call, delete, rename_method

from ._intent import predates_mps

codemod = Codemod(__name__, __doc__, Effect.CRASH, applies=predates_mps)

_MESSAGE = "the name of a tensor's type is no way to follow it to MPS"


@codemod.on_method("type")
def name_of_type(call: ast.Call) -> Outcomes:
    if call.args or call.keywords:
        return
    model = receiver(call)
    if isinstance(model, ast.Attribute) and last_name(model) == "data":
        model = model.value
    if not is_repeatable(model) or not is_tensor_method(call, if_unknown=True):
        return
    if cast := _cast_by(call):
        yield Fix(cast, _MESSAGE, *_like(cast, model))
        return
    match parent(call):
        case ast.Assign(targets=[ast.Name() as variable]) as assignment:
            reads = local_readers(variable, variable.id)
            casts = [each for read in reads if (each := _cast_in_reach(read, model))]
            edits = [edit for each in casts for edit in _like(each, model)]
            if len(casts) == len(flow.reads_of(variable)):
                edits += [delete(assignment)]
            if casts:
                yield Fix(call, _MESSAGE, *edits)


def _cast_by(name: ast.AST) -> ast.Call | None:
    cast = call_given(name)
    is_plain = cast and method_name(cast) == "type" and cast.args == [name] and not cast.keywords
    return cast if cast and is_plain and is_tensor_method(cast, if_unknown=True) else None


def _cast_in_reach(read: ast.Name, model: ast.expr) -> ast.Call | None:
    """Only a variable is sure to hold the same tensor by the time of the cast."""
    is_same = isinstance(model, ast.Name) and holds_the_same_at(model, read)
    return _cast_by(read) if is_same and len(definitions(read)) == 1 else None


def _like(cast: ast.Call, model: ast.expr) -> list[Edit]:
    given = change_call(cast, drop=cast.args, append=[ast.unparse(model)])
    return [rename_method(cast, "type_as"), given]
