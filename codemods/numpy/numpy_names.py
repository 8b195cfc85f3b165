"""Replace the second names that NumPy 2 removed.

`np.Inf`, `np.NaN`, `np.product`, `np.float_` and many more were other names for things that NumPy
still has. Using one raises an `AttributeError`.

```diff
-best = np.Inf
+best = np.inf
```

Uses behind a version test or a fallback stay. `trapezoid` needs NumPy 2.
"""

from torchmigrate.analysis.python_guards import is_excused
from torchmigrate.engine.codemod import Codemod
from torchmigrate.engine.moves import Moves, Successor
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code

codemod = Codemod(__name__, __doc__, Effect.CRASH)

RENAMED = {
    **dict.fromkeys(("Inf", "Infinity", "infty", "PINF"), "inf"),
    **dict.fromkeys(("NaN", "NAN"), "nan"),
    **dict.fromkeys(("string_", "bytes0"), "bytes_"),
    **dict.fromkeys(("unicode_", "str0"), "str_"),
    **dict.fromkeys(("complex_", "cfloat"), "complex128"),
    **dict.fromkeys(("clongfloat", "longcomplex"), "clongdouble"),
    **{
        name: f"exceptions.{name}"
        for name in ("AxisError", "ComplexWarning", "RankWarning", "VisibleDeprecationWarning")
    },
    "alltrue": "all",
    "bool8": "bool_",
    "cumproduct": "cumprod",
    "float_": "float64",
    "int0": "intp",
    "lib.pad": "pad",
    "longfloat": "longdouble",
    "mat": "asmatrix",
    "object0": "object_",
    "product": "prod",
    "round_": "round",
    "singlecomplex": "complex64",
    "sometrue": "any",
    "trapz": "trapezoid",
    "typeDict": "sctypeDict",
    "uint0": "uintp",
    "void0": "void",
}
ROWS: dict[str, Successor] = {
    **{f"numpy.{old}": f"numpy.{new}" for old, new in RENAMED.items()},
    **{f"numpy.{module}": module for module in ("math", "os", "sys", "warnings")},
    "numpy.NINF": Code("-$numpy.inf"),
    "numpy.NZERO": Code("-0.0"),
    "numpy.PZERO": Code("0.0"),
    "numpy.issubclass_": Code("$builtins.issubclass"),
}

Moves(codemod, ROWS, skip=is_excused).subscribe()
