"""Broadcast the target of a ranking loss.

`MarginRankingLoss` took any scores and target that broadcast, most often one `-1` for a whole
matrix of scores. It now raises unless all three have as many dimensions.

```diff
-    return criterion(good, bad, sign)
+    return criterion(*torch.broadcast_tensors(good, bad, sign))
```

Only a target that is made with one dimension changes, and not beside scores that are seen to have
one. Wherever the call works today, broadcasting changes nothing.
"""

import ast

from torchmigrate.analysis.constructors import runs_of
from torchmigrate.analysis.library.ranks import rank_of
from torchmigrate.analysis.syntax import unpacks_arguments
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, replace

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="1.0", only_before="1.9")

LAYER, FUNCTION = "torch.nn.MarginRankingLoss", "torch.nn.functional.margin_ranking_loss"


@codemod.on_reference(LAYER, FUNCTION)
def loss(reference: ast.expr) -> Outcomes:
    for call in runs_of(reference):
        if len(call.args) >= 3 and not unpacks_arguments(call):
            yield from _broadcast(call)


def _broadcast(call: ast.Call) -> Outcomes:
    given = call.args[:3]
    first, second, target = (rank_of(value_of(each)) for each in given)
    if target == 1 and {first, second} - {None} != {1}:
        together = Code("$torch.broadcast_tensors({given})", given=given)
        arguments: list[Code | ast.expr | ast.keyword] = [
            Code("*{together}", together=together),
            *call.args[3:],
            *call.keywords,
        ]
        edit = replace(call, "{loss}({arguments})", loss=call.func, arguments=arguments)
        yield Fix(call, "a ranking loss no longer broadcasts its target to more dimensions", edit)
