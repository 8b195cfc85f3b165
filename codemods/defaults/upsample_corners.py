"""Keep corners aligned in linear upsampling.

Up to PyTorch 0.3, linear, bilinear and trilinear upsampling aligned the corner pixels of input
and output. Since 0.4 it does so only when asked, and gives other numbers with no error.

```diff
-smooth = nn.Upsample(scale_factor=2, mode='bilinear')
+smooth = nn.Upsample(scale_factor=2, mode='bilinear', align_corners=True)
```

Nearest upsampling refuses the option, so a mode that varies is tested at run time.
`upsample_bilinear` and `UpsamplingBilinear2d` still align corners, and stay.
"""

import ast

from torchmigrate.analysis.constructors import calls_of, given, unpacked_options
from torchmigrate.analysis.kinds import Scalar
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import is_repeatable, unpacks_arguments
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code

from ._keywords import has_unseen_calls, spell_out

codemod = Codemod(__name__, __doc__, Effect.SILENT, needs="0.4", only_before="0.4")

MODE_POSITIONS = {"torch.nn.Upsample": 2, "torch.nn.functional.upsample": 3}
LINEAR = {Scalar("str", mode) for mode in ("linear", "bilinear", "trilinear")}
NEAREST = {Scalar("str", "nearest")}
MESSAGE = "PyTorch 0.4 stopped aligning corners in linear upsampling"
REMEDY = "pass `align_corners=True` unless the mode is nearest"


@codemod.on_reference(*MODE_POSITIONS)
def upsampling(function: ast.expr) -> Outcomes:
    position = MODE_POSITIONS[str(qualified_name(function))]
    if has_unseen_calls(function):
        yield Report(function, MESSAGE, REMEDY, Effect.ADVICE)
    for call in calls_of(function):
        mode = given(call, position, "mode")
        written = [mode] if mode else [value for _, value in unpacked_options(call, "mode")]
        modes = {kind for each in written for kind in value_of(each)}
        is_nearest = modes <= NEAREST if modes else not unpacks_arguments(call)
        is_given = any(unpacked_options(call, "align_corners"))
        if is_nearest or is_given or given(call, position + 1, "align_corners"):
            continue
        if modes and modes <= LINEAR:
            yield from spell_out(call, None, "align_corners", "True", MESSAGE)
        elif mode and is_repeatable(mode):
            choice = Code('None if {mode} == "nearest" else True', mode=mode)
            yield from spell_out(call, None, "align_corners", choice, MESSAGE)
        else:
            yield Report(call, MESSAGE, REMEDY)
