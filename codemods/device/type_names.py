"""Cast to another tensor's type with `type_as`.

`x.type()` gives a name such as `torch.cuda.FloatTensor`, which says nothing of which GPU. On MPS it
gives a name that `.type(...)` does not accept.

```diff
-    mean = mean.type(x.type())
+    mean = mean.type_as(x)
```

The name may also wait in a variable of the same function. Where one is passed on, a helper casts.
"""

import ast

from torchmigrate.analysis import flow
from torchmigrate.analysis.devices.meeting import journey_of
from torchmigrate.analysis.devices.repeating import holds_the_same_at
from torchmigrate.analysis.devices.tensor_types import cast_to
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.scopes import definitions, local_readers
from torchmigrate.analysis.syntax import enclosing_def, is_repeatable, parent, receiver
from torchmigrate.analysis.tensors.methods import is_tensor_method
from torchmigrate.analysis.tensors.operations import without_data
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Edit, Helper, change_call, delete, rename_method, replace
from torchmigrate.rewriting.edit import is_helper

from ._intent import predates_mps
from ._moving import moved_beside

codemod = Codemod(__name__, __doc__, Effect.CRASH, applies=predates_mps)

_MESSAGE = "the name of a tensor's type is no way to follow it to MPS"
BY_NAME = Helper(
    "cast_by_name",
    '''
def cast_by_name(tensor, name):
    """`tensor.type(name)`, also for the names that tensors on MPS give for their types."""
    if isinstance(name, str) and ".mps." in name:
        return tensor.type(name.replace(".mps.", ".")).to("mps")
    return tensor.type(name)
''',
    imports=(),
)


@codemod.on_method("type")
def name_of_type(call: ast.Call) -> Outcomes:
    if call.args or call.keywords:
        return
    model = without_data(receiver(call))
    if not is_repeatable(model) or not is_tensor_method(call, if_unknown=True):
        return
    if cast := _cast_by(call):
        yield Fix(cast, _MESSAGE, *_like(cast, model))
        return
    match parent(call):
        case ast.Assign(targets=[ast.Name() as variable]) as assignment:
            if edits := _through_variable(assignment, variable, model):
                yield Fix(call, _MESSAGE, *edits)
                return
    for cast in filter(None, map(_cast_by, flow.consumers(call))):
        if enclosing_def(cast) is not enclosing_def(call) and not is_helper(enclosing_def(cast)):
            yield _through_helper(cast)


@memo
def _through_helper(cast: ast.Call) -> Fix:
    edit = replace(cast, "{cast}({x}, {name})", cast=BY_NAME, x=receiver(cast), name=cast.args[0])
    return Fix(cast, _MESSAGE, edit)


def _through_variable(assignment: ast.Assign, variable: ast.Name, model: ast.expr) -> list[Edit]:
    """Only a variable is sure to hold the same tensor by the time of a cast."""
    if not isinstance(model, ast.Name):
        return []
    reads = [
        read for read in local_readers(variable, variable.id) if holds_the_same_at(model, read)
    ]
    casts = {read: cast for read in reads if (cast := _cast_by(read))}
    own = [cast for read, cast in casts.items() if len(definitions(read)) == 1]
    is_all = len(casts) == len(flow.reads_of(variable))
    # As the fallback for a type that callers may give, whose results must join other tensors.
    if is_all and not own and casts and all(journey_of(each).meetings for each in casts.values()):
        moves = [moved_beside(each, model) for each in casts.values()]
        return [replace(assignment.value, "{y}.dtype", y=model.id), *moves]
    edits = [edit for cast in own for edit in _like(cast, model)]
    return [*edits, delete(assignment)] if own and is_all and len(own) == len(casts) else edits


def _cast_by(name: ast.AST) -> ast.Call | None:
    cast = cast_to(name)
    is_plain = cast and cast.args == [name] and not cast.keywords
    return cast if cast and is_plain and is_tensor_method(cast, if_unknown=True) else None


def _like(cast: ast.Call, model: ast.expr) -> list[Edit]:
    given = change_call(cast, drop=cast.args, append=[ast.unparse(model)])
    return [rename_method(cast, "type_as"), given]
