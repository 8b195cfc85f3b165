"""Let scripts start without CUDA.

Scripts that sent everything to CUDA often begin by refusing to run without it. Once their
tensors go to a device that the machine has, that check is all that stops them.

```diff
-assert torch.cuda.is_available(), 'Error: CUDA not found!'
```

Only a check at the top of a script or of a function goes, and only if the program has hard-coded
CUDA placements. One behind a switch stays, and the switch's default follows the machine instead of
being `True`. In a project with CUDA kernels of its own, nothing changes.
"""

import ast

from torchmigrate.analysis.conditions import conditions_around
from torchmigrate.analysis.devices.checks import demands_cuda, refuses_without_cuda
from torchmigrate.analysis.devices.guards import chooses_cuda
from torchmigrate.analysis.devices.hardcoded import (
    hard_coded,
    is_unconditional,
    names_cuda_by_habit,
)
from torchmigrate.analysis.devices.settings import makers_of_setting
from torchmigrate.analysis.flow import consumers
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.programs import with_imports
from torchmigrate.analysis.syntax import parent, project_of, source_of, statement_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Edit, delete, replace, replace_statement
from torchmigrate.rewriting.templates import lines_of
from torchmigrate.sources.project import Project

from ._fallback import early_check

codemod = Codemod(__name__, __doc__, Effect.CRASH, applies=names_cuda_by_habit)

_CUDA_ONLY = (b"import cupy", b"from cupy", b"pynvrtc", b"import apex", b"from apex", b"triton")


@codemod.on_call("torch.cuda.is_available", "torch.cuda.device_count")
def refusal(call: ast.Call) -> Outcomes:
    statement = statement_of(call)
    if not refuses_without_cuda(statement) or _has_kernels(project_of(call)):
        return
    if demands_cuda(statement):
        if is_unconditional(call) and any(map(hard_coded, with_imports([source_of(call)]))):
            yield Fix(call, "this refuses to start without CUDA", _without_refusal(statement))
        return
    switches = [
        test for test, is_on in conditions_around(call) if is_on and chooses_cuda(test, True)
    ]
    for made in (made for test in switches for made in makers_of_setting(test)):
        if isinstance(made, ast.Constant) and made.value is True:
            message = "this turns on a switch that refuses to run without CUDA"
            insisting = [use for use in map(parent, consumers(made)) if isinstance(use, ast.Assert)]
            yield Fix(made, message, replace(made, early_check(made)), *map(delete, insisting))


def _without_refusal(check: ast.stmt) -> Edit:
    if not isinstance(check, ast.If) or not check.orelse:
        return delete(check)
    return replace_statement(check, lines_of(check.body, Code("if {test}:", test=check.test)))


@memo
def _has_kernels(project: Project) -> bool:
    return any(path.endswith(".cu") for path in project.workspace.files) or any(
        word in code for _, code in project.code for word in _CUDA_ONLY
    )
