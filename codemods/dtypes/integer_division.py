"""Keep dividing integer tensors to integers.

`/` and `div` on integer tensors rounded towards zero. Since PyTorch 1.7 they give floats, which
changes the numbers without an error, or fails where the result is an index.

```diff
-parents = best / words
+parents = torch.div(best, words, rounding_mode="trunc")
```

`//` would round negative numbers the other way. Floats, Python numbers and NumPy arrays keep
`/`. Where a value may be an integer tensor or something else, a small helper looks at it; `/=`,
`div` and running counts are then reported. A value of unseen dtype gets the helper in a formula
for integers, such as `(n + k - 1) / k`, if its quotient is cast to float, or if it is a tensor made
from unseen data. A quotient that is used as an index is rewritten even if the release is unknown.
An accuracy that was always rounded to 0 stays. So does a quotient with no sign of being whole,
where the project names only a lowest release and may have run on 1.7.
"""

import ast

from torchmigrate.analysis.dialect import is_python_2
from torchmigrate.analysis.flow import nearby_consumers
from torchmigrate.analysis.kinds import Array, Scalar, Tensor, Value, only, some
from torchmigrate.analysis.library.ranks import rank_of
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import (
    call_using,
    enclosing_def,
    keyword,
    literal,
    method_called_on,
    method_name,
    project_of,
    source_of,
    unpacks_arguments,
)
from torchmigrate.analysis.tensors.operations import as_functions, operands_of, operation
from torchmigrate.analysis.tensors.usage import (
    is_index_argument,
    is_subscript_index,
    is_surely_tensor,
    uses_as_index,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.era import may_be_written_since
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Helper, replace, replace_operator

from .._shared.whole_division import is_rounded_down, reads_as_whole
from ._casts import WHITE
from ._integers import (
    Division,
    is_count_of_matches,
    is_filled_with_positions,
    is_float,
    is_from_unseen_data,
    is_whole,
    is_whole_tensor,
    may_be_replaced,
    old_value,
    truncating,
)

codemod = Codemod(__name__, __doc__, Effect.SILENT, needs="1.8", only_before="1.7")

MESSAGE = "dividing integer tensors now gives floats"
MOST_KINDS = 6
OF_FLOATS = ("log", "log1p", "exp", "sqrt", "sigmoid", "tanh", "atan", "ceil", "round")
"""Functions that refused integer tensors."""
DIVIDE = Helper(
    "divide_keeping_dtype",
    '''def divide_keeping_dtype(a, b):
    """`a / b`, rounded towards zero if `a` is a tensor and both hold integers."""
    is_whole = torch.is_tensor(a) and not (a.is_floating_point() or a.is_complex())
    if is_whole and not torch.as_tensor(b).is_floating_point():
        return torch.div(a, b, rounding_mode="trunc")
    return a / b
''',
)


@codemod.on_node(ast.BinOp, ast.AugAssign)
def operator(node: ast.BinOp | ast.AugAssign) -> Outcomes:
    if isinstance(node.op, ast.Div):
        yield from _division(node, *operands_of(node))


@codemod.on_method("div", "div_")
@codemod.on_call(*as_functions("div", "div_"))
def method(call: ast.Call) -> Outcomes:
    done = operation(call)
    divisor = done.argument(0, "other", "value") if done else None
    if done and divisor and not keyword(call, "rounding_mode") and not unpacks_arguments(call):
        yield from _division(call, done.subject, divisor)


def _division(node: Division, dividend: ast.expr, divisor: ast.expr) -> Outcomes:
    if _is_never_whole(node, dividend, divisor):
        return
    left, right = old_value(dividend), old_value(divisor)
    has_tensor = bool(only(left, Tensor) or only(right, Tensor))
    may_be_float = any(map(is_float, left | right))
    is_proven = has_tensor and all(map(is_whole, left | right))
    if isinstance(node, ast.Call) and keyword(node, "out") and is_filled_with_positions(dividend):
        yield Fix(node, MESSAGE, truncating(node))
    elif not may_be_float and _gives_index(node, left, has_tensor):
        yield Fix(node, MESSAGE, truncating(node), sure=has_tensor)
    elif remedy := _reason_to_stay(node, dividend):
        yield from [Report(node, MESSAGE, remedy, Effect.ADVICE)] if is_proven else ()
    elif is_proven and isinstance(node, ast.BinOp) and may_be_replaced(dividend):
        yield _through_helper(node)
    elif is_proven:
        yield Fix(node, MESSAGE, truncating(node))
    elif _has_float_term(dividend) or _has_float_term(divisor) or _is_far_fetched(node, left):
        return
    elif (_fits_helper(node, left) or not may_be_float) and _may_be_whole(node, dividend):
        yield _uncertain(node, dividend, divisor)
    elif isinstance(node, ast.BinOp) and not may_be_float:
        is_count = has_tensor and all(map(is_whole, right)) and literal(divisor) != WHITE
        is_data = is_count and is_from_unseen_data(dividend)
        if is_data and project_of(node).written_before("1.7"):
            yield _through_helper(node)
        elif _is_treated_as_whole(node, left):
            # An index is not negative, and may also have come from Python 2's integers.
            floored = Fix(node, MESSAGE, replace_operator(node, "//"))
            is_index = any(map(is_subscript_index, nearby_consumers(node)))
            yield floored if is_index else _through_helper(node)


def _is_never_whole(node: Division, dividend: ast.expr, divisor: ast.expr) -> bool:
    if isinstance(divisor, ast.JoinedStr) or isinstance(literal(divisor), str):
        return True  # It joins a path.
    if any(all(map(is_float, old_value(side))) for side in (dividend, divisor)):
        return True
    return any(map(_is_taken_as_float, nearby_consumers(node)))


def _is_taken_as_float(quotient: ast.AST) -> bool:
    call = call_using(quotient)
    if done := operation(call):
        return done.subject is quotient and done.name in OF_FLOATS
    return bool(call and qualified_name(call.func) in ("math.ceil", "numpy.ceil"))


def _reason_to_stay(node: Division, dividend: ast.expr) -> str | None:
    project = project_of(node)
    if is_count_of_matches(dividend):
        return "expect a share of matches, where there used to be 0"
    if may_be_written_since(project, "1.7"):
        is_cast = method_name(method_called_on(node)) in ("float", "double")
        if not is_cast and not (isinstance(node, ast.BinOp) and reads_as_whole(node)):
            return "if it is for a PyTorch before 1.7, pass --from-torch"
    return None


def _is_far_fetched(node: Division, left: Value) -> bool:
    """PyTorch 1.6 refused to divide integers, and a value of very many kinds is seen poorly."""
    is_blurred = len(left) > MOST_KINDS and any(map(is_float, left))
    return is_blurred or project_of(node).written_before("1.6") is False


def _has_float_term(node: ast.expr) -> bool:
    """`x + 1e-4` is a float today, so the helper would never round it."""
    sides = operands_of(node) if isinstance(node, ast.BinOp) else ()
    return any(all(map(is_float, value_of(side))) for side in sides)


def _is_of_settings(node: ast.expr) -> bool:
    """Whether it is computed from attributes and their entries alone, as a layer's sizes are."""
    if isinstance(node, ast.BinOp):
        return all(map(_is_of_settings, operands_of(node)))
    whole = node.value if isinstance(node, ast.Subscript) else node
    return isinstance(whole, ast.Attribute | ast.Constant) and not some(value_of(node), Tensor)


def _is_treated_as_whole(node: ast.BinOp, left: Value) -> bool:
    """For a dividend of unseen dtype: the formula is one for integers, or the quotient is cast to
    float or indexes something."""
    is_other = any(isinstance(kind, Scalar | Array) for kind in left)
    if is_other or not project_of(node).written_before("1.7"):
        return False
    if not is_surely_tensor(node.left) and is_python_2(source_of(node)):
        return False  # It may be left to `python2-division`.
    if not enclosing_def(node) or not source_of(node).has_text("torch") or is_rounded_down(node):
        return False
    if method_name(method_called_on(node)) in ("long", "int", "floor"):
        return False
    return (
        method_name(method_called_on(node)) in ("float", "double")
        or bool(_indices_nearby(node))
        or (reads_as_whole(node) and not _is_of_settings(node.left))
    )


def _through_helper(node: ast.BinOp) -> Fix:
    edit = replace(node, "{divide}({a}, {b})", divide=DIVIDE, a=node.left, b=node.right)
    return Fix(node, MESSAGE, edit)


def _fits_helper(node: Division, left: Value) -> bool:
    """A count that starts as a number was hardly meant to be rounded, unless to a percentage."""
    if not isinstance(node, ast.BinOp):
        return False
    has_dimensions = any(tensor.rank != 0 for tensor in some(left, Tensor))
    is_scaled = isinstance(getattr(node.left, "op", None), ast.Mult)
    return has_dimensions or is_scaled or bool(only(left, Tensor))


def _may_be_whole(node: Division, dividend: ast.expr) -> bool:
    if is_rounded_down(node):
        return False
    if isinstance(dividend, ast.BinOp) and isinstance(dividend.op, ast.Add | ast.Sub | ast.Mult):
        # Lengths plus a layer's padding, which cannot be seen.
        sides = operands_of(dividend)
        has_float = any(is_float(kind) for side in sides for kind in old_value(side))
        if not has_float and any(_may_be_whole(node, side) for side in sides):
            return True
    is_range = isinstance(dividend, ast.Call) and qualified_name(dividend.func) == "torch.arange"
    return is_range or any(map(is_whole_tensor, old_value(dividend)))


def _gives_index(node: Division, left: Value, has_tensor: bool) -> bool:
    """Floats were no indices then either."""
    is_other = any(isinstance(kind, Scalar | Array) for kind in left)
    if is_other and not has_tensor and not some(left, Tensor):
        return False
    return any(has_tensor or is_index_argument(use) for use in _indices_nearby(node))


def _indices_nearby(node: Division) -> list[ast.AST]:
    """Far uses do not count, since containers blur them."""
    uses = uses_as_index(node, nearby=True)
    return [use for use in uses if enclosing_def(use) is enclosing_def(node)]


def _uncertain(node: Division, dividend: ast.expr, divisor: ast.expr) -> Fix | Report:
    left = old_value(dividend)
    # An integer tensor with dimensions kept its dtype, whatever the divisor.
    keeps_dtype = project_of(node).written_before("1.3") or isinstance(node, ast.AugAssign)
    is_whole_array = all(map(is_whole_tensor, left)) and rank_of(left) != 0
    if keeps_dtype and is_whole_array and not any(map(is_float, old_value(divisor))):
        return Fix(node, MESSAGE, truncating(node))
    if isinstance(node, ast.BinOp) and _fits_helper(node, left):
        return _through_helper(node)
    return Report(
        node,
        f"{MESSAGE}, and this may be one",
        'if it should still round, use `torch.div(a, b, rounding_mode="trunc")`',
    )
