"""Give NumPy the kind of sequence that it now insists on.

NumPy once stacked generators and other iterators, and read a list of slices as a tuple. Both now
raise an error.

```diff
-rows = np.stack(np.arange(2) * n for n in range(3))
+rows = np.stack([np.arange(2) * n for n in range(3)])
```

An index counts only where it is always a list, and is seen to hold a `slice`. Tensors still take
such lists.
"""

import ast
from collections.abc import Iterator

from torchmigrate.analysis.flow import consumers, producers
from torchmigrate.analysis.kinds import UNKNOWN, Array, Instance, Items, only, some
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import argument, method_name, parent, source_of
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Edit, replace
from torchmigrate.rewriting.edit import Layer

codemod = Codemod(__name__, __doc__, Effect.CRASH)

STACKS = [f"numpy.{kind}stack" for kind in ("", "h", "v", "d", "column_", "row_")]
LAZY = {"builtins.map", "builtins.zip", "builtins.filter", "builtins.reversed"}


@codemod.on_call(*STACKS)
def stack(call: ast.Call) -> Outcomes:
    given = argument(call, 0, "arrays", "tup")
    if given and any(_is_lazy(made) for made, path in producers(given) if not path):
        yield Fix(call, "NumPy now stacks only lists and tuples", _listed(given))


def _listed(given: ast.expr) -> Edit:
    if not isinstance(given, ast.GeneratorExp):
        return replace(given, "$builtins.list({given})", given=given)
    source = source_of(given)
    start, end = source.span(given)
    shares_brackets = end == source.span(parent(given))[1] and not isinstance(
        parent(given), ast.keyword
    )
    form = "([{}])" if shares_brackets else "[{}]"
    return Edit(
        source, given, start, end, Layer.ADJUST_EXPRESSION,
        lambda context: form.format(context.span(start, end)[1:-1]),
    )  # fmt: skip


def _is_lazy(made: ast.AST | None) -> bool:
    if isinstance(made, ast.Call):
        return qualified_name(made.func) in LAZY or method_name(made) in ("values", "itervalues")
    return isinstance(made, ast.GeneratorExp | ast.FunctionDef)


@codemod.on_call("numpy.sum")
def sum_of_generator(call: ast.Call) -> Outcomes:
    if call.args and isinstance(call.args[0], ast.GeneratorExp) and not call.keywords:
        edit = replace(call.func, "$builtins.sum")
        yield Fix(call, "`np.sum` no longer takes a generator", edit)


@codemod.on_call("builtins.slice")
def list_of_slices(call: ast.Call) -> Outcomes:
    for holder in _lists_holding(call):
        for use in consumers(holder):
            above = parent(use)
            is_index = isinstance(above, ast.Subscript) and above.slice is use
            if is_index and isinstance(use, ast.expr) and _indexes_array(use):
                edit = replace(use, "$builtins.tuple({index})", index=use)
                yield Fix(use, "NumPy no longer reads a list of slices as a tuple", edit)


def _indexes_array(index: ast.expr) -> bool:
    """`tuple` would fail on an index that is sometimes a number, and a class may want its list."""
    indexed = value_of(vars(parent(index))["value"])
    may_be_array = some(indexed, Array) or (indexed >= UNKNOWN and not some(indexed, Instance))
    return bool(may_be_array and only(value_of(index), Items))


def _lists_holding(call: ast.Call) -> Iterator[ast.AST]:
    holder = parent(call)
    if isinstance(holder, ast.IfExp):
        holder = parent(holder)
    if isinstance(holder, ast.List | ast.ListComp):
        while isinstance(parent(holder), ast.BinOp):
            holder = parent(holder)
        yield holder
    elif method_name(holder) == "append":
        lists = producers(vars(holder)["func"].value)
        yield from (made for made, _ in lists if made and only(value_of(made), Items))
