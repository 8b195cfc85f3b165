"""Replace the second names that Pillow removed.

`Image.ANTIALIAS`, `CUBIC` and `LINEAR` were other names for resampling filters, and went in
Pillow 10. `PILLOW_VERSION` went before them.

```diff
-small = picture.resize((4, 4), Image.ANTIALIAS)
+small = picture.resize((4, 4), Image.LANCZOS)
```

A `resize` with no filter stays, although its default went from nearest to bicubic in Pillow 7.
"""

from torchmigrate.analysis.python_guards import is_excused
from torchmigrate.engine.codemod import Codemod
from torchmigrate.engine.moves import Moves
from torchmigrate.plan import Effect

codemod = Codemod(__name__, __doc__, Effect.CRASH)

ROWS = {
    "PIL.Image.ANTIALIAS": "PIL.Image.LANCZOS",
    "PIL.Image.CUBIC": "PIL.Image.BICUBIC",
    "PIL.Image.LINEAR": "PIL.Image.BILINEAR",
    "PIL.PILLOW_VERSION": "PIL.__version__",
}

Moves(codemod, ROWS, skip=is_excused).subscribe()
