"""Replace names that SciPy moved or removed.

`scipy.misc` lost `logsumexp`, `comb` and its image functions, windows left `scipy.signal`, and
`scipy` itself no longer repeats NumPy's functions.

```diff
-from scipy.misc import logsumexp
+from scipy.special import logsumexp
```

The image functions and `interp2d` are reported: their successors scale or sample differently.
If only a few functions use one, its import moves into them, so that the rest of the file works.
"""

import ast

from torchmigrate.analysis.names import imported_name, qualified_name
from torchmigrate.analysis.python_guards import is_excused
from torchmigrate.analysis.readers import is_reexported, readers
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.engine.moves import Moves, Successor
from torchmigrate.plan import Effect
from torchmigrate.rewriting import remove_import

from .._shared.late_imports import deferred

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
ROWS: dict[str, Successor] = {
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
READ = "use `np.array(PIL.Image.open(path))`"
SCALED = "; the old function first scaled a float image to fill 0 to 255"
NO_EQUAL = {
    "scipy.misc.imread": READ,
    "scipy.ndimage.imread": READ,
    "scipy.misc.fromimage": "use `np.array(image)`",
    "scipy.misc.imresize": "use Pillow's `resize`, which takes the width first" + SCALED,
    "scipy.misc.imrotate": "use Pillow's `rotate`" + SCALED,
    "scipy.misc.imsave": "use Pillow's `save`" + SCALED,
    "scipy.misc.toimage": "use `PIL.Image.fromarray`" + SCALED,
    "scipy.interpolate.interp2d": "use `RectBivariateSpline`, whose result is transposed",
}

Moves(codemod, ROWS, skip=is_excused).subscribe()


@codemod.on_reference(*NO_EQUAL)
def without_equal(node: ast.expr) -> Outcomes:
    name = str(qualified_name(node))
    if not is_excused(node):
        yield Report(node, f"SciPy removed `{name}`", NO_EQUAL[name])


@codemod.on_import(*NO_EQUAL)
def imported(alias: ast.alias) -> Outcomes:
    if is_excused(alias):
        return
    is_unused = not readers(alias) and not is_reexported(alias)
    if edits := [remove_import(alias)] if is_unused else deferred(alias):
        yield Fix(alias, f"SciPy removed `{imported_name(alias)}`", *edits)
