"""Give flags as booleans.

Before PyTorch 1.0, any number would do for a flag, and options such as `--bidirectional 1` were
passed on as they came. Recurrent layers and tensor operations now raise a `TypeError`.

```diff
-rnn = nn.GRU(2, 3, bidirectional=options.bidirectional, batch_first=1)
+rnn = nn.GRU(2, 3, bidirectional=bool(options.bidirectional), batch_first=True)
```

A recurrent layer's `dropout=False` becomes 0. A flag that is not seen to be an integer stays.
"""

import ast

from torchmigrate.analysis.syntax import argument, literal, parent
from torchmigrate.analysis.tensors.operations import operation
from torchmigrate.analysis.tensors.usage import is_surely_tensor
from torchmigrate.analysis.torch_names import SEQUENCE_LAYERS
from torchmigrate.analysis.values import scalar_types
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(
    __name__, __doc__, Effect.CRASH, applies=lambda project: project.may_predate("2.0")
)

OF_RECURRENT_LAYERS = {"bias": 3, "batch_first": 4, "bidirectional": 6}


@codemod.on_call(*SEQUENCE_LAYERS)
def recurrent(call: ast.Call) -> Outcomes:
    for name, index in OF_RECURRENT_LAYERS.items():
        yield from _as_boolean(argument(call, index, name))
    if (dropout := argument(call, None, "dropout")) and literal(dropout) is False:
        yield Fix(dropout, "`dropout` must now be a number", replace(dropout, "0"))


@codemod.on_keyword("keepdim", "descending", "largest", "replacement", "training", "unbiased")
def of_operation(flag: ast.keyword) -> Outcomes:
    done = operation(parent(flag)) if type(literal(flag.value)) is int else None
    if done and (done.is_function or is_surely_tensor(done.subject)):
        yield from _as_boolean(flag.value)


def _as_boolean(flag: ast.expr | None) -> Outcomes:
    if flag and "int" in scalar_types(flag):
        is_written_out = isinstance(flag, ast.Constant)
        template = str(bool(literal(flag))) if is_written_out else "$builtins.bool({flag})"
        yield Fix(flag, "this flag must now be a boolean", replace(flag, template, flag=flag))
