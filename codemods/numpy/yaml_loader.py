"""Read plain YAML with `safe_load`.

`yaml.load` could run any code that a file named. Since PyYAML 6 it raises a `TypeError` unless it
is told which loader to use. `safe_load` gives the same for plain data, and runs no code.

```diff
-    return yaml.load(stream)
+    return yaml.safe_load(stream)
```

Where the project has YAML files with Python's tags, writes YAML with `dump`, or adds tags of its
own, the call is reported: which files to trust is the owner's decision.
"""

import ast
from contextlib import suppress

from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.python_guards import has_alternative
from torchmigrate.analysis.syntax import argument, project_of, unpacks_arguments
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.errors import Unreadable
from torchmigrate.plan import Effect
from torchmigrate.rewriting import rename_reference
from torchmigrate.sources.project import Project

codemod = Codemod(__name__, __doc__, Effect.CRASH)

MESSAGE = "PyYAML 6 needs a loader"
REMEDY = "pass `Loader=yaml.SafeLoader`, or `yaml.UnsafeLoader` for Python objects you trust"
BEYOND_PLAIN_DATA = ("yaml.dump", "yaml.dump_all", "YAMLObject", "add_constructor",
                     "add_multi_constructor", "add_implicit_resolver")  # fmt: skip


@codemod.on_call("yaml.load", "yaml.load_all")
def load(call: ast.Call) -> Outcomes:
    if argument(call, 1, "Loader") or unpacks_arguments(call) or has_alternative(call):
        return
    if _may_hold_objects(project_of(call)):
        yield Report(call, MESSAGE, REMEDY)
    else:
        safe = str(qualified_name(call.func)).replace("load", "safe_load")
        yield Fix(call, MESSAGE, rename_reference(call.func, safe))


@memo
def _may_hold_objects(project: Project) -> bool:
    for path in project.workspace.files:
        with suppress(Unreadable):
            if path.endswith((".yaml", ".yml")) and b"!!python" in project.file(path).content:
                return True
    return any(entry for snippet in BEYOND_PLAIN_DATA for entry in project.spelling(snippet))
