"""Read a loss's `reduction` in place of `size_average` and `reduce`.

Until PyTorch 0.4.1 a loss kept these two flags as attributes, and its subclasses read them.
It now folds them into `reduction` and keeps neither.

```diff
-        return errors.mean() if self.size_average else errors.sum()
+        return errors.mean() if self.reduction != "sum" else errors.sum()
```

A class that sets the attribute itself stays as it is.
"""

import ast

from torchmigrate.analysis.classes import (
    class_of_self,
    family,
    library_bases,
    members,
    self_attributes,
)
from torchmigrate.analysis.syntax import is_read, parent
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="1.0")

FALSE_FOR = {"size_average": "sum", "reduce": "none"}


@codemod.on_attribute(*FALSE_FOR)
def flag(node: ast.Attribute) -> Outcomes:
    cls = class_of_self(node.value)
    bases = library_bases(cls) if cls else []
    if not cls or not bases or not all(map(_is_torch_loss, bases)):
        return
    for kin in family(cls):
        uses = self_attributes(kin)
        if members(kin, node.attr) or not all(map(is_read, uses.get(node.attr, ()))):
            return
    above = parent(node)
    is_negated = isinstance(above, ast.UnaryOp) and isinstance(above.op, ast.Not)
    test = f'{{loss}}.reduction {"==" if is_negated else "!="} "{FALSE_FOR[node.attr]}"'
    edit = replace(
        above if is_negated and isinstance(above, ast.expr) else node, test, loss=node.value
    )
    yield Fix(node, f"losses no longer keep `{node.attr}`", edit)


def _is_torch_loss(name: str) -> bool:
    return name.startswith("torch.nn.") and name.endswith(("Loss", "Loss2d"))
