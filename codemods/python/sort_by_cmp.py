"""Sort by a comparison function through `cmp_to_key`.

`sorted` and `list.sort` took a function that compares two items. Python 3 takes only a key.

```diff
-print(sorted(words, cmp=by_length))
+print(sorted(words, key=functools.cmp_to_key(by_length)))
```

A call that has both a comparison and a key is reported.
"""

import ast

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.kinds import Function, only
from torchmigrate.analysis.python_guards import has_alternative
from torchmigrate.analysis.syntax import argument, keyword, parameters
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, change_call, replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)

MESSAGE = "sorting takes no comparison function in Python 3"


@codemod.on_call("builtins.sorted")
def sorted_copy(call: ast.Call) -> Outcomes:
    if compare := argument(call, 1, "cmp"):
        yield from _by_key(call, compare, argument(call, 2, "key"))


@codemod.on_method("sort")
def sorted_in_place(call: ast.Call) -> Outcomes:
    compare = argument(call, 0, "cmp")
    if compare and (keyword(call, "cmp") or _takes_two(compare)) and not sites(call):
        yield from _by_key(call, compare, argument(call, 1, "key"))


def _takes_two(node: ast.expr) -> bool:
    functions = only(value_of(node), Function)
    return {len(parameters(found.node)) - found.bound for found in functions} == {2}


def _by_key(call: ast.Call, compare: ast.expr, key: ast.expr | None) -> Outcomes:
    if has_alternative(call):
        return
    new = Code("$functools.cmp_to_key({compare})", compare=compare)
    if key:
        yield Report(call, MESSAGE, "join the two with `functools.cmp_to_key`")
    elif keyword(call, "cmp"):
        yield Fix(call, MESSAGE, change_call(call, rename={"cmp": "key"}), replace(compare, new))
    else:
        yield Fix(call, MESSAGE, change_call(call, drop=[compare], keywords={"key": new}))
