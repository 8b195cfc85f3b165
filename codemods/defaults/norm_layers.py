"""Report normalisation layers that start or behave differently.

Before PyTorch 1.2, a batch norm's weight started uniform between 0 and 1; it now starts at 1, so
training from scratch takes another course. Instance norm over a single element gave zeros, and
now raises a `ValueError`.

```python
head = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.InstanceNorm2d(4))
```

Nothing is rewritten. The initial weight is mentioned once, as advice, unless the project sets it;
it does not matter to loaded checkpoints. A single element is seen only straight after pooling to
size 1.
"""

import ast
import re

from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.instances import calls_through
from torchmigrate.analysis.kinds import Made
from torchmigrate.analysis.names import references
from torchmigrate.analysis.sequences import layer_before
from torchmigrate.analysis.syntax import argument, call_of, position, source_of
from torchmigrate.analysis.values import constant_of, library_name, value_of
from torchmigrate.engine.codemod import Codemod, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.sources.project import Project

codemod = Codemod(__name__, __doc__, Effect.CRASH, only_before="1.9")

SETS_WEIGHT = re.compile(rb"(isinstance|find)\(.*BatchNorm.*:\s+.*weight")
RANKS = ("1d", "2d", "3d")
POOLING_LAYERS = ("torch.nn.AdaptiveAvgPool", "torch.nn.AdaptiveMaxPool")
POOLING_FUNCTIONS = ("torch.nn.functional.adaptive_avg", "torch.nn.functional.adaptive_max")


@codemod.on_project
def initial_weight(project: Project) -> Outcomes:
    sets_weights = (SETS_WEIGHT.search(code) for _, code in project.code if b"BatchNorm" in code)
    layers = [f"BatchNorm{rank}" for rank in RANKS]
    is_concerned = project.written_before("1.2") and project.target_mentions(*layers)
    if not is_concerned or any(sets_weights):
        return
    uses = [use for layer in layers for use in references(project, f"torch.nn.{layer}")]
    calls = filter(None, map(call_of, uses))
    if call := min(calls, key=lambda it: (source_of(it).path, position(it)), default=None):
        yield Report(
            call,
            "batch norm weights now start at 1, and started uniform between 0 and 1",
            "to train from scratch as before, call `nn.init.uniform_` on those that nothing sets",
            Effect.ADVICE,
        )


@codemod.on_call(*(f"torch.nn.InstanceNorm{rank}" for rank in RANKS))
def instance_norm(layer: ast.Call) -> Outcomes:
    inputs = [made for call in calls_through(layer) for given in call.args[:1]
              for made, _ in producers(given) if isinstance(made, ast.Call)]  # fmt: skip
    if _is_global_pool(layer_before(layer)) or any(map(_pools_globally, inputs)):
        yield Report(
            layer,
            "instance norm now refuses an input with one element a channel",
            "it gave only its bias, or zeros; remove the layer or move it before the pooling",
        )


def _is_global_pool(layer: ast.AST | None) -> bool:
    return any(
        isinstance(kind, Made)
        and kind.name.startswith(POOLING_LAYERS)
        and kind.call
        and _is_one(argument(kind.call, 0, "output_size"))
        for kind in value_of(layer)
    )


def _pools_globally(call: ast.Call) -> bool:
    if (library_name(call.func) or "").startswith(POOLING_FUNCTIONS):
        return _is_one(argument(call, 1, "output_size"))
    return _is_global_pool(call.func)


def _is_one(size: ast.expr | None) -> bool:
    sizes = size.elts if isinstance(size, ast.Tuple | ast.List) else [size]
    return all(constant_of(each) == 1 for each in sizes)
