"""Keep corners aligned in `grid_sample` and `affine_grid`.

Up to PyTorch 1.2, -1 and 1 in a grid meant the centres of the corner pixels. They now mean the
image's outer edges, so every warp and crop moves by up to half a pixel, with no error.

```diff
-    return F.grid_sample(image, grid)
+    return F.grid_sample(image, grid, align_corners=True)
```

Code for 1.3 or later stays, and so does a call that tests the release first.
"""

import ast

from torchmigrate.analysis.constructors import calls_of, given
from torchmigrate.engine.codemod import Codemod, Outcomes
from torchmigrate.plan import Effect

from ._keywords import spell_out

codemod = Codemod(__name__, __doc__, Effect.SILENT, needs="1.3", only_before="1.3")


@codemod.on_reference("torch.nn.functional.grid_sample", "torch.nn.functional.affine_grid")
def grid_function(function: ast.expr) -> Outcomes:
    for call in calls_of(function):
        if not given(call, 4, "align_corners"):
            yield from spell_out(
                call, None, "align_corners", "True", "PyTorch 1.3 stopped aligning a grid's corners"
            )
