"""Keep corners aligned in `grid_sample` and `affine_grid`.

Up to PyTorch 1.2, -1 and 1 in a grid meant the centres of the corner pixels. They now mean the
image's outer edges, so every warp and crop moves by up to half a pixel, with no error.

```diff
-    return F.grid_sample(image, grid)
+    return F.grid_sample(image, grid, align_corners=True)
```

Where the function is handed on, as to `map`, it gets the option through `functools.partial`.
Code for 1.3 or later stays, and so does a call that tests the release first.
"""

import ast

from torchmigrate.analysis.constructors import calls_of, given
from torchmigrate.analysis.release_guards import is_guarded
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import change_call, replace

from ._keywords import has_unseen_calls, spell_out

codemod = Codemod(__name__, __doc__, Effect.SILENT, needs="1.3", only_before="1.3")

MESSAGE = "PyTorch 1.3 stopped aligning a grid's corners"


@codemod.on_reference("torch.nn.functional.grid_sample", "torch.nn.functional.affine_grid")
def grid_function(function: ast.expr) -> Outcomes:
    if has_unseen_calls(function) and not is_guarded(function):
        edit = replace(function, "$functools.partial({it}, align_corners=True)", it=function)
        yield Fix(function, MESSAGE, edit)
        return
    for call in calls_of(function):
        if not given(call, 4, "align_corners"):
            yield from spell_out(call, None, "align_corners", "True", MESSAGE)


@codemod.on_call("torch.grid_sampler")
def sampler(call: ast.Call) -> Outcomes:
    if len(call.args) == 4 and not call.keywords and not is_guarded(call):
        yield Fix(call, MESSAGE, change_call(call, append=["True"]), sure=True)
