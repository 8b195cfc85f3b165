"""Give `DataParallel` only the GPUs that the machine has.

A fixed list such as `device_ids=[0, 1, 2, 3]` fails on a machine with fewer GPUs. Where all of
them exist, the list is unchanged.

```diff
-net = nn.DataParallel(net, device_ids=[0, 1, 2, 3])
+net = nn.DataParallel(net, device_ids=[0, 1, 2, 3][:torch.cuda.device_count()])
```

Lists that do not count up from 0 pick certain GPUs on purpose, and stay. So do lists from options.
"""

import ast

from torchmigrate.analysis import flow
from torchmigrate.analysis.devices.checks import conditions_of
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import argument, literal
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)


@codemod.on_call("torch.nn.DataParallel")
def data_parallel(call: ast.Call) -> Outcomes:
    ids = argument(call, 1, "device_ids")
    if ids is None or any("device_count" in ast.unparse(test) for test, _ in conditions_of(call)):
        return
    counts = [0 if path else _count(made) for made, path in flow.producers(ids)]
    if counts and min(counts) > 1:
        edit = replace(ids, "{ids}[:$torch.cuda.device_count()]", ids=ids)
        yield Fix(ids, f"this fails on a machine with fewer than {max(counts)} GPUs", edit)


def _count(ids: ast.AST | None) -> int:
    """How many GPUs a list names, if they are the first ones; else 0."""
    if isinstance(ids, ast.List | ast.Tuple):
        numbers = [literal(element) for element in ids.elts]
        return len(numbers) if numbers == list(range(len(numbers))) else 0
    if not isinstance(ids, ast.Call) or len(ids.args) != 1:
        return 0
    name, given = qualified_name(ids.func), ids.args[0]
    if name == "builtins.list":
        return _count(given)
    count = literal(given)
    return count if name == "builtins.range" and isinstance(count, int) else 0
