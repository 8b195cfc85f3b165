"""Test for `None` before ordering it.

Python 2 held `None` to be less than anything, so a search for the best score could start from it.
Python 3 raises a `TypeError`.

```diff
-    if score > best:
+    if best is None or score > best:
```

The variable must be set to `None` in the same file, and not be tested for it in the same function.
"""

import ast

from torchmigrate.analysis.conditions import is_truth_value
from torchmigrate.analysis.dialect import is_python_2
from torchmigrate.analysis.flow import origins
from torchmigrate.analysis.scopes import may_be_parameter, running_scope
from torchmigrate.analysis.syntax import is_repeatable, literal, parent, same_code, source_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)

MESSAGE = "Python 3 does not order None"


@codemod.on_node(ast.Compare)
def comparison(node: ast.Compare) -> Outcomes:
    if len(node.ops) > 1 or not isinstance(node.ops[0], ast.Lt | ast.LtE | ast.Gt | ast.GtE):
        return
    sides = (node.left, node.comparators[0])
    lesser, greater = sides if isinstance(node.ops[0], ast.Lt | ast.LtE) else sides[::-1]
    if _starts_as_none(lesser):
        yield Fix(node, MESSAGE, replace(node, "{it} is None or {test}", it=lesser, test=node))
    elif _starts_as_none(greater):
        edit = replace(node, "{it} is not None and {test}", it=greater, test=node)
        yield Fix(node, MESSAGE, edit)


@codemod.on_call("builtins.max")
def maximum(call: ast.Call) -> Outcomes:
    if len(call.args) == 2 and not call.keywords:
        for best, other in (call.args, call.args[::-1]):
            if _starts_as_none(best) and not _starts_as_none(other):
                template = "{other} if {best} is None else {call}"
                yield Fix(call, MESSAGE, replace(call, template, other=other, best=best, call=call))


def _starts_as_none(node: ast.expr) -> bool:
    if not isinstance(node, ast.Name | ast.Attribute) or not is_python_2(source_of(node)):
        return False
    if may_be_parameter(node) or not is_repeatable(node):
        return False
    given = [part.node for part in origins(node) or () if part.node]
    if not any(literal(value) is None and source_of(value) is source_of(node) for value in given):
        return False
    uses = (use for use in ast.walk(running_scope(node)) if same_code(use, node))
    return not any(map(_is_tested, uses))


def _is_tested(use: ast.AST) -> bool:
    above = parent(use)
    if isinstance(above, ast.Compare):
        return literal(above.comparators[0]) is None
    return is_truth_value(use)
