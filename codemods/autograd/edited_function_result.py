"""Copy a custom function's result that is a view and is edited in place.

A `Function` whose `forward` gives back its input, or a view, makes a result that autograd no longer
lets anyone change. A gradient reversal followed by `ReLU(inplace=True)` is the usual case.

```diff
-        return x.view_as(x)
+        return x.view_as(x).clone()
```

Only a function whose result the project edits changes, and the edit no longer reaches its input.
From 0.4 on, such an edit skipped `backward` without an error. A copy would change those gradients,
so that code is reported.
"""

import ast

from torchmigrate.analysis.calls import callers
from torchmigrate.analysis.classes import find_method, is_autograd_function
from torchmigrate.analysis.flow import consumers
from torchmigrate.analysis.syntax import project_of, text_of
from torchmigrate.analysis.tensors.memory import (
    is_edited_in_graph,
    views_returned,
)
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(
    __name__, __doc__, Effect.CRASH, applies=lambda project: project.may_predate("1.7")
)

_MESSAGE = "a view that a custom function gives can no longer be edited in place"
_REMEDY = "return a `.clone()`; gradients may change, since the edit used to skip `backward`"


@codemod.on_node(ast.ClassDef)
def function(cls: ast.ClassDef) -> Outcomes:
    forward = find_method(cls, "forward") if is_autograd_function(cls) else None
    if forward is None or forward not in cls.body or "mark_dirty" in text_of(forward):
        return
    views = views_returned(forward)
    uses = (use for site in callers(forward).sites for use in consumers(site.call))
    if views and any(map(is_edited_in_graph, uses)):
        for view in views:
            if project_of(cls).written_before("0.4"):
                yield Fix(view, _MESSAGE, replace(view, "{view}.clone()", view=view))
            else:
                yield Report(view, _MESSAGE, _REMEDY)
