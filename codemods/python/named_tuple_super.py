"""Call `tuple` where a NamedTuple's method called `super`.

Since Python 3.8, a `typing.NamedTuple` class cannot be defined if any of its methods mentions
`super`, so its whole module fails to import. The only base of such a class is `tuple`.

```diff
-        return super(State, self).__getitem__(key)
+        return tuple.__getitem__(self, key)
```

Any other use of `super` there is reported. Subclasses of a named tuple work, and stay.
"""

import ast

from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import (
    enclosing,
    enclosing_def,
    method_called_on,
    method_name,
    parameters,
)
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)

TUPLE = Code("$builtins.tuple")
MESSAGE = "since Python 3.8, the methods of a `NamedTuple` cannot use `super`"


@codemod.on_call("builtins.super")
def super_call(proxy: ast.Call) -> Outcomes:
    cls, method = enclosing(proxy, ast.ClassDef), enclosing_def(proxy)
    if not cls or not method or "typing.NamedTuple" not in map(qualified_name, cls.bases):
        return
    call, name = method_called_on(proxy), method_name(method_called_on(proxy))
    if call and name in vars(tuple) and not call.keywords and parameters(method):
        given: list[Code | ast.expr] = [Code(parameters(method)[0].arg), *call.args]
        edit = replace(call, f"{{base}}.{name}({{given}})", base=TUPLE, given=given)
        yield Fix(proxy, MESSAGE, edit)
    else:
        yield Report(proxy, MESSAGE, "name `tuple` instead")
