"""Report `np.load` of pickled objects.

`np.load` once unpickled whatever a file held. Since NumPy 1.16.3 it raises a `ValueError` on a
saved dictionary or object array unless it is given `allow_pickle=True`.

```python
settings = np.load(path).item()
```

Unpickling runs code from the file, so that is the owner's decision. A call is reported when its
result is unwrapped with `.item()` or `[()]`, or when it names the pickle's `encoding`.
"""

import ast

from torchmigrate.analysis.flow import consumers
from torchmigrate.analysis.syntax import argument, keyword, parent, unpacks_arguments
from torchmigrate.engine.codemod import Codemod, Outcomes, Report
from torchmigrate.plan import Effect

codemod = Codemod(__name__, __doc__, Effect.CRASH, only_before="1.2")


@codemod.on_call("numpy.load")
def load(call: ast.Call) -> Outcomes:
    if argument(call, 2, "allow_pickle") or unpacks_arguments(call):
        return
    if keyword(call, "encoding") or any(_unwraps(parent(use)) for use in consumers(call)):
        yield Report(
            call,
            "`np.load` now refuses a file that holds Python objects",
            "pass `allow_pickle=True` if you trust the file",
        )


def _unwraps(node: ast.AST) -> bool:
    if isinstance(node, ast.Subscript):
        return isinstance(node.slice, ast.Tuple) and not node.slice.elts
    return isinstance(node, ast.Attribute) and node.attr == "item"
