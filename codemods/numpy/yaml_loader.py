"""Report `yaml.load` without a loader.

`yaml.load` could run any code that a file named. Since PyYAML 6 it raises a `TypeError` unless it
is told which loader to use.

```python
config = yaml.load(stream)
```

Which files to trust is the owner's decision, so nothing is rewritten.
"""

import ast

from torchmigrate.analysis.python_guards import has_alternative
from torchmigrate.analysis.syntax import argument, unpacks_arguments
from torchmigrate.engine.codemod import Codemod, Outcomes, Report
from torchmigrate.plan import Effect

codemod = Codemod(__name__, __doc__, Effect.CRASH)


@codemod.on_call("yaml.load", "yaml.load_all")
def load(call: ast.Call) -> Outcomes:
    if (
        not argument(call, 1, "Loader")
        and not unpacks_arguments(call)
        and not has_alternative(call)
    ):
        yield Report(
            call,
            "PyYAML 6 needs a loader",
            "pass `Loader=yaml.SafeLoader`, or `yaml.UnsafeLoader` for Python objects you trust",
        )
