"""Replace `inspect.getargspec`.

Python 3.11 removed `getargspec`. `getfullargspec` has seven fields where it had four, and calls
`keywords` `varkw`.

```diff
-names, varargs, keywords, defaults = inspect.getargspec(layer)
+names, varargs, keywords, defaults = inspect.getfullargspec(layer)[:4]
```

A use behind a version test or a fallback stays.
"""

import ast

from torchmigrate.analysis.flow import consumers
from torchmigrate.analysis.instances import calls_through
from torchmigrate.analysis.python_guards import has_alternative
from torchmigrate.analysis.syntax import literal, parent
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Edit, rename_attribute, replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)


@codemod.on_reference("inspect.getargspec")
def getargspec(function: ast.expr) -> Outcomes:
    if has_alternative(function):
        return
    uses = [use for call in calls_through(function) for use in consumers(call)]
    edits = [edit for use in uses if isinstance(use, ast.expr) and (edit := _four_fields(use))]
    renamed = replace(function, "$inspect.getfullargspec")
    yield Fix(function, "Python 3.11 removed `inspect.getargspec`", renamed, *edits)


def _four_fields(use: ast.expr) -> Edit | None:
    above = parent(use)
    if isinstance(above, ast.Attribute) and above.attr == "keywords":
        return rename_attribute(above, "varkw")
    is_unpacked = isinstance(above, ast.Starred) or (
        isinstance(above, ast.Assign) and isinstance(above.targets[0], ast.Tuple | ast.List)
    )
    is_counted_back = isinstance(above, ast.Subscript) and literal(above.slice) not in range(4)
    return replace(use, "{spec}[:4]", spec=use) if is_unpacked or is_counted_back else None
