"""Import the names that used to arrive with `*`.

`from torch.nn.init import *` also brought in what that module had imported, such as `torch` and
`math`. PyTorch's modules now list what they export, so using those names is a `NameError`.

```diff
 from torch.nn.init import *
+import math
```

The import is added to the file that has the `*`, if that file uses the name.
"""

import ast

from torchmigrate.analysis.names import canonical, imported_name, referents
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import is_read, parent, position, source_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting.imports import add_import

codemod = Codemod(__name__, __doc__, Effect.CRASH)

NOW_LISTING = (
    *("torch.nn.modules", "torch.nn.init", "torch.nn.utils.rnn", "torch.nn.parameter"),
    *("torch.optim", "torch.utils.data"),
)
IMPORTS = {
    **{name: f"import {name}" for name in ("torch", "math", "numbers", "warnings", "itertools")},
    **{name: f"from torch.nn import {name}" for name in ("Module", "Parameter", "init")},
    **{name: f"from collections import {name}" for name in ("OrderedDict", "defaultdict")},
    "F": "import torch.nn.functional as F",
    "Variable": "from torch.autograd import Variable",
    "PackedSequence": "from torch.nn.utils.rnn import PackedSequence",
    "Optimizer": "from torch.optim import Optimizer",
    "bisect_right": "from bisect import bisect_right",
}
STILL_EXPORTED = {
    "Module": ("torch.nn", "torch.nn.modules", "torch.nn.modules.module"),
    "Parameter": ("torch.nn", "torch.nn.parameter"),
    "init": ("torch.nn",),
    "PackedSequence": ("torch.nn.utils.rnn",),
    "Optimizer": ("torch.optim", "torch.optim.optimizer"),
}


@codemod.on_import(*NOW_LISTING)
def star(alias: ast.alias) -> Outcomes:
    if alias.name != "*":
        return
    index = source_of(alias).index
    stars = [each for each in index.declarations["*"] if isinstance(each, ast.alias)]
    starred = {imported_name(each).removesuffix(".*") for each in stars}
    for name, statement in IMPORTS.items():
        uses = [use for use in index.names.get(name, ()) if _comes_from(use, alias)]
        if uses and starred.isdisjoint(STILL_EXPORTED.get(name, ())):
            message = f"`{name}` no longer arrives with `*`"
            yield Fix(parent(alias), message, add_import(statement, min(uses, key=position)))


def _comes_from(use: ast.Name, star: ast.alias) -> bool:
    leaked = canonical(imported_name(star).replace("*", use.id))
    return is_read(use) and not definitions(use) and leaked in referents(use)
