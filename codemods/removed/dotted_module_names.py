"""Register layers whose names hold a dot.

Since PyTorch 0.4, `add_module` refuses a name such as `norm.1`, which early DenseNets and their
copies use. Renaming the layer would change the keys of every checkpoint, so it is put in the
module's table directly, under the same name.

```diff
-        self.add_module('norm.1', nn.BatchNorm1d(width))
+        self._modules['norm.1'] = nn.BatchNorm1d(width)
```

`load_state_dict` loads such keys, but when strict it also calls them unexpected, so a project that
uses it is told. Such names in the `OrderedDict` of an `nn.Sequential` are only reported.
"""

import ast
import re

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.signatures import bind
from torchmigrate.analysis.syntax import (
    enclosing_def,
    literal,
    method_name,
    parent,
    project_of,
    receiver,
)
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace_statement

codemod = Codemod(__name__, __doc__, Effect.CRASH)

MESSAGE = "a layer's name may no longer hold a dot"
STRICT = "a strict `load_state_dict` refuses the keys of layers whose names hold a dot"
REMEDY = "rename the layer, and the keys of its checkpoints"


@codemod.on_method("add_module")
def added(call: ast.Call) -> Outcomes:
    given = bind(call, "name module") or {}
    if len(given) < 2 or not _holds_dot(given["name"]) or sites(call):
        return
    statement = parent(call)
    if isinstance(statement, ast.Tuple) and len(statement.elts) == 1:
        statement = parent(statement)
    if isinstance(statement, ast.Expr):
        template = "{owner}._modules[{name}] = {module}"
        yield Fix(
            call, MESSAGE, replace_statement(statement, template, owner=receiver(call), **given)
        )
        if project_of(call).mentions("load_state_dict"):
            yield Report(enclosing_def(call) or call, STRICT, f"pass `strict=False`, or {REMEDY}")
    else:
        yield Report(call, MESSAGE, REMEDY)


@codemod.on_call("torch.nn.Sequential")
def listed(call: ast.Call) -> Outcomes:
    table = call.args[0] if len(call.args) == 1 else None
    rows = table.args[0] if isinstance(table, ast.Call) and table.args else None
    for row in rows.elts if isinstance(rows, ast.List) else ():
        if isinstance(row, ast.Tuple) and row.elts and _holds_dot(row.elts[0]):
            yield Report(row, MESSAGE, REMEDY)


def _holds_dot(name: ast.expr) -> bool:
    """A dot between `%` and its letter, or inside braces, belongs to the format."""
    if isinstance(name, ast.BinOp) and isinstance(name.op, ast.Add):
        return _holds_dot(name.left) or _holds_dot(name.right)
    if isinstance(name, ast.JoinedStr):
        return any(map(_holds_dot, name.values))
    if isinstance(name, ast.BinOp):
        name = name.left
    elif isinstance(name, ast.Call) and method_name(name) == "format":
        name = receiver(name)
    text = literal(name)
    return isinstance(text, str) and "." in re.sub(r"%[\d.]*|\{.*?\}", "", text)
