"""Mend print statements that Python 3 reads as expressions.

Some print statements still parse, and then fail or do nothing: `print("%d") % n` formats the
`None` that `print` returns, and a bare `print` only names the function.

```diff
-print('%d epochs') % 3
+print(('%d epochs') % 3)
```

A bare `print` is changed only in code written for Python 2.
"""

import ast

from torchmigrate.analysis.dialect import imports_future, is_python_2
from torchmigrate.analysis.syntax import parent, position, source_of, statement_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace_statement
from torchmigrate.sources.splices import spliced

from ._print import as_call
from ._tokens import statements

codemod = Codemod(__name__, __doc__, Effect.CRASH)


@codemod.on_reference("builtins.print")
def print_expression(node: ast.expr) -> Outcomes:
    holder = parent(node)
    if isinstance(holder, ast.Call) and isinstance(parent(holder), ast.Expr):
        return
    statement, source = statement_of(node), source_of(node)
    if not isinstance(statement, ast.Expr) or position(statement) != position(node):
        return
    fails = isinstance(holder, ast.BinOp) or isinstance(parent(holder), ast.BinOp | ast.Attribute)
    if not imports_future(source, "print_function") and (fails or is_python_2(source)):
        text = source.text_of(statement)
        if text.count("print") == 1 and (splices := as_call(statements(text)[0], source.quote)):
            edit = replace_statement(statement, "{call}", call=spliced(text, splices))
            yield Fix(node, "this print statement is an expression in Python 3", edit)
