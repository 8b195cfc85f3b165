"""Keep `.data.resize_` and its kin reaching the tensor.

`v.data` shared its shape with `v`, so scripts reused one input buffer with `v.data.resize_(...)`.
That raised from PyTorch 1.1 on. Today it changes a temporary, and `v` silently keeps its old shape.

```diff
-    buffer.data.resize_(batch.size()).copy_(batch)
+    buffer.data = buffer.data.resize_(batch.size()).copy_(batch)
```

`resize_as_`, `set_`, `t_`, `transpose_`, `squeeze_`, `unsqueeze_` and `as_strided_` are covered, on
`.detach()` and on a variable that holds either. The new form also works on a tensor that requires
a gradient. Code for 1.5 or later never had the behaviour, and stays.
"""

import ast

from torchmigrate.analysis.kinds import Tensor, Unknown
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.scopes import definitions, local_readers, running_scope
from torchmigrate.analysis.syntax import (
    call_given,
    is_inside,
    is_read,
    is_repeatable,
    last_name,
    method_called_on,
    method_name,
    parent,
    position,
    same_code,
    source_of,
    statement_of,
)
from torchmigrate.analysis.tensors.memory import is_in_place
from torchmigrate.analysis.values import is_tensor, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Helper, replace, replace_statement

codemod = Codemod(__name__, __doc__, Effect.SILENT, only_before="1.5")

RESHAPING = ("resize_", "resize_as_", "set_", "t_", "transpose_", "squeeze_", "unsqueeze_",
             "as_strided_")  # fmt: skip
SET_DATA = Helper(
    "set_data_of",
    '''
def set_data_of(tensor, data):
    """`tensor.data = data` as an expression, since reshaping `.data` no longer reaches it."""
    tensor.data = data
    return data
''',
    (),
)


@codemod.on_attribute("data", "detach")
def reshaped(attribute: ast.Attribute) -> Outcomes:
    data = parent(attribute) if attribute.attr == "detach" else attribute
    yield from _reshaped(data, attribute)
    for read in _reads_of_alias(data, attribute.value):
        yield from _reshaped(read, attribute)


def _reads_of_alias(data: ast.AST, tensor: ast.expr) -> list[ast.Name]:
    """After `d = v.data`, the reads of `d` at which `v` is still the same tensor."""
    above = parent(data)
    if not isinstance(above, ast.Assign) or above.value is not data or above.targets[1:]:
        return []
    alias, scope = above.targets[0], running_scope(above)
    if not isinstance(alias, ast.Name):
        return []
    reads = [read for read in local_readers(alias, alias.id) if list(definitions(read)) == [alias]]
    reads = [read for read in reads if method_name(method_called_on(read)) in RESHAPING]
    names = filter(None, map(last_name, ast.walk(tensor))) if reads else ()
    stores = [
        it for name in names for it in source_of(data).index.mentions(name) if not is_read(it)
    ]
    later = [position(it) for it in stores if position(it) > position(above)]
    return [r for r in reads if running_scope(r) is scope and all(position(r) < at for at in later)]


def _reshaped(last: ast.AST, attribute: ast.Attribute) -> Outcomes:
    tensor: ast.expr = attribute.value
    # Where the tensor stands in another statement, that one keeps its text.
    v = tensor if is_inside(tensor, last) else ast.unparse(tensor)
    methods = []
    while is_in_place(call := method_called_on(last)):
        methods.append(method_name(last := call))
    change = next((name for name in methods if name in RESHAPING), None)
    if not change or not isinstance(last, ast.Call) or not _is_held(tensor):
        return
    statement = statement_of(last)
    if _is_stored_back(last, tensor):
        return
    message = f"`.{attribute.attr}` no longer passes `{change}` on to its tensor"
    if parent(last) is statement and isinstance(statement, ast.Expr):
        edit = replace_statement(statement, "{v}.data = {new}", v=v, new=last)
        # A statement that only reshapes does nothing today, so it cannot have been meant for today.
        yield Fix(last, message, edit, sure=methods == [change] and is_tensor(tensor))
    elif not _is_used_again(tensor):
        return
    elif (
        isinstance(statement, ast.Assign)
        and statement.value is last
        and len(statement.targets) == 1
    ):
        both = Code("{name} = {v}.data = {new}", name=statement.targets[0], v=v, new=last)
        yield Fix(last, message, replace_statement(statement, both))
    else:
        edit = replace(last, "{set}({v}, {new})", set=SET_DATA, v=ast.unparse(tensor), new=last)
        yield Fix(last, message, edit)


def _is_held(tensor: ast.expr) -> bool:
    """Whether it is a tensor with a name; a temporary needs no new shape."""
    kinds = value_of(tensor)
    return is_repeatable(tensor) and any(isinstance(kind, Tensor | Unknown) for kind in kinds)


def _is_stored_back(result: ast.expr, tensor: ast.expr) -> bool:
    targets = getattr(parent(result), "targets", ())
    owners = [
        each.value for each in targets if isinstance(each, ast.Attribute) and each.attr == "data"
    ]
    call = call_given(result)
    owners += call.args[:1] if call and str(last_name(call.func)).startswith(SET_DATA.name) else []
    return any(same_code(each, tensor) for each in (*targets, *owners))


def _is_used_again(tensor: ast.expr) -> bool:
    if not isinstance(tensor, ast.Name):
        return True
    return any(
        isinstance(binding, ast.arg)
        or running_scope(binding) is not running_scope(tensor)
        or any(position(read) > position(tensor) for read in readers(binding))
        for binding in definitions(tensor)
    )
