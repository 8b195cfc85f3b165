"""End generators with `return`.

A generator could end itself by raising `StopIteration`. Since Python 3.7 that becomes a
`RuntimeError` in the loop that reads it, at the end of the first epoch.

```diff
-    raise StopIteration
+    return
```

A `__next__` method is no generator, and stays. So does a `raise` that the generator may catch
itself. A `StopIteration` that escapes from a call of `next` is not looked for.
"""

import ast

from torchmigrate.analysis.syntax import (
    ancestors,
    call_of,
    enclosing_def,
    is_inside,
    parent,
    yields,
)
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace_statement

codemod = Codemod(__name__, __doc__, Effect.CRASH)


@codemod.on_reference("builtins.StopIteration")
def raised(name: ast.expr) -> Outcomes:
    statement, function = parent(call_of(name) or name), enclosing_def(name)
    if isinstance(statement, ast.Raise) and function and yields(function):
        attempts = [above for above in ancestors(statement) if isinstance(above, ast.Try)]
        guarded = [each for it in attempts if it.handlers for each in it.body]
        if not any(is_inside(statement, each) and is_inside(each, function) for each in guarded):
            message = "`StopIteration` in a generator is now an error"
            yield Fix(statement, message, replace_statement(statement, "return"))
