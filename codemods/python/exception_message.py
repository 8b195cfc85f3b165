"""Read an exception's message with `str`.

Python 2's exceptions had a `message`. In Python 3, reading it raises a new error in the handler.

```diff
-    print('failed: ' + error.message)
+    print('failed: ' + str(error))
```

Only Python's own exception classes count, in code written for Python 2. A `KeyError` gives its
key, so it becomes `args[0]`.
"""

import ast

from torchmigrate.analysis.dialect import is_python_2
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.python_guards import has_alternative
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import comma_separated, is_read, project_of, source_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)


@codemod.on_attribute("message")
def message(node: ast.Attribute) -> Outcomes:
    if not isinstance(node.value, ast.Name) or not is_read(node):
        return
    caught = {name for binding in definitions(node.value) for name in _caught_by(binding)}
    if not caught or not all(name.startswith("builtins.") for name in caught):
        return
    if not is_python_2(source_of(node)) or has_alternative(node):
        return
    is_set = not all(map(is_read, project_of(node).attributes_named("message")))
    if is_set:
        template = '$builtins.getattr({error}, "message", $builtins.str({error}))'
    else:
        template = (
            "{error}.args[0]" if caught == {"builtins.KeyError"} else "$builtins.str({error})"
        )
    edit = replace(node, template, error=node.value)
    yield Fix(node, "an exception has no `message` in Python 3", edit)


def _caught_by(binding: ast.AST) -> list[str]:
    if not isinstance(binding, ast.ExceptHandler) or not binding.type:
        return [""]
    classes = comma_separated(binding.type)
    return [qualified_name(cls) or "" for cls in classes]
