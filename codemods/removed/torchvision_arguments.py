"""Rename the arguments that torchvision removed.

`resample` became `interpolation`, `fillcolor` became `fill`, and the `range` of `make_grid` and
`save_image` became `value_range`. `save_image` now takes the grid's options only by keyword, and
reads a third positional argument as the file's format.

```diff
-save_image(batch, 'samples.png', 4, normalize=True, range=(-1, 1))
+save_image(batch, 'samples.png', normalize=True, value_range=(-1, 1), nrow=4)
```

`Normalize` ignored means beyond an image's channels; in a file about grey images, three equal ones
become one. Options that come out of a `**` dictionary stay as they are. `affine` now turns around a
centre half a pixel from the old one.
"""

import ast

from torchmigrate.analysis.constructors import constructions_through
from torchmigrate.analysis.kinds import Scalar, some
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.release_guards import is_for_other_releases
from torchmigrate.analysis.syntax import (
    argument,
    keyword,
    literal,
    project_of,
    same_code,
    source_of,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import change_call, replace

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="1.8")

RESAMPLING = {"resample": "interpolation", "fillcolor": "fill"}
BOX = {"i": "top", "j": "left", "h": "height", "w": "width"}
RENAMED = {
    "torchvision.transforms.RandomRotation": RESAMPLING,
    "torchvision.transforms.RandomAffine": RESAMPLING,
    "torchvision.transforms.functional.rotate": RESAMPLING,
    "torchvision.transforms.functional.affine": RESAMPLING,
    "torchvision.transforms.functional.crop": BOX,
    "torchvision.transforms.functional.resized_crop": BOX,
    "torchvision.datasets.folder.make_dataset": {"dir": "directory"},
    "torchvision.utils.make_grid": {"range": "value_range"},
    "torchvision.utils.save_image": {"range": "value_range", "filename": "fp"},
}
GREY = ("MNIST", "USPS", "Omniglot", "Grayscale")
GRID_OPTIONS = ("nrow", "padding", "normalize", "value_range", "scale_each", "pad_value")


@codemod.on_reference(*RENAMED)
def renamed(reference: ast.expr) -> Outcomes:
    names = RENAMED[str(qualified_name(reference))]
    for call, _ in constructions_through(reference):
        for given in call.keywords:
            if given.arg not in names or is_for_other_releases(call):
                continue
            old, new = str(given.arg), names[str(given.arg)]
            # Both meant the default, and `interpolation` refuses None.
            is_default = old == "resample" and literal(given.value) in (None, False)
            if is_default:
                edit = change_call(call, drop=[given])
            else:
                edit = change_call(call, drop=[keyword(call, new)], rename={old: new})
            yield Fix(given, f"torchvision renamed `{old}` to `{new}`", edit)


@codemod.on_call("torchvision.utils.save_image")
def grid_options_by_position(call: ast.Call) -> Outcomes:
    options = call.args[2:]
    if not options or len(options) > len(GRID_OPTIONS) or ast.Starred in map(type, call.args):
        return
    types = {scalar.type for scalar in some(value_of(options[0]), Scalar)}
    is_old = len(options) > 1 or "int" in types or project_of(call).written_before("1.8")
    if is_old and "str" not in types:
        named = dict(zip(GRID_OPTIONS, options, strict=False))
        edit = change_call(call, drop=options, keywords=named)
        yield Fix(call, "`save_image` takes the grid's options by keyword", edit)


@codemod.on_call("torchvision.transforms.Normalize")
def colour_statistics(call: ast.Call) -> Outcomes:
    """One mean serves any number of channels."""
    if not project_of(call).may_predate("1.1") or not any(map(source_of(call).has_text, GREY)):
        return
    given = [argument(call, 0, "mean"), argument(call, 1, "std")]
    triples = [each for each in given if isinstance(each, ast.Tuple | ast.List) and each.elts[2:]]
    if len(triples) == 2 and all(same_code(it.elts[0], one) for it in triples for one in it.elts):
        edits = [replace(each, "[{first}]", first=each.elts[0]) for each in triples]
        yield Fix(call, "`Normalize` no longer takes three means for a grey image", *edits)
