"""Keep the sampling points of interpolation by a fractional scale.

Up to PyTorch 1.5, `scale_factor` only chose the output's size, and pixels were sampled by the
ratio of the sizes. The factor itself is now used, which moves every sample when the size times
the factor is not whole.

```diff
-    return F.interpolate(x, scale_factor=0.5, mode='bilinear')
+    return F.interpolate(x, scale_factor=0.5, mode='bilinear', recompute_scale_factor=True)
```

Whole factors, `area` and `align_corners=True` give what they gave, and stay. `F.upsample` and
`UpsamplingNearest2d` lack the option, so they become `F.interpolate` and `Upsample`.
"""

import ast

from torchmigrate.analysis.constructors import calls_of, given
from torchmigrate.analysis.kinds import NONE, Items, Kind, Scalar
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import is_repeatable
from torchmigrate.analysis.values import constant_of, value_of
from torchmigrate.engine.codemod import Codemod, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, rename_reference

from ._keywords import spell_out

codemod = Codemod(
    __name__,
    __doc__,
    Effect.SILENT,
    needs="1.11",
    only_before="1.6",
    # Earlier releases took whole factors only.
    applies=lambda project: not project.written_before("0.4"),
)

INTERPOLATE, UPSAMPLE = "torch.nn.functional.interpolate", "torch.nn.functional.upsample"
LAYER, NEAREST_LAYER = "torch.nn.Upsample", "torch.nn.UpsamplingNearest2d"
SIZE_POSITIONS = {LAYER: 0, NEAREST_LAYER: 0, INTERPOLATE: 1, UPSAMPLE: 1, f"{UPSAMPLE}_nearest": 1}
WITH_OPTION = {NEAREST_LAYER: LAYER, UPSAMPLE: INTERPOLATE, f"{UPSAMPLE}_nearest": INTERPOLATE}
MESSAGE = "PyTorch 1.6 changed where a fractional `scale_factor` samples"


@codemod.on_reference(*SIZE_POSITIONS)
def interpolation(function: ast.expr) -> Outcomes:
    name = str(qualified_name(function))
    first = SIZE_POSITIONS[name]
    for call in calls_of(function):
        size, scale, mode, corners, recompute = (
            given(call, first + offset, parameter)
            for offset, parameter in enumerate(
                ("size", "scale_factor", "mode", "align_corners", "recompute_scale_factor")
            )
        )
        if not scale or recompute or all(map(_is_whole, value_of(scale))):
            continue
        if constant_of(corners) is True or constant_of(mode) == "area":
            continue
        if "nearest" in name.lower() and not any(map(_is_float, value_of(scale))):
            continue
        has_size = size is not None and value_of(size) != NONE
        if size and has_size and not is_repeatable(size):
            continue
        # The option is refused beside an explicit size.
        wanted = Code("{size} is None", size=size) if size and has_size else "True"
        renames = [rename_reference(function, WITH_OPTION[name])] if name in WITH_OPTION else []
        yield from spell_out(call, None, "recompute_scale_factor", wanted, MESSAGE, *renames)


def _is_float(kind: Kind) -> bool:
    return isinstance(kind, Scalar) and kind.type == "float"


def _is_whole(kind: Kind) -> bool:
    if isinstance(kind, Items):
        return all(map(_is_whole, kind.element))
    if not isinstance(kind, Scalar):
        return False
    return kind.type in ("int", "none") or (
        isinstance(kind.constant, float) and kind.constant.is_integer()
    )
