"""Accept the launcher's `--local-rank`.

`torch.distributed.launch` passed `--local_rank` to each process. Since PyTorch 2.0 it passes
`--local-rank`, which a script's parser refuses.

```diff
-parser.add_argument('--local_rank', type=int, default=0)
+parser.add_argument('--local_rank', '--local-rank', type=int, default=0)
```

The old spelling and `args.local_rank` keep working. `torchrun` passes no such argument; it sets
`LOCAL_RANK` in the environment.
"""

from torchmigrate.analysis.options import declarations_of
from torchmigrate.analysis.syntax import literal
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, change_call
from torchmigrate.sources.project import Project

codemod = Codemod(
    __name__,
    __doc__,
    Effect.CRASH,
    needs="2.0",
    only_before="2.0",
    applies=lambda it: it.target_mentions("local_rank") and it.mentions("distributed"),
)


@codemod.on_project
def options(project: Project) -> Outcomes:
    declared = declarations_of(project, "local_rank")
    if any("--local-rank" in map(literal, call.args) for call in declared):
        return
    for call in declared:
        if "--local_rank" in map(literal, call.args):
            edit = change_call(call, append=[Code('"--local-rank"')])
            yield Fix(call, "`torch.distributed.launch` now passes `--local-rank`", edit)
