"""Replace names that SciPy moved or removed.

`scipy.misc` lost `logsumexp`, `comb` and its image functions, windows left `scipy.signal`, and
`scipy` itself no longer repeats NumPy's functions.

```diff
-from scipy.misc import logsumexp
+from scipy.special import logsumexp
```

The image functions become helpers on Pillow, which they always needed, that scale and sample as
they did. `interp2d` is reported, since its successors sample differently.
"""

import ast

from torchmigrate.analysis.python_guards import is_excused
from torchmigrate.engine.codemod import Codemod, Outcomes, Report
from torchmigrate.engine.moves import Moves, Successor
from torchmigrate.plan import Effect

from ._images import IMAGE_ROWS

codemod = Codemod(__name__, __doc__, Effect.CRASH)

SPECIAL = ("logsumexp", "comb", "factorial", "factorial2", "factorialk")
WINDOWS = ("bartlett", "blackman", "blackmanharris", "boxcar", "cosine", "gaussian", "hamming",
           "hann", "kaiser", "triang", "tukey")  # fmt: skip
# Not `log`, `sqrt` or `power`, for which SciPy's copies gave complex results.
FROM_NUMPY = (
    "absolute", "arange", "argmax", "argmin", "argsort", "around", "array", "asarray", "ceil",
    "concatenate", "convolve", "cos", "cumsum", "diag", "dot", "empty", "exp", "eye", "finfo",
    "float32", "float64", "floor", "hstack", "inf", "int32", "int64", "isnan", "linspace",
    "maximum", "mean", "median", "meshgrid", "minimum", "nan", "ndarray", "newaxis", "ones", "pi",
    "random", "reshape", "sin", "std", "sum", "uint8", "vstack", "where", "zeros", "zeros_like",
)  # fmt: skip
ARPACK = "scipy.sparse.linalg.eigen.arpack"
ROWS: dict[str, Successor] = {
    **{
        f"{ARPACK}.{name}": f"scipy.sparse.linalg.{name}"
        for name in ("eigs", "eigsh", "ArpackNoConvergence")
    },
    **{f"scipy.misc.{name}": f"scipy.special.{name}" for name in SPECIAL},
    **{f"scipy.signal.{name}": f"scipy.signal.windows.{name}" for name in WINDOWS},
    **{f"scipy.{name}": f"numpy.{name}" for name in FROM_NUMPY},
    "scipy.integrate.cumtrapz": "scipy.integrate.cumulative_trapezoid",
    "scipy.integrate.trapz": "scipy.integrate.trapezoid",
    "scipy.linalg.kron": "numpy.kron",
    "scipy.linalg.tril": "numpy.tril",
    "scipy.linalg.triu": "numpy.triu",
    "scipy.signal.hanning": "scipy.signal.windows.hann",
}
INTERP2D = "scipy.interpolate.interp2d"

Moves(codemod, ROWS | IMAGE_ROWS, emptied=(ARPACK,), skip=is_excused).subscribe()


@codemod.on_reference(INTERP2D)
def without_equal(node: ast.expr) -> Outcomes:
    if not is_excused(node):
        remedy = "use `RectBivariateSpline`, whose result is transposed"
        yield Report(node, f"SciPy removed `{INTERP2D}`", remedy)
