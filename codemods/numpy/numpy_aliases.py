"""Replace NumPy's aliases of Python types.

`np.float`, `np.int`, `np.object` and their like were other names for Python's own types.
NumPy 1.24 removed them.

```diff
-weights = np.zeros(3, dtype=np.float)
+weights = np.zeros(3, dtype=float)
```

Sized types such as `np.float32` stay, and so do `np.bool` and `np.long`, which NumPy 2 has again.
"""

from torchmigrate.analysis.python_guards import is_excused
from torchmigrate.engine.codemod import Codemod
from torchmigrate.engine.moves import Moves
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code

codemod = Codemod(__name__, __doc__, Effect.CRASH)

BUILTINS = {
    "numpy.float": "float",
    "numpy.int": "int",
    "numpy.complex": "complex",
    "numpy.object": "object",
    "numpy.str": "str",
    "numpy.unicode": "str",
}
ROWS = {old: Code(f"$builtins.{new}") for old, new in BUILTINS.items()}

Moves(codemod, ROWS, skip=is_excused).subscribe()
