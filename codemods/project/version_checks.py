"""Let checks of PyTorch's version pass.

Old scripts assert that they run on the one release that they were written for, or turn
`torch.__version__` into numbers. The first now fails. So does the second, since the version has a
suffix such as `+cu130`.

```diff
-assert torch.__version__.split(".")[1] == "4"
-release = tuple(map(int, torch.__version__.split(".")))
+release = tuple(map(int, torch.__version__.split("+")[0].split(".")))
```

Assertions of a lowest release stay, as does code that only reads the first two numbers.
"""

import ast

from torchmigrate.analysis.conditions import negated
from torchmigrate.analysis.syntax import (
    last_name,
    literal,
    method_called_on,
    method_name,
    parent,
    statement_of,
)
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import delete, replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)


@codemod.on_reference("torch.__version__")
def version(node: ast.expr) -> Outcomes:
    statement = statement_of(node)
    if _demands_old_release(statement, node):
        yield Fix(statement, "this check rejects every current PyTorch", delete(statement))
    elif _is_parsed_to_the_end(node, statement):
        edit = replace(node, '{version}.split("+")[0]', version=node)
        yield Fix(node, "the version now ends in a suffix, which is no number", edit)


def _demands_old_release(statement: ast.stmt, version: ast.expr) -> bool:
    """`assert version == "0.4.1"` and its like, also as `if version != "0.4.1": raise`."""
    wanted: tuple[type, ...] = (ast.Eq, ast.In, ast.Lt, ast.LtE)
    if isinstance(statement, ast.Assert):
        test = statement.test
    elif isinstance(statement, ast.If) and _only_raises(statement):
        test = statement.test
        if operand := negated(test):
            test = operand
        elif isinstance(test, ast.Compare):
            wanted = (ast.NotEq, ast.NotIn, ast.Gt, ast.GtE)
        else:
            return False
    else:
        return False
    if isinstance(test, ast.Compare) and version in ast.walk(test.left):
        return isinstance(test.ops[0], wanted) and _names_old(test.comparators[0], test.left)
    if isinstance(test, ast.Call) and method_name(test) == "startswith" and test.args:
        return version in ast.walk(test.func) and _names_old(test.args[0], test.func)
    return False


def _only_raises(branch: ast.If) -> bool:
    is_elif = getattr(parent(branch), "orelse", None) == [branch]
    return not is_elif and not branch.orelse and [*map(type, branch.body)] == [ast.Raise]


def _names_old(release: ast.expr, read: ast.expr) -> bool:
    """A release before 2.0, or the minor number of one before 1.0."""
    named = [str(each.value) for each in ast.walk(release) if isinstance(each, ast.Constant)]
    is_minor = any(literal(getattr(each, "slice", None)) == 1 for each in ast.walk(read))
    starts = ("1", "2", "3", "4") if is_minor else ("0", "1")
    return bool(named) and all(each.partition(".")[0] in starts for each in named)


def _is_parsed_to_the_end(version: ast.expr, statement: ast.stmt) -> bool:
    cut = method_called_on(version)
    if not cut or method_name(cut) not in ("split", "replace") or not cut.args:
        return False
    code = getattr(statement, "test", statement)
    if literal(cut.args[0]) != "." or any(map(_handles_suffix, ast.walk(code))):
        return False
    taken = getattr(parent(cut), "slice", None)
    is_short = (
        literal(taken.upper) in (1, 2) if type(taken) is ast.Slice else literal(taken) in (0, 1)
    )
    return not is_short and any(last_name(each) in ("int", "float") for each in ast.walk(code))


def _handles_suffix(node: ast.AST) -> bool:
    return literal(node) == "+" or last_name(node) in ("isdigit", "isnumeric")
