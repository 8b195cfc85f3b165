"""Count an optimiser's steps in a tensor.

An optimiser that sets up its state early, as A3C's shared Adam does, started the count at the
number 0. PyTorch's own `step` now refuses anything but a tensor.

```diff
-                state['step'] = 0
+                state['step'] = torch.tensor(0.0)
```

An optimiser with its own `step` stays.
"""

import ast

from torchmigrate.analysis.classes import find_method, library_bases
from torchmigrate.analysis.flow import consumers
from torchmigrate.analysis.syntax import enclosing, literal, parent
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="1.12")


@codemod.on_attribute("state")
def state(attribute: ast.Attribute) -> Outcomes:
    cls = enclosing(attribute, ast.ClassDef) if type(parent(attribute)) is ast.Subscript else None
    if not cls or find_method(cls, "step"):
        return
    if not any(base.startswith("torch.optim.") for base in library_bases(cls)):
        return
    for item in map(parent, consumers(parent(attribute))):
        store = parent(item)
        is_count = isinstance(item, ast.Subscript) and literal(item.slice) == "step"
        if is_count and isinstance(store, ast.Assign) and literal(store.value) == 0:
            edit = replace(store.value, "$torch.tensor(0.0)")
            yield Fix(store, "an optimiser's count of steps must now be a tensor", edit)
