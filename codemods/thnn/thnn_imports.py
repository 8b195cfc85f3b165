"""Remove unused imports of THNN.

`torch._thnn`, `torch.nn._functions.thnn` and `torch.nn.backends.thnn.backend` went in PyTorch 1.3,
so a file that imports one fails although it never uses it.

```diff
-import torch._thnn
-from torch._thnn import type2backend
+import torch
```

An import that was the file's only binding of `torch` becomes `import torch`. One whose failure
is caught stays. Imports that are used go with their uses, in `thnn-kernels` and `thnn-functions`.
"""

from torchmigrate.analysis.names import imported_name
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.sources.project import Project

from ._imports import MODULES, imports_of, is_optional, uses_of, without_import

codemod = Codemod(__name__, __doc__, Effect.CRASH)


@codemod.on_project
def unused(project: Project) -> Outcomes:
    for alias in imports_of(project, MODULES):
        if not uses_of(alias) and not is_optional(alias):
            yield Fix(alias, f"`{imported_name(alias)}` is gone", without_import(alias))
