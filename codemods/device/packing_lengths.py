"""Give `pack_padded_sequence` its lengths on the CPU.

Up to PyTorch 1.6 it copied the lengths there itself. Now lengths on a device are an error.

```diff
-        packed = pack_padded_sequence(x, lengths, batch_first=True)
+        packed = pack_padded_sequence(x, lengths.cpu(), batch_first=True)
```

Only the argument changes, so the lengths can still be used on the device. Lists and arrays stay.
In code for those releases, lengths of an unknown type become `torch.as_tensor(lengths).cpu()`.
"""

import ast

from torchmigrate.analysis.devices.placed import where
from torchmigrate.analysis.devices.places import Where
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Tensor, some
from torchmigrate.analysis.syntax import argument, method_name, project_of
from torchmigrate.analysis.values import is_tensor, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

from ._intent import is_meant_for_cpu

codemod = Codemod(__name__, __doc__, Effect.CRASH)


@codemod.on_call("torch.nn.utils.rnn.pack_padded_sequence")
def packed(call: ast.Call) -> Outcomes:
    lengths = argument(call, 1, "lengths")
    if lengths is None or method_name(lengths) in ("tolist", "numpy") or is_meant_for_cpu(call):
        return
    value = value_of(lengths) - NONE
    if not some(value, Tensor) and value != UNKNOWN:
        return
    place, is_old = where(lengths), project_of(call).written_before("1.7")
    suspects = Where.PLACED | Where.WEIGHTS if is_old is False else ~Where.CPU
    if place & suspects:
        template = "{x}.cpu()" if is_tensor(lengths) else "$torch.as_tensor({x}).cpu()"
        message = "packing lengths must be on the CPU"
        yield Fix(lengths, message, replace(lengths, template, x=lengths))
