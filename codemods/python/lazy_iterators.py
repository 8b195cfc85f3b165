"""Make lists of the iterators that are used as lists.

`map`, `filter`, `zip`, `range` and a dictionary's `keys`, `values` and `items` gave lists in
Python 2. Today's results cannot be indexed or added, and most are silently empty the second time.

```diff
-pairs = zip(ids, ids[1:])
+pairs = list(zip(ids, ids[1:]))
```

In code for Python 2, a result stays lazy only if it is read once, by a loop or by a function that
is known to take any iterable. In other code, only uses that are sure to fail count.
"""

import ast

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.dialect import is_python_2
from torchmigrate.analysis.flow import consumers, destinations
from torchmigrate.analysis.kinds import Array, Tensor, only, some
from torchmigrate.analysis.library.tables import words
from torchmigrate.analysis.names import is_passed_to, qualified_name
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.scopes import running_scope
from torchmigrate.analysis.syntax import (
    Comprehension,
    Loop,
    ancestors,
    call_given,
    is_inside,
    is_read,
    last_name,
    literal,
    method_name,
    parent,
    receiver,
    same_code,
    source_of,
)
from torchmigrate.analysis.tensors.operations import other_operand
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

from ._builtins import filtered_type

codemod = Codemod(__name__, __doc__, Effect.CRASH)

CHANGING_METHODS = {"append", "extend", "insert", "pop", "remove", "reverse", "sort"}
NEED_A_LENGTH = {"builtins.len", "builtins.reversed"}
SHUFFLES = {"random.shuffle", "numpy.random.shuffle"}
TAKE_SEQUENCES = {"random.choice", "random.sample", "json.dumps", "json.dump"}
TAKE_ITERABLES = words("""
    list tuple set frozenset dict sorted sum min max any all enumerate zip map filter iter next
    reduce join extend update writelines OrderedDict Counter deque tqdm izip imap
""")
TAKING_ITERABLES = ("torch.optim.", "torch.nn.utils.clip_grad", "torch.nn.ModuleList", "itertools.")
TAKE_DATA = ("tensor", "array", "stack", "cat", "concatenate", "mean", "max", "min", "sort", "std")


@codemod.on_call("builtins.map", "builtins.filter", "builtins.zip")
def iterator(call: ast.Call) -> Outcomes:
    if filtered_type(call):
        return
    uses = _uses(call)
    if any(_changes(use) or _indexes(use) or is_passed_to(use, *NEED_A_LENGTH) for use in uses):
        yield _listed(call, "this iterator is used as a list")
    elif is_python_2(source_of(call)):
        reads = [use for use in uses if not _is_handed_on(use)]
        if isinstance(parent(call), ast.Expr):
            yield _listed(call, "this iterator is never run", Effect.SILENT)
        elif not all(map(_is_iterated, reads)):
            yield _listed(call, "this iterator is used as a list")
        elif len(reads) != 1 or _is_read_again(call, reads[0]):
            yield _listed(call, "this iterator is empty after its first use", Effect.SILENT)


@codemod.on_call("builtins.range")
def number_range(call: ast.Call) -> Outcomes:
    if any((_changes(use) and not _meets_array(use)) or _is_shown(use) for use in _uses(call)):
        yield _listed(call, "this range is used as a list")


@codemod.on_method("keys", "values", "items")
def dictionary_view(call: ast.Call) -> Outcomes:
    if call.args:
        return
    # A sparse tensor, a data frame and the project's own classes have these methods too.
    if is_python_2(source_of(call)):
        is_list = _resizes(call) or not (_is_iterated(call) or _suits_view(call))
        is_list = is_list and not some(value_of(receiver(call)), Tensor)
    else:
        is_list = method_name(call) != "values" and (_changes(call) or _indexes(call))
    if is_list and not sites(call):
        yield _listed(call, "this view of a dictionary is used as a list")


def _listed(call: ast.Call, message: str, effect: Effect | None = None) -> Fix:
    return Fix(call, message, replace(call, "$builtins.list({call})", call=call), effect=effect)


def _uses(call: ast.Call) -> list[ast.AST]:
    if isinstance(parent(call), ast.For | ast.comprehension) or not is_python_2(source_of(call)):
        return [call]
    return consumers(call)


def _is_shown(use: ast.AST) -> bool:
    """Whether code for Python 2 prints, compares or slices it, where a range is no list."""
    above = parent(use)
    if isinstance(above, ast.Compare):
        shows = isinstance(above.ops[0], ast.Eq | ast.NotEq)
    else:
        is_sliced = isinstance(above, ast.Subscript) and isinstance(above.slice, ast.Slice)
        is_formatted = isinstance(getattr(above, "op", None), ast.Mod)
        shows = is_sliced or is_formatted or method_name(above) == "format"
    shows = shows or is_passed_to(use, "builtins.print", "builtins.str", "json.dumps", "json.dump")
    return shows and is_python_2(source_of(use))


def _meets_array(use: ast.AST) -> bool:
    """NumPy computes with a range as it is. A slice is no count by which to repeat a list."""
    above = parent(use)
    if not isinstance(above, ast.BinOp):
        return False
    other = other_operand(above, use)
    is_slice = isinstance(getattr(other, "slice", None), ast.Slice)
    is_vector = any(array.rank for array in only(value_of(other), Array))
    return is_vector or (is_slice and isinstance(above.op, ast.Mult))


def _changes(use: ast.AST) -> bool:
    above = parent(use)
    if isinstance(above, ast.BinOp):
        return isinstance(above.op, ast.Add | ast.Mult)
    if isinstance(above, ast.Subscript):
        return above.value is use and not is_read(above)
    return getattr(above, "attr", None) in CHANGING_METHODS or is_passed_to(use, *SHUFFLES)


def _indexes(use: ast.AST) -> bool:
    above, call = parent(use), call_given(use)
    if isinstance(above, ast.Subscript):
        # pandas has a `keys()` that takes masks and labels, which a list does not.
        is_position = type(literal(above.slice)) is int or isinstance(above.slice, ast.Slice)
        return above.value is use and is_position
    name = (call and call.args[:1] == [use] and qualified_name(call.func)) or ""
    if name.startswith(("numpy.", "torch.")):
        return name.lower().endswith(TAKE_DATA)
    return name in TAKE_SEQUENCES or getattr(above, "attr", None) in ("index", "count")


def _is_iterated(use: ast.AST) -> bool:
    above, call = parent(use), call_given(use)
    if isinstance(above, ast.For | ast.comprehension | ast.Starred):
        return True
    if isinstance(above, ast.Assign):
        return isinstance(above.targets[0], ast.Tuple | ast.List)
    if isinstance(above, ast.Compare):
        return above.left is not use and isinstance(above.ops[0], ast.In | ast.NotIn)
    if call is None:
        return False
    name = qualified_name(call.func) or ""
    is_known = last_name(call.func) in TAKE_ITERABLES and not name.startswith(("numpy.", "torch."))
    return is_known or name.startswith(TAKING_ITERABLES)


def _suits_view(view: ast.Call) -> bool:
    """Whether it is measured, or used as no list can be.

    Equal keys were listed in the order of their hashes, and so gave equal lists. Today's lists
    follow the order of insertion, which only a comparison of the views ignores.
    """
    above = parent(view)
    if isinstance(above, ast.Compare) and isinstance(above.ops[0], ast.Eq | ast.NotEq):
        return {*map(method_name, (above.left, *above.comparators))} in ({"keys"}, {"items"})
    if isinstance(above, ast.Attribute):
        return not hasattr(list, above.attr)
    is_set = isinstance(above, ast.BinOp) and isinstance(above.op, ast.Sub | ast.BitAnd | ast.BitOr)
    return is_set or is_passed_to(view, "builtins.len")


def _resizes(view: ast.Call) -> bool:
    """Whether a loop over the view deletes from its dictionary or adds to it."""
    loop = parent(view)
    if not isinstance(loop, ast.For):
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


def _is_read_again(call: ast.Call, read: ast.AST) -> bool:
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
