"""Give NumPy's numbers the type that they are used as.

`float`, `int`, `%f`, `math` and an array's elements took an array with one element, whatever its
rank; they now refuse all but rank 0. `linspace` refuses a float count, and `nn.LSTM` a size from
`np.prod`. Since NumPy 2, a `uint8` scalar plus a Python integer stays `uint8`, so 200 + 100 is
silently 44.

```diff
-print(float(np.array([2.5])))
+print(float(np.array([2.5]).item()))
```

Only values that are seen to be arrays, and may have axes, are changed. An overflow is reported only
where the scalar's type is written in the code.
"""

import ast
import re

from torchmigrate.analysis.flow import consumers, producers
from torchmigrate.analysis.kinds import Array, Scalar, only, some
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import (
    argument,
    comma_separated,
    literal,
    method_name,
    parent,
    project_of,
    source_of,
    without_call,
)
from torchmigrate.analysis.tensors.operations import other_operand
from torchmigrate.analysis.torch_names import SEQUENCE_LAYERS
from torchmigrate.analysis.values import scalar_types, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)

ROUNDING = {"numpy.round", "numpy.around", "numpy.ceil", "numpy.floor", "numpy.rint"}
MAY_KEEP_AXES = {"dot", "matmul", "numpy"}
OF_ONE_NUMBER = [f"math.{name}" for name in ("sqrt", "exp", "log", "floor", "ceil", "sin", "cos")]
CONVERSION = re.compile(r"%[-+ #\d.]*([a-zA-Z%])")
GROWING = ast.Add | ast.Sub | ast.Mult | ast.Pow | ast.LShift


@codemod.on_call("builtins.float", "builtins.int", "numpy.float", "numpy.int", *OF_ONE_NUMBER)
def conversion(call: ast.Call) -> Outcomes:
    if len(call.args) == 1:
        yield from _as_number(call.args[0])


@codemod.on_node(ast.BinOp)
def formatting(node: ast.BinOp) -> Outcomes:
    if not isinstance(node.op, ast.Mod) or not isinstance(template := literal(node.left), str):
        return
    letters = [letter for letter in CONVERSION.findall(template) if letter != "%"]
    values = comma_separated(node.right)
    for letter, value in zip(letters, values, strict=True) if len(letters) == len(values) else ():
        if letter in "difeg":
            yield from _as_number(value)


@codemod.on_node(ast.Assign)
def element(statement: ast.Assign) -> Outcomes:
    place, value = statement.targets[0], statement.value
    if not isinstance(place, ast.Subscript) or isinstance(value, ast.Constant):
        return
    if isinstance(place.slice, ast.Slice) or not _is_worth_tracing(value):
        return
    holders = only(value_of(place.value), Array)
    is_numeric = all(holder.dtype and holder.rank for holder in holders)
    indices = comma_separated(place.slice)
    is_one = {holder.rank for holder in holders} == {len(indices)}
    if is_numeric and is_one and all(scalar_types(index) == {"int"} for index in indices):
        yield from _as_number(value)


def _as_number(array: ast.expr) -> Outcomes:
    if isinstance(array, ast.Constant | ast.Starred):
        return
    if _is_worth_tracing(array) and _has_axes(array):
        edit = replace(array, "{array}.item()", array=array)
        yield Fix(array, "NumPy no longer converts an array of one element to a number", edit)


def _is_worth_tracing(node: ast.expr) -> bool:
    """Conversions are everywhere, so in recent code only NumPy's own calls are looked at."""
    if not project_of(node).may_predate("2.0"):
        return (qualified_name(without_call(node)) or "").startswith("numpy.")
    return source_of(node).has_text("numpy")


def _has_axes(node: ast.expr) -> bool:
    """`item` is harmless at rank 0, so it is enough that the rank may be higher."""
    ranks = {kind.rank for kind in only(value_of(node), Array)}
    if ranks and None not in ranks:
        return any(ranks)
    made = [None if path else found for found, path in producers(node)]
    if ranks:
        return any(method_name(it) in MAY_KEEP_AXES or _always_has_axes(it) for it in made)
    return bool(made) and all(map(_always_has_axes, made))


def _always_has_axes(node: ast.AST | None) -> bool:
    if not isinstance(node, ast.Call):
        return False
    name = qualified_name(node.func)
    if name == "numpy.random.choice":
        return type(literal(argument(node, 1, "size"))) is int
    return name in ("numpy.argwhere", "numpy.flatnonzero")


@codemod.on_call("numpy.linspace", "numpy.logspace")
def count_of_points(call: ast.Call) -> Outcomes:
    count = argument(call, 2, "num")
    if count and any(_is_float(made) for made, path in producers(count) if made and not path):
        edit = replace(count, "$builtins.int({count})", count=count)
        yield Fix(call, "NumPy no longer takes a float for the number of points", edit)


@codemod.on_call(*SEQUENCE_LAYERS)
def layer_sizes(call: ast.Call) -> Outcomes:
    for size in argument(call, 0, "input_size"), argument(call, 1, "hidden_size"):
        if size and project_of(call).may_predate("2.1") and some(value_of(size), Array):
            edit = replace(size, "$builtins.int({size})", size=size)
            yield Fix(size, "a recurrent layer no longer takes NumPy's integers as sizes", edit)


def _is_float(node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp):
        return isinstance(node.op, ast.Div) or _is_float(node.left) or _is_float(node.right)
    if isinstance(node, ast.Call) and qualified_name(node.func) in ROUNDING:
        return any(map(_is_float, node.args[:1]))
    return scalar_types(node) == {"float"}


@codemod.on_call("numpy.uint8", "numpy.int8", "numpy.uint16", "numpy.int16")
def small_integer(call: ast.Call) -> Outcomes:
    if not call.args or not only(value_of(call.args[0]), Scalar):
        return
    for use in consumers(call):
        above = parent(use)
        if isinstance(above, ast.BinOp) and isinstance(above.op, GROWING):
            other = other_operand(above, use)
            # A character of a binary numeral is shifted to its place within the byte.
            is_bit = isinstance(above.op, ast.LShift) and scalar_types(call.args[0]) == {"str"}
            if scalar_types(other) == {"int"} and not is_bit:
                yield Report(
                    above,
                    "since NumPy 2, this keeps the small integer type and can overflow",
                    "convert the scalar with `int()` first",
                    Effect.SILENT,
                )
