"""Read losses and other single numbers with `.item()`.

Losses and full reductions were vectors of length one, read with `loss.data[0]`. Since PyTorch 0.4
they have no dimension, and since 1.0 indexing them raises.

```diff
-    history.append(loss.data[0])
+    history.append(loss.item())
```

A plain `[0]` and `.numpy()[0]` are covered too. `.data[0]` of a matrix is a row, and stays. Where
old code does not show which of the two it is, a small helper decides when the code runs. A single
number that is indexed twice is reported: its reduction may have given values and indices then.
"""

import ast

from torchmigrate.analysis.flow import consumers, producers
from torchmigrate.analysis.kinds import Array, Items, Scalar, Tensor, Unknown, some
from torchmigrate.analysis.names import is_passed_to
from torchmigrate.analysis.parts import Path
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.release_guards import is_for_other_releases
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import (
    ancestors,
    argument,
    enclosing_def,
    is_inside,
    is_read,
    last_name,
    literal,
    method_called_on,
    method_name,
    parent,
    project_of,
    receiver,
    source_of,
)
from torchmigrate.analysis.tensors.gradients import reaches_backward
from torchmigrate.analysis.tensors.operations import WITH_INDICES, operation, without_data
from torchmigrate.analysis.tensors.plain import (
    REDUCTIONS,
    refuses_number,
    was_plain_tensor,
)
from torchmigrate.analysis.values import library_name, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Helper, replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)

MESSAGE = "this number was a vector of length one, and can no longer be indexed"
REMEDY_FOR_TWO_INDICES = "read it with `.item()`, or give the reduction the `dim` that it means"
FIRST_ENTRY = Helper(
    "first_entry",
    '''
def first_entry(data):
    """`data[0]`, also for a loss or a sum, which no longer has a dimension to index."""
    return data.item() if getattr(data, "ndim", None) == 0 else data[0]
''',
    imports=(),
)
# Before 0.4, an element of a vector was a Python number too.
FIRST_NUMBER_OR_ROW = Helper(
    "first_entry",
    '''
def first_entry(data):
    """The first row of a matrix, or the first number of a vector, a loss or a sum."""
    return data.flatten()[0].item() if getattr(data, "ndim", 2) < 2 else data[0]
''',
    imports=(),
)
_SHAPE_TESTS = {"ndim", "dim", "ndimension", "shape", "type", "hasattr"}


@codemod.on_node(ast.Subscript)
def first(node: ast.Subscript) -> Outcomes:
    if type(literal(node.slice)) is not int or literal(node.slice) != 0 or not is_read(node):
        return
    project, whole = project_of(node), node.value
    is_unwrapped = _is_unwrapped(whole)
    if not is_unwrapped and (not project.may_predate("1.1") or _is_shape(whole)):
        return
    if _is_tested(node) or is_for_other_releases(node):
        return
    if method_name(whole) == "tolist" and isinstance(whole, ast.Call):
        if _ranks(receiver(whole)) == {0}:
            yield Fix(node, MESSAGE, replace(node, "{number}", number=whole))
        return
    ranks = _ranks(whole)
    if not is_unwrapped and ranks == {None} and project.written_before("1.0"):
        is_plain = project.written_before("0.4") and was_plain_tensor(whole)
        if _is_reduced(whole, any_dim=bool(is_plain)) and not _stays_tensor(node):
            yield _decided_at_run_time(node)
        return
    if not is_unwrapped and (0 not in ranks or (_is_element(whole) and not _is_reduced(whole))):
        return
    # A loss of shape (1, 1) can start a backward pass too, and its `data[0]` is a row.
    may_be_number = None in ranks and is_unwrapped and not _is_element_taken(node)
    if ranks == {0} and _is_element_taken(node) and literal(vars(parent(node))["slice"]) == 0:
        yield Report(node, "this single number is indexed twice", REMEDY_FOR_TWO_INDICES)
    elif ranks == {0} or (may_be_number and _is_differentiated(without_data(whole))):
        is_kept = isinstance(parent(node), ast.Attribute) if is_unwrapped else _stays_tensor(node)
        template, given = ("{x}", whole) if is_kept else ("{x}.item()", without_data(whole))
        yield Fix(node, MESSAGE, replace(node, template, x=given))
    elif _is_in_doubt(node, ranks, is_unwrapped):
        yield _decided_at_run_time(node)


def _is_element_taken(node: ast.Subscript) -> bool:
    return isinstance(above := parent(node), ast.Subscript) and above.value is node


def _decided_at_run_time(node: ast.Subscript) -> Fix:
    helper = FIRST_NUMBER_OR_ROW if project_of(node).written_before("0.4") else FIRST_ENTRY
    return Fix(node, MESSAGE, replace(node, "{first}({x})", first=helper, x=node.value))


def _is_reduced(node: ast.expr, any_dim: bool = False) -> bool:
    """`x.sum(0)`, or either half of `x.max(0)`: of a vector, these were vectors of length one."""

    def is_reduced(maker: ast.AST | None, path: Path) -> bool:
        done = operation(maker)
        if done and done.name == "kthvalue":
            return len(path) == 1 and not done.argument(2, "keepdim")
        if done is None or done.name not in REDUCTIONS or done.argument(1, "keepdim"):
            return False
        is_pair = done.name in WITH_INDICES
        dim = literal(done.argument(0, "dim"))
        return (type(dim) is int if any_dim else dim in (0, -1)) and len(path) == is_pair

    made = producers(node)
    return bool(made) and all(is_reduced(*part) for part in made)


def _is_shape(node: ast.expr) -> bool:
    return last_name(node) == "shape" or method_name(node) in ("size", "split")


def _is_tested(node: ast.Subscript) -> bool:
    """Whether the code first asks about the shape or type of what it indexes."""
    indexed = {name.id for name in ast.walk(node.value) if isinstance(name, ast.Name)}
    for above in ancestors(node):
        if isinstance(above, ast.If | ast.IfExp) and not is_inside(node, above.test):
            asked = {last_name(each) or str(literal(each)) for each in ast.walk(above.test)}
            if asked & indexed and asked & _SHAPE_TESTS:
                return True
    return False


def _is_unwrapped(node: ast.expr) -> bool:
    """`x.data`, `x.numpy()`, and either after a move to the CPU."""
    if isinstance(node, ast.Call) and method_name(node) == "cpu":
        return _is_unwrapped(receiver(node))
    is_data = isinstance(node, ast.Attribute) and node.attr == "data"
    return is_data or method_name(node) in ("numpy", "tolist")


def _ranks(node: ast.expr) -> set[int | None]:
    """None is an unknown rank, and -1 something else that can be indexed.

    A sum starts as the number 0, which has become a tensor by the time that it is indexed.
    """
    kinds = [kind for kind in value_of(without_data(node)) if not _is_number(kind)]
    if last_name(node) == "data" and all(isinstance(kind, Scalar | Items) for kind in kinds):
        return {None}  # These have no `data`, so the tensor was stored out of sight.
    return {
        kind.rank if isinstance(kind, Tensor | Array) else None if type(kind) is Unknown else -1
        for kind in kinds
    }


def _is_number(kind: object) -> bool:
    return isinstance(kind, Scalar) and kind.type not in ("str", "bytes")


def _is_differentiated(node: ast.expr) -> bool:
    """Only a single number can start a backward pass with no gradient given."""
    held = definitions(node) if isinstance(node, ast.Name) else ()
    calls = (method_called_on(use) for binding in held for use in readers(binding))
    return any(
        call and method_name(call) == "backward" and not argument(call, 0, "gradient")
        for call in calls
    )


def _stays_tensor(node: ast.Subscript) -> bool:
    """Indexing a Variable gave a Variable, which may go on to be trained."""
    uses = consumers(node)
    return any(map(_needs_entries, uses)) or reaches_backward(uses)


def _needs_entries(use: ast.AST) -> bool:
    is_iterated = isinstance(parent(use), ast.For | ast.comprehension | ast.Starred)
    return is_iterated or is_passed_to(use, "builtins.len", "builtins.list") or refuses_number(use)


def _is_element(node: ast.expr) -> bool:
    """Old code resized its buffers, so the rank of their rows is not to be trusted."""
    return any(path or isinstance(maker, ast.Subscript) for maker, path in producers(node))


def _may_be_loss(node: ast.expr) -> bool:
    """What an unseen function, such as a criterion that is passed in, has given."""

    def is_unseen(maker: ast.AST | None) -> bool:
        if not isinstance(maker, ast.Call) or not maker.args or library_name(maker.func):
            return False
        is_of_tensor = method_name(maker) and some(value_of(receiver(maker)), Tensor)
        return not is_of_tensor or method_name(maker) in REDUCTIONS

    is_with_torch = source_of(node).has_text("torch")
    return is_with_torch and all(not path and is_unseen(maker) for maker, path in producers(node))


def _is_in_doubt(node: ast.Subscript, ranks: set[int | None], is_unwrapped: bool) -> bool:
    project, source = project_of(node), source_of(node)
    if source.is_notebook and not source.has_text("torch"):
        return False
    if 0 in ranks:
        is_due = project.may_predate("1.0") and (is_unwrapped or ranks <= {0, None})
    else:
        last_release = "1.0" if last_name(node.value) == "data" else "0.4"
        is_old = project.written_before(last_release)
        if is_old is None:
            is_old = last_release == "1.0" and _may_be_loss(without_data(node.value))
        is_due = None in ranks and is_old
    # Containers blur the uses that lie farther away.
    nearby = (use for use in consumers(node) if enclosing_def(use) is enclosing_def(node))
    return is_due and not any(map(_needs_entries, nearby))
