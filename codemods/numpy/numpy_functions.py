"""Replace the functions, methods and keywords that NumPy removed.

`np.asscalar`, `np.in1d`, `np.asfarray`, `np.cast`, binary `np.fromstring`, `tostring`, `ptp`,
`itemset` and a few keywords are gone. `np.array(x, copy=False)` now raises when it has to copy.

```diff
-print(np.asscalar(losses))
+print(losses.item())
```

`in1d` flattened its result and `fromstring` made a copy that could be written to; both still do.
`histogram(normed=True)` differed from `density` on uneven bins only. `ptp` and `itemset` are
changed only on what is seen to be an array.
"""

import ast

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.classes import defines_method
from torchmigrate.analysis.kinds import UNKNOWN, Array, Scalar, only, some
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.python_guards import has_alternative
from torchmigrate.analysis.syntax import (
    argument,
    call_of,
    keyword,
    literal,
    method_name,
    parent,
    project_of,
    receiver,
    unpacks_arguments,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import (
    Code,
    Edit,
    change_call,
    rename_method,
    replace,
    replace_statement,
)

codemod = Codemod(__name__, __doc__, Effect.CRASH)

ONE_ARGUMENT = {
    "numpy.asscalar": "{a}.item()",
    "numpy.asfarray": "$numpy.asarray({a}, dtype=$builtins.float)",
    "numpy.msort": "$numpy.sort({a}, axis=0)",
    "numpy.alen": "$builtins.len($numpy.atleast_1d({a}))",
}
IN1D_KEYWORDS = {"ar1": "element", "ar2": "test_elements"}
KEYWORDS = {
    **{
        f"numpy.{prefix}{name}": ("interpolation", "method")
        for prefix in ("", "nan")
        for name in ("percentile", "quantile")
    },
    **{f"numpy.histogram{rank}": ("normed", "density") for rank in ("", "2d", "dd")},
    "numpy.reshape": ("newshape", "shape"),
    "numpy.unravel_index": ("dims", "shape"),
}


def _fix(call: ast.expr, old: str, *edits: Edit) -> Outcomes:
    if not has_alternative(call):
        yield Fix(call, f"NumPy no longer has {old}", *edits)


@codemod.on_reference(*ONE_ARGUMENT)
def function_of_one(function: ast.expr) -> Outcomes:
    name, call = str(qualified_name(function)), call_of(function)
    template = ONE_ARGUMENT[name]
    if not call:
        yield from _fix(function, f"`{name}`", replace(function, f"lambda a: {template}", a="a"))
    elif len(call.args) + len(call.keywords) == 1 and (given := argument(call, 0, "a")):
        yield from _fix(call, f"`{name}`", replace(call, template, a=given))
    elif name == "numpy.asfarray" and "float" in ast.unparse(
        argument(call, 1, "dtype") or function
    ):
        yield from _fix(call, f"`{name}`", replace(function, "$numpy.asarray"))
    else:
        yield Report(call, f"NumPy no longer has `{name}`", "see NumPy's migration guide")


@codemod.on_reference("numpy.cast")
def cast(table: ast.expr) -> Outcomes:
    entry = parent(table)
    call = call_of(entry)
    if isinstance(entry, ast.Subscript) and call and (given := argument(call, 0)):
        edit = replace(call, "$numpy.array({a}, dtype={dtype})", a=given, dtype=entry.slice)
        yield from _fix(call, "`numpy.cast`", edit)
    else:
        yield Report(table, "NumPy no longer has `numpy.cast`", "call `numpy.array` with a `dtype`")


@codemod.on_call("numpy.in1d")
def in1d(call: ast.Call) -> Outcomes:
    edits = [replace(call.func, "$numpy.isin")]
    if {kind.rank for kind in only(value_of(argument(call, 0, "ar1")), Array)} != {1}:
        edits.append(replace(call, "{call}.ravel()", call=call))
    if renamed := {old: new for old, new in IN1D_KEYWORDS.items() if keyword(call, old)}:
        edits.insert(0, change_call(call, rename=renamed))
    yield from _fix(call, "`numpy.in1d`", *edits)


@codemod.on_call("numpy.fromstring")
def fromstring(call: ast.Call) -> Outcomes:
    separator = argument(call, 3, "sep")
    if unpacks_arguments(call) or (separator and literal(separator) != ""):
        return
    edits = [replace(call.func, "$numpy.frombuffer"), replace(call, "{call}.copy()", call=call)]
    dropped = [change_call(call, drop=[separator])] if separator else []
    yield from _fix(call, "`fromstring` for binary data", *dropped, *edits)


@codemod.on_call("numpy.array")
def array_without_copy(call: ast.Call) -> Outcomes:
    copy = keyword(call, "copy")
    if not copy or literal(copy.value) not in (False, 0):
        return
    old = "`copy=False` that copies when it must"
    if {named.arg for named in call.keywords} <= {"copy", "dtype", "order"}:
        dropped = change_call(call, drop=[copy])
        yield from _fix(call, old, replace(call.func, "$numpy.asarray"), dropped)
    else:
        yield from _fix(call, old, replace(copy.value, "None"))


@codemod.on_call(*KEYWORDS)
def renamed_keyword(call: ast.Call) -> Outcomes:
    old, new = KEYWORDS[str(qualified_name(call.func))]
    if named := keyword(call, old):
        drop = [named] if keyword(call, new) else []
        edit = change_call(call, drop=drop, rename={} if drop else {old: new})
        yield from _fix(call, f"the keyword `{old}`", edit)


@codemod.on_method("tostring")
def tostring(call: ast.Call) -> Outcomes:
    is_array = some(value_of(receiver(call)), Array)
    if is_array or (not call.args and not call.keywords and _is_unseen(call)):
        yield from _fix(call, "`tostring`", rename_method(call, "tobytes"))


def _is_unseen(call: ast.Call) -> bool:
    """Python's arrays and Pillow's images renamed the method in the same way."""
    is_own = defines_method(project_of(call), "tostring")
    return not is_own and value_of(receiver(call)) == UNKNOWN


@codemod.on_method("ptp", "itemset")
def array_method(call: ast.Call) -> Outcomes:
    array, statement = receiver(call), parent(call)
    if not some(value_of(array), Array) or sites(call):
        return
    if method_name(call) == "ptp":
        edit = replace(call, "$numpy.ptp({given})", given=[array, *call.args, *call.keywords])
        yield from _fix(call, "the method `ptp`", edit)
    elif isinstance(statement, ast.Expr) and len(call.args) > 1 and _has_index(call):
        index = call.args[0] if len(call.args) == 2 else call.args[:-1]
        is_flat = len(call.args) == 2 and not isinstance(call.args[0], ast.Tuple)
        owner = Code("{array}.flat" if is_flat else "{array}", array=array)
        edit = replace_statement(statement, "{a}[{i}] = {v}", a=owner, i=index, v=call.args[-1])
        yield from _fix(call, "`itemset`", edit)
    else:
        yield Report(call, "NumPy no longer has `itemset`", "assign to an index of the array")


def _has_index(call: ast.Call) -> bool:
    first = call.args[0]
    is_plain = isinstance(first, ast.Tuple) or bool(only(value_of(first), Scalar))
    return not unpacks_arguments(call) and (len(call.args) > 2 or is_plain)
