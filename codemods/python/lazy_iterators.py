"""Make lists of the iterators that are used as lists.

`map`, `filter`, `zip`, `range` and a dictionary's `keys`, `values` and `items` gave lists in
Python 2. Today's results cannot be indexed or added, and most are silently empty the second time.

```diff
-pairs = zip(ids, ids[1:])
+pairs = list(zip(ids, ids[1:]))
```

A result that is only looped over once stays lazy. Outside code written for Python 2, only uses
that are sure to fail count.
"""

import ast

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.dialect import is_python_2
from torchmigrate.analysis.flow import consumers, destinations
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.scopes import running_scope
from torchmigrate.analysis.syntax import (
    Comprehension,
    Loop,
    ancestors,
    call_given,
    is_inside,
    is_read,
    literal,
    method_name,
    parent,
    receiver,
    same_code,
    source_of,
)
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)

CHANGING_METHODS = {"append", "extend", "insert", "pop", "remove", "reverse", "sort"}
NEED_A_LENGTH = {"builtins.len", "builtins.reversed"}
SHUFFLES = {"random.shuffle", "numpy.random.shuffle"}
TAKE_SEQUENCES = {"random.choice", "random.sample", "json.dumps", "json.dump"}
READ_SEQUENCES = ("numpy.", "torch.", "scipy.", "sklearn.", "matplotlib.", "builtins.bool")
TAKE_ITERATORS = ("torch.optim.", "torch.nn.utils.clip_grad")
TAKE_DATA = ("tensor", "array", "stack", "cat", "concatenate", "mean", "max", "min", "sort", "std")


@codemod.on_call("builtins.map", "builtins.filter", "builtins.zip")
def iterator(call: ast.Call) -> Outcomes:
    uses = _uses(call)
    if any(_changes(use) or _indexes(use) or _is_passed_to(use, *NEED_A_LENGTH) for use in uses):
        yield _listed(call, "this iterator is used as a list")
    elif is_python_2(source_of(call)):
        if isinstance(parent(call), ast.Expr):
            yield _listed(call, "this iterator is never run", Effect.SILENT)
        elif any(_is_taken_as_data(use) or _is_shown(use) for use in uses):
            yield _listed(call, "this iterator is used as a list")
        elif _is_read_again(call, uses):
            yield _listed(call, "this iterator is empty after its first use", Effect.SILENT)


@codemod.on_call("builtins.range")
def number_range(call: ast.Call) -> Outcomes:
    if any(_changes(use) or _is_shown(use) for use in _uses(call)):
        yield _listed(call, "this range is used as a list")


@codemod.on_method("keys", "values", "items")
def dictionary_view(call: ast.Call) -> Outcomes:
    # A sparse tensor and the project's own classes have methods of these names too.
    is_plain = not call.args and (method_name(call) != "values" or is_python_2(source_of(call)))
    if (
        is_plain
        and any(
            _changes(use) or _indexes(use) or _is_shown(use) or _resizes(use, call)
            for use in _uses(call)
        )
        and not sites(call)
    ):
        yield _listed(call, "this view of a dictionary is used as a list")


def _listed(call: ast.Call, message: str, effect: Effect | None = None) -> Fix:
    return Fix(call, message, replace(call, "$builtins.list({call})", call=call), effect=effect)


def _uses(call: ast.Call) -> list[ast.AST]:
    if isinstance(parent(call), ast.For | ast.comprehension) or not is_python_2(source_of(call)):
        return [call]
    return consumers(call)


def _is_passed_to(use: ast.AST, *names: str) -> bool:
    call = call_given(use)
    return bool(call and qualified_name(call.func) in names)


def _is_shown(use: ast.AST) -> bool:
    """Whether code for Python 2 prints it or compares it, which only a list does as it did."""
    above = parent(use)
    is_compared = isinstance(above, ast.Compare) and isinstance(above.ops[0], ast.Eq | ast.NotEq)
    is_printed = _is_passed_to(use, "builtins.print", "builtins.str")
    return (is_compared or is_printed) and is_python_2(source_of(use))


def _changes(use: ast.AST) -> bool:
    above = parent(use)
    if isinstance(above, ast.BinOp):
        return isinstance(above.op, ast.Add | ast.Mult)
    if isinstance(above, ast.Subscript):
        return above.value is use and not is_read(above)
    return getattr(above, "attr", None) in CHANGING_METHODS or _is_passed_to(use, *SHUFFLES)


def _indexes(use: ast.AST) -> bool:
    above, call = parent(use), call_given(use)
    if isinstance(above, ast.Subscript):
        # pandas has a `keys()` that takes masks and labels, which a list does not.
        is_position = type(literal(above.slice)) is int or isinstance(above.slice, ast.Slice)
        return above.value is use and (is_position or is_python_2(source_of(use)))
    name = (call and call.args[:1] == [use] and qualified_name(call.func)) or ""
    if name.startswith(("numpy.", "torch.")):
        return name.lower().endswith(TAKE_DATA)
    return name in TAKE_SEQUENCES or getattr(above, "attr", None) in ("index", "count")


def _is_taken_as_data(use: ast.AST) -> bool:
    """Whether it is stored into an array, tested, computed with, or given to a library."""
    above, call = parent(use), call_given(use)
    if isinstance(above, ast.Assign):
        return any(isinstance(target, ast.Subscript) for target in above.targets)
    name = (qualified_name(call.func) if call else None) or ""
    is_tested = getattr(above, "test", None) is use or isinstance(above, ast.UnaryOp | ast.BoolOp)
    is_read_whole = name.startswith(READ_SEQUENCES) and not name.startswith(TAKE_ITERATORS)
    return is_tested or isinstance(above, ast.BinOp) or is_read_whole


def _resizes(use: ast.AST, view: ast.Call) -> bool:
    """Whether a loop over the view deletes from its dictionary or adds to it."""
    loop = parent(use)
    if not isinstance(loop, ast.For) or loop.iter is not use or not is_python_2(source_of(use)):
        return False
    key = loop.target.elts[0] if isinstance(loop.target, ast.Tuple) else loop.target
    for node in ast.walk(loop):
        resizes = isinstance(node, ast.Subscript) and (
            isinstance(node.ctx, ast.Del) or not (is_read(node) or same_code(node.slice, key))
        )
        if (resizes or getattr(node, "attr", None) == "pop") and same_code(
            vars(node)["value"], receiver(view)
        ):
            return True
    return False


def _is_read_again(call: ast.Call, uses: list[ast.AST]) -> bool:
    reads = [use for use in uses if not _is_handed_on(use)]
    if len(reads) != 1:
        return bool(reads) or uses != [call] or isinstance(parent(call), ast.Return)
    (read,) = reads
    repeated = any(
        isinstance(above, Loop | Comprehension)
        and not is_inside(call, above)
        and not _is_iterable_of(read, above)
        for above in ancestors(read)
    )
    return repeated or running_scope(read) is not running_scope(call)


def _is_handed_on(use: ast.AST) -> bool:
    above = parent(use)
    if isinstance(above, ast.Assign):
        return not isinstance(above.targets[0], ast.Tuple | ast.List)
    return isinstance(above, ast.Return) or bool(destinations(Part(use)))


def _is_iterable_of(read: ast.AST, loop: ast.AST) -> bool:
    first = loop.generators[0] if isinstance(loop, Comprehension) else loop
    return is_inside(read, getattr(first, "iter", first)) and not isinstance(loop, ast.While)
