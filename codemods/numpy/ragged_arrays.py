"""Keep making object arrays out of rows of different lengths.

`np.array` of ragged rows, such as sentences, gave an array of objects. Since NumPy 1.24 it raises
a `ValueError` unless it is given `dtype=object`.

```diff
-print(np.array([[1], [2, 3]]).shape)
+print(np.array([[1], [2, 3]], dtype=object).shape)
```

That option would spoil rows of one length. So except in code for PyTorch 2, rows that may
differ (split lines, filtered lists, a mix of numbers and arrays) go through a helper that decides
at run time. Rows whose making cannot be seen stay.
"""

import ast

from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.kinds import Array, Items, Scalar, only
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import ancestors, is_inside, method_name, project_of
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Helper, change_call, replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)

ARRAY_OF_ROWS = Helper(
    "array_of_rows",
    '''
def array_of_rows(rows):
    """An ordinary array if the rows have one shape, else an array of objects."""
    try:
        return numpy.array(rows)
    except ValueError:
        return numpy.array(rows, dtype=object)
''',
    ("numpy",),
)
AS_LONG_AS_GIVEN = {
    *("builtins.list", "builtins.range"),
    *(f"numpy.{name}" for name in ("arange", "ones", "zeros")),
}
MESSAGE = "NumPy now needs `dtype=object` for rows of different lengths"


@codemod.on_call("numpy.array", "numpy.asarray")
def array(call: ast.Call) -> Outcomes:
    if len(call.args) != 1 or call.keywords or isinstance(given := call.args[0], ast.Starred):
        return
    if isinstance(given, ast.List | ast.Tuple) and len(set(map(_length, given.elts)) - {None}) > 1:
        yield Fix(call, MESSAGE, change_call(call, keywords={"dtype": Code("$builtins.object")}))
    elif (
        project_of(call).written_before("2.0") is not False
        and not _handles_failure(call)
        and _may_differ(given)
    ):
        yield Fix(call, MESSAGE, replace(call.func, "{helper}", helper=ARRAY_OF_ROWS))


def _handles_failure(call: ast.Call) -> bool:
    attempts = [above for above in ancestors(call) if isinstance(above, ast.Try)]
    return any("dtype=object" in ast.unparse(each) for it in attempts for each in it.handlers)


def _length(row: ast.AST | None) -> int | None:
    """-1 for a constant, which is no row at all."""
    if isinstance(row, ast.Constant):
        return -1
    if isinstance(row, ast.Call) and row.args and qualified_name(row.func) == "numpy.array":
        row = row.args[0]
    if not isinstance(row, ast.List | ast.Tuple) or ast.Starred in map(type, row.elts):
        return None
    return len(row.elts) or None


def _may_differ(given: ast.expr) -> bool:
    if not only(value_of(given), Items):
        return False
    rows = [row for row, path in producers(given, (None,)) if row and not path]
    return len(set(map(_length, rows)) - {None, -1}) > 1 or any(map(_varies, rows))


def _varies(row: ast.AST) -> bool:
    if isinstance(row, ast.BinOp) and isinstance(row.op, ast.Add):
        is_padded = any(isinstance(node, ast.Mult) for node in ast.walk(row))
        return not is_padded and (_varies(row.left) or _varies(row.right))
    if isinstance(row, ast.ListComp):
        loop = row.generators[0]
        is_table = qualified_name(getattr(row.elt, "func", row.elt)) == "builtins.float"
        return not is_table and (bool(loop.ifs) or _changes_with_loop(loop.iter))
    if isinstance(row, ast.List | ast.Tuple):
        fields = [value_of(field) for field in row.elts]
        has_number = any(only(field, Scalar) for field in fields)
        return has_number and any(map(_has_length, row.elts))
    if isinstance(row, ast.Call) and row.args and qualified_name(row.func) in AS_LONG_AS_GIVEN:
        return _varies(row.args[0]) or _changes_with_loop(row.args[0])
    return method_name(row) == "split" and not qualified_name(vars(row)["func"])


def _has_length(node: ast.expr) -> bool:
    value = value_of(node)
    return bool(only(value, Items)) or any(kind.rank for kind in only(value, Array))


def _changes_with_loop(node: ast.expr) -> bool:
    names = [name for name in ast.walk(node) if isinstance(name, ast.Name)]
    return any(
        isinstance(above, ast.For | ast.comprehension) and is_inside(binding, above.target)
        for name in names
        for binding in definitions(name)
        for above in ancestors(binding)
    )
