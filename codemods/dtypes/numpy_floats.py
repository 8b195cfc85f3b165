"""Keep `torch.tensor` making float32 from NumPy's numbers.

`torch.tensor` took a NumPy scalar, or a list of them, for Python floats. Today it keeps their
float64, which float32 layers and losses refuse.

```diff
-returns = torch.tensor([np.mean(rewards)])
+returns = torch.tensor([np.mean(rewards)], dtype=torch.float)
```

Arrays always kept their dtype, and stay. So does data that is not seen to hold NumPy's floats.
"""

import ast

from torchmigrate.analysis.kinds import Array, Items, Kind, Scalar, Value, some
from torchmigrate.analysis.syntax import argument
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect

from ._casts import has_default_dtype, with_float_dtype
from ._releases import has_known_release

codemod = Codemod(__name__, __doc__, Effect.CRASH, only_before="1.5", applies=has_known_release)

NUMPY_FLOAT = Array("float", 0)


@codemod.on_call("torch.tensor", "torch.as_tensor")
def from_data(call: ast.Call) -> Outcomes:
    if len(call.args) > 1 or not has_default_dtype(call):
        return
    numbers = _innermost(value_of(argument(call, 0, "data")))
    if NUMPY_FLOAT in numbers and all(map(_is_number, numbers)):
        yield Fix(call, "NumPy's floats now make a float64 tensor", with_float_dtype(call))


def _innermost(data: Value) -> Value:
    containers = some(data, Items)
    return data.difference(containers).union(*(_innermost(each.element) for each in containers))


def _is_number(kind: Kind) -> bool:
    return isinstance(kind, Scalar) or (isinstance(kind, Array) and kind.rank == 0)
