"""Let scripts start without CUDA.

Scripts that sent everything to CUDA often begin by refusing to run without it. Once their
tensors go to a device that the machine has, that check is all that stops them.

```diff
-assert torch.cuda.is_available(), 'Error: CUDA not found!'
```

Only a check at the top of a script or in its `main` goes, and only if the program has hard-coded
CUDA placements. In a project with CUDA kernels of its own, it stays.
"""

import ast

from torchmigrate.analysis.devices.guards import demands_cuda
from torchmigrate.analysis.devices.hardcoded import hard_coded, names_cuda_by_habit
from torchmigrate.analysis.devices.programs import with_imports
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.syntax import source_of, statement_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import delete
from torchmigrate.sources.project import Project

codemod = Codemod(__name__, __doc__, Effect.CRASH, applies=names_cuda_by_habit)

_CUDA_ONLY = (b"import cupy", b"from cupy", b"pynvrtc", b"import apex", b"from apex", b"triton")


@codemod.on_call("torch.cuda.is_available")
def refusal(call: ast.Call) -> Outcomes:
    statement, source = statement_of(call), source_of(call)
    is_needless = demands_cuda(statement) and not _has_kernels(source.project)
    if is_needless and any(map(hard_coded, with_imports([source]))):
        yield Fix(call, "the script refuses to start without CUDA", delete(statement))


@memo
def _has_kernels(project: Project) -> bool:
    return any(path.endswith(".cu") for path in project.workspace.files) or any(
        word in code for _, code in project.code for word in _CUDA_ONLY
    )
