"""Keep the sampling points of interpolation by a fractional scale.

Up to PyTorch 1.5, `scale_factor` only chose the output's size, and pixels were sampled by the
ratio of the sizes. The factor itself is now used, which moves every sample when the size times
the factor is not whole.

```diff
-    return F.interpolate(x, scale_factor=0.5, mode='bilinear')
+    return F.interpolate(x, scale_factor=0.5, mode='bilinear', recompute_scale_factor=True)
```

Whole factors, `area` and `align_corners=True` give what they gave, and stay. `F.upsample` lacks
the option, so it becomes `F.interpolate`.
"""

import ast

from torchmigrate.analysis.constructors import calls_of, given
from torchmigrate.analysis.kinds import NONE, Items, Kind, Scalar
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import is_repeatable
from torchmigrate.analysis.values import constant_of, value_of
from torchmigrate.engine.codemod import Codemod, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, rename_attribute, replace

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
SIZE_POSITIONS = {"torch.nn.Upsample": 0, INTERPOLATE: 1, UPSAMPLE: 1}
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
        has_size = size is not None and value_of(size) != NONE
        if size and has_size and not is_repeatable(size):
            continue
        # The option is refused beside an explicit size.
        wanted = Code("{size} is None", size=size) if size and has_size else "True"
        renames = [] if name != UPSAMPLE else [
            rename_attribute(function, "interpolate") if isinstance(function, ast.Attribute)
            else replace(function, f"${INTERPOLATE}")
        ]  # fmt: skip
        yield from spell_out(call, None, "recompute_scale_factor", wanted, MESSAGE, *renames)


def _is_whole(kind: Kind) -> bool:
    if isinstance(kind, Items):
        return all(map(_is_whole, kind.element))
    if not isinstance(kind, Scalar):
        return False
    return kind.type in ("int", "none") or (
        isinstance(kind.constant, float) and kind.constant.is_integer()
    )
