"""Replace the dictionary methods that only Python 2 had.

`iteritems`, `itervalues`, `iterkeys`, their `view` forms and `has_key` raise an `AttributeError`
in Python 3.

```diff
-for word, count in sorted(counts.iteritems()):
+for word, count in sorted(counts.items()):
```

`six.iteritems`, calls behind a version test and methods that the project defines stay.
"""

import ast

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.classes import defines_method
from torchmigrate.analysis.flow import consumers
from torchmigrate.analysis.kinds import Items, Made, only
from torchmigrate.analysis.python_guards import has_alternative
from torchmigrate.analysis.syntax import (
    call_using,
    last_name,
    method_name,
    parent,
    project_of,
    receiver,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import rename_attribute, replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)

VIEWS = {prefix + view: view for prefix in ("iter", "view") for view in ("items", "keys", "values")}
MAPPINGS = ("collections.", "pandas.", "easydict.", "builtins.", "h5py.")


@codemod.on_method(*VIEWS)
def view(call: ast.Call) -> Outcomes:
    if call.args or call.keywords or not _is_missing(call):
        return
    assert isinstance(call.func, ast.Attribute)
    edits = [rename_attribute(call.func, VIEWS[call.func.attr])]
    if any(map(_is_advanced, consumers(call))):
        edits.append(replace(call, "$builtins.iter({call})", call=call))
    yield Fix(call, f"a dictionary has no `{call.func.attr}` in Python 3", *edits)


@codemod.on_method("has_key")
def has_key(call: ast.Call) -> Outcomes:
    if len(call.args) != 1 or isinstance(call.args[0], ast.Starred) or not _is_missing(call):
        return
    above = parent(call)
    if isinstance(above, ast.UnaryOp) and isinstance(above.op, ast.Not):
        edit = replace(above, "{key} not in {owner}", key=call.args[0], owner=receiver(call))
    else:
        edit = replace(call, "{key} in {owner}", key=call.args[0], owner=receiver(call))
    yield Fix(call, "a dictionary has no `has_key` in Python 3", edit)


def _is_missing(call: ast.Call) -> bool:
    if has_alternative(call) or sites(call):
        return False
    name, value = str(method_name(call)), value_of(receiver(call))
    if made := only(value, Made):
        return all(kind.name.startswith(MAPPINGS) for kind in made)
    return bool(only(value, Items)) or not defines_method(project_of(call), name)


def _is_advanced(use: ast.AST) -> bool:
    call = call_using(use)
    return bool(call and last_name(call.func) == "next")
