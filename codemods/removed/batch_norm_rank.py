"""Use the batch norm that has as many dimensions as its input.

Before PyTorch 0.4, every batch norm took an input of any rank, so a `BatchNorm2d` could follow a
linear layer. Now it raises a `ValueError`.

```diff
-head = nn.Sequential(nn.Linear(2, 3), nn.BatchNorm2d(3))
+head = nn.Sequential(nn.Linear(2, 3), nn.BatchNorm1d(3))
```

The rank is read from the convolution or linear layer that feeds it; a linear layer that is seen
to take images shows none. The weights keep their names and shapes.
Where `isinstance` tells the two classes apart, that test is reported.
"""

import ast
import re

from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.instances import calls_through
from torchmigrate.analysis.kinds import Items, Made, only, some
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.sequences import layer_before
from torchmigrate.analysis.syntax import argument, last_name, parent, same_code, without_call
from torchmigrate.analysis.values import tensor_ranks, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import rename_reference

from ._ranks import tests_of_class

codemod = Codemod(
    __name__, __doc__, Effect.CRASH, applies=lambda project: bool(project.written_before("0.4.1"))
)

_CONVOLUTION = re.compile(r"torch\.nn\.Conv(?:Transpose)?(\d)d")


@codemod.on_call(*(f"torch.nn.BatchNorm{rank}d" for rank in (1, 2, 3)))
def norm(call: ast.Call) -> Outcomes:
    old = str(qualified_name(call.func))
    ranks = {_rank_after(layer, call) for layer in _feeding(call)}
    if len(ranks) == 1 and (rank := ranks.pop()) and rank != old[-2]:
        new = f"{old[:-2]}{rank}d"
        message = "this batch norm now refuses an input of another rank"
        yield Fix(call, message, rename_reference(call.func, new))
        yield from tests_of_class(call, old, new)


def _feeding(taker: ast.Call) -> list[ast.AST | None]:
    """The calls that make the layers whose output it takes."""
    if last_name(without_call(parent(taker))) == "Sequential" and (before := layer_before(taker)):
        return [before]
    inputs = (given for call in calls_through(taker) for given in call.args[:1])
    layers = [getattr(made, "func", None) for given in inputs for made, _ in producers(given)]
    kinds = [only(value_of(layer), Made) for layer in layers]
    return [made.call for each in kinds for made in each] if all(kinds) else []


def _takes_images(linear: ast.Call) -> bool:
    row = parent(linear)
    entry = row if isinstance(row, ast.Call) and row.args[:1] == [linear] else linear
    inputs = (given for call in calls_through(entry) for given in call.args[:1])
    ranks = [rank or 0 for given in inputs for rank in tensor_ranks(given)]
    feeding = (qualified_name(each.func) for each in _feeding(linear) if isinstance(each, ast.Call))
    return any(rank > 3 for rank in ranks) or any(_CONVOLUTION.match(it or "") for it in feeding)


def _rank_after(layer: ast.AST | None, norm: ast.Call) -> str | None:
    if not isinstance(layer, ast.Call):
        return None
    name = qualified_name(layer.func) or ""
    if name == "torch.nn.Linear":
        # A linear layer also runs on images, but then its features are not the channels.
        features, channels = argument(layer, 1, "out_features"), argument(norm, 0, "num_features")
        is_same = features and channels and same_code(features, channels)
        return "1" if is_same and not _takes_images(layer) else None
    found = _CONVOLUTION.fullmatch(name)
    kernels = some(value_of(argument(layer, 2, "kernel_size")), Items) if found else []
    is_as_named = found and all(len(kernel.fields or ()) == int(found[1]) for kernel in kernels)
    return found[1] if found and is_as_named else None
