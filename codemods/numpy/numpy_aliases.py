"""Replace NumPy's aliases of Python types.

`np.float`, `np.int`, `np.object` and their like were other names for Python's own types.
NumPy 1.24 removed them.

```diff
-weights = np.zeros(3, dtype=np.float)
+weights = np.zeros(3, dtype=float)
```

Sized types such as `np.float32` stay, and so do `np.bool` and `np.long`, which NumPy 2 has again.
"""

import ast

from torchmigrate.analysis.names import qualified_name
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)

BUILTINS = {
    "numpy.float": "float",
    "numpy.int": "int",
    "numpy.complex": "complex",
    "numpy.object": "object",
    "numpy.str": "str",
    "numpy.unicode": "str",
}


@codemod.on_reference(*BUILTINS)
def alias(node: ast.expr) -> Outcomes:
    old = str(qualified_name(node))
    yield Fix(node, f"NumPy 1.24 removed `{old}`", replace(node, f"$builtins.{BUILTINS[old]}"))
