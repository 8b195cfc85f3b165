"""Keep making object arrays out of rows of different lengths.

`np.array` of ragged rows, such as sentences, gave an array of objects. Since NumPy 1.24 it raises
a `ValueError` unless it is given `dtype=object`.

```diff
-print(np.array([[1], [2, 3]]).shape)
+print(np.array([[1], [2, 3]], dtype=object).shape)
```

That option would spoil rows of one length. So except in code for PyTorch 2, rows that may
differ (split lines, selections, sizes from a loop, a mix of numbers and arrays) go through a helper
that decides at run time. So do those that `np.save` and its like convert. Rows whose making cannot
be seen stay, unless their function measures each of them.
"""

import ast

from torchmigrate.analysis.flow import consumers, producers, trace_back
from torchmigrate.analysis.kinds import Array, Items, Scalar, only, some
from torchmigrate.analysis.library.tables import words
from torchmigrate.analysis.memo import recursive
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.parts import Part, Path
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import (
    ancestors,
    argument,
    call_given,
    call_using,
    enclosing_def,
    is_inside,
    last_name,
    literal,
    method_called_on,
    method_name,
    own_nodes,
    parent,
    project_of,
    receiver,
    same_code,
    text_of,
    without_call,
)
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
SIZED = words("list range arange ones zeros empty full rand randn permutation")
AS_LONG_AS_GIVEN = SIZED | words("array asarray sorted tuple")
DRAWS = {"randint": 2, "uniform": 2, "normal": 2, "choice": 1}
SEARCHES = words("flatnonzero argwhere unique setdiff1d")
SPLITS = words("split tokenize word_tokenize findall")
# The arguments that each of these turns into an array.
CONVERTING = {
    "numpy.save": slice(1, 2),
    **dict.fromkeys(("numpy.savez", "numpy.savez_compressed"), slice(1, None)),
    **{f"numpy.{name}": slice(1) for name in ("shape", "random.choice", "random.permutation")},
}
OF_NUMBERS = words("astype flatten from_numpy Tensor FloatTensor LongTensor")
STACKS = ("numpy.stack", "numpy.vstack")
MESSAGE = "NumPy now needs `dtype=object` for rows of different lengths"


@codemod.on_call("numpy.array", "numpy.asarray")
def array(call: ast.Call) -> Outcomes:
    if len(call.args) != 1 or call.keywords or isinstance(given := call.args[0], ast.Starred):
        return
    if _is_written_ragged(given):
        yield Fix(call, MESSAGE, change_call(call, keywords={"dtype": Code("$builtins.object")}))
    elif (_needs_helper(given) and not _is_read_as_numbers(call)) or _has_column_of_arrays(call):
        yield Fix(call, MESSAGE, replace(call.func, "{helper}", helper=ARRAY_OF_ROWS))


@codemod.on_call(*CONVERTING)
def converted(call: ast.Call) -> Outcomes:
    taken = CONVERTING[str(qualified_name(call.func))]
    named = [each.value for each in call.keywords if each.arg and taken.stop is None]
    for given in (*call.args[taken], *named):
        if not isinstance(given, ast.Starred) and _needs_helper(given):
            edit = replace(given, "{helper}({rows})", helper=ARRAY_OF_ROWS, rows=given)
            yield Fix(given, MESSAGE, edit)


def _needs_helper(given: ast.expr) -> bool:
    may_be_old = project_of(given).may_predate("2.0")
    if not may_be_old or _handles_failure(given):
        return False
    return _has_rows_measured(given) or _may_differ(given)


def _has_rows_measured(rows: ast.expr) -> bool:
    """`[len(row) for row in rows]` would be pointless if they were all as long."""
    function = enclosing_def(rows) if isinstance(rows, ast.Name) else None
    if not function or "len(" not in text_of(function) or only(value_of(rows), Array):
        return False
    return any(
        same_code(loop.iter, rows)
        and ast.unparse(listing.elt) == f"len({ast.unparse(loop.target)})"
        for listing in own_nodes(function)
        if isinstance(listing, ast.ListComp | ast.GeneratorExp)
        for loop in listing.generators
    )


def _is_read_as_numbers(array: ast.Call) -> bool:
    """An array of rows could not be cast or become a tensor."""
    users = [call_using(use) for use in consumers(array)]
    return bool(users) and all(
        user and last_name(user.func) in OF_NUMBERS and "object" not in ast.unparse(user)
        for user in users
    )


def _handles_failure(given: ast.expr) -> bool:
    attempts = [above for above in ancestors(given) if isinstance(above, ast.Try)]
    return any("dtype=object" in ast.unparse(each) for it in attempts for each in it.handlers)


def _has_column_of_arrays(call: ast.Call) -> bool:
    """As `np.stack(batch[:, 0])` shows: the column of an ordinary array needs no stacking."""
    if not project_of(call).written_before("2.0") or _handles_failure(call):
        return False
    parts = [parent(use) for use in consumers(call)]
    stacks = [call_given(each) for each in parts if type(getattr(each, "slice", None)) is ast.Tuple]
    return any(stack and qualified_name(stack.func) in STACKS for stack in stacks)


def _is_written_ragged(node: ast.AST | None) -> bool:
    rows = node.elts if isinstance(node, ast.List | ast.Tuple) else ()
    return len(set(map(_length, rows)) - {None}) > 1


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
    value = value_of(given)
    if not some(value, Items) or some(value, Array):
        return False
    parts = trace_back(Part(given, (None,)))
    if any(path and (_is_search(maker) or _mixes_in_none(maker, path)) for maker, path in parts):
        return True
    rows = [row for row, path in parts if row and not path]
    if _length(given) == 1:  # Only the fields within that row can differ.
        return any(_varies(row) for row in rows if _length(row))
    return len(set(map(_length, rows)) - {None, -1}) > 1 or any(map(_varies, rows))


def _mixes_in_none(maker: ast.AST | None, path: Path) -> bool:
    """As a table of options does, of which the first is to do nothing."""
    has_none = None in map(literal, getattr(maker, "elts", ()))
    return path == (None,) and has_none and _is_written_ragged(maker)


def _is_search(node: ast.AST | None) -> bool:
    """As in `np.where(labels == c)[0]` and `np.array_split(rows, 3)`."""
    if not isinstance(node, ast.Call):
        return False
    name = last_name(node.func)
    return name == "array_split" or (name in ("where", "nonzero") and _changes_with_loop(node))


def _varies(row: ast.AST) -> bool:
    if isinstance(row, ast.BinOp) and isinstance(row.op, ast.Add):
        is_padded = any(isinstance(node, ast.Mult) for node in ast.walk(row))
        return not is_padded and (_varies(row.left) or _varies(row.right))
    if isinstance(row, ast.BinOp) and isinstance(row.op, ast.Mult):
        return isinstance(row.left, ast.List) and _changes_with_loop(row.right)
    if isinstance(row, ast.Subscript):
        return _selects_unevenly(row)
    if isinstance(row, ast.ListComp):
        loop = row.generators[0]
        is_table = qualified_name(without_call(row.elt)) == "builtins.float"
        return not is_table and (bool(loop.ifs) or _changes_with_loop(loop.iter))
    if isinstance(row, ast.List) and not row.elts:
        return _grows_unevenly(row)
    if isinstance(row, ast.List | ast.Tuple):
        fields = [value_of(field) for field in row.elts]
        has_number = any(only(field, Scalar) for field in fields)
        is_mixed = has_number and any(map(_has_length, row.elts))
        return is_mixed or any(map(_is_ragged, row.elts))
    return isinstance(row, ast.Call) and _call_varies(row)


def _call_varies(call: ast.Call) -> bool:
    name = last_name(call.func)
    if name in SEARCHES or (name in SPLITS and not qualified_name(call.func)):
        return True
    if name in AS_LONG_AS_GIVEN and call.args:
        return _is_ragged(call.args[0]) or (name in SIZED and _changes_with_loop(call.args[0]))
    if name in DRAWS and some(value_of(call), Array):
        size = argument(call, DRAWS[name], "size")
        return size is not None and _changes_with_loop(size)
    return method_name(call) in ("tolist", "numpy") and _is_ragged(receiver(call))


@recursive(empty=False, too_deep=False)
def _is_ragged(node: ast.expr) -> bool:
    return any(made and not path and _varies(made) for made, path in producers(node))


def _selects_unevenly(row: ast.Subscript) -> bool:
    """By a mask, or by bounds that do not move together as a window's do."""
    index = row.slice.elts[0] if isinstance(row.slice, ast.Tuple) and row.slice.elts else row.slice
    if not isinstance(index, ast.Slice):
        return isinstance(index, ast.Compare)
    bounds = [bound for bound in (index.lower, index.upper) if bound and _changes_with_loop(bound)]
    are_plain = not any(isinstance(bound, ast.BinOp) for bound in bounds)
    return len(bounds) == 1 or (len(bounds) == 2 and are_plain)


def _grows_unevenly(row: ast.AST) -> bool:
    """Whether an empty row is appended to under a condition, by key, or in a loop that varies."""
    if isinstance(parent(row), ast.ListComp):
        return True
    calls = [call for use in consumers(row) if (call := method_called_on(use))]
    return any(
        isinstance(above, ast.If) or (isinstance(above, ast.For) and _changes_with_loop(above.iter))
        for call in calls
        if method_name(call) == "append"
        for above in ancestors(call)
        if not is_inside(row, above)
    )


def _has_length(node: ast.expr) -> bool:
    """In a matrix that is written out, an array of unknown rank is a number."""
    value = value_of(node)
    numbers = (0, None) if isinstance(parent(parent(node)), ast.List | ast.Tuple) else (0,)
    return bool(only(value, Items)) or any(kind.rank not in numbers for kind in only(value, Array))


def _changes_with_loop(node: ast.expr) -> bool:
    names = [name for name in ast.walk(node) if isinstance(name, ast.Name)]
    return any(
        isinstance(above, ast.For | ast.comprehension) and is_inside(binding, above.target)
        for name in names
        for binding in definitions(name)
        for above in ancestors(binding)
    )
