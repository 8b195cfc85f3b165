"""Keep the dimension that a reduction used to keep.

Before PyTorch 0.2, `sum`, `mean`, `max` and the other reductions left the reduced dimension in
place with a size of 1. Today they drop it, so a following `expand_as` or `squeeze` fails, or
lines up the wrong dimensions without an error.

```diff
-shares = x / x.sum(1).expand_as(x)
+shares = x / x.sum(1, keepdim=True).expand_as(x)
```

A reduction stays if it may be of a NumPy array, if its result is reshaped at once, or if that meets
a vector, which paired with it then and would broadcast now. Code that was last edited just after
0.2 came out, or later but names 0.1 as its lowest release, changes only if it expands or squeezes
some reduction. Predictions that are only compared with labels stay a vector; a column that is also
needed as one gives the labels its shape. A project that passes `keepdim` anywhere has been
ported, and stays.
"""

import ast

from torchmigrate.analysis.flow import nearby_consumers, producers, trace_forward
from torchmigrate.analysis.kinds import Scalar, only
from torchmigrate.analysis.library.methods import CASTS
from torchmigrate.analysis.library.ranks import rank_of
from torchmigrate.analysis.memo import memo, recursive
from torchmigrate.analysis.parts import Part, Path
from torchmigrate.analysis.syntax import (
    call_using,
    is_repeatable,
    keyword,
    last_name,
    method_called_on,
    method_name,
    parent,
    project_of,
    source_of,
)
from torchmigrate.analysis.tensors.operations import MOVES, as_functions, operands_of, operation
from torchmigrate.analysis.tensors.usage import is_surely_tensor, later_uses
from torchmigrate.analysis.values import is_tensor, possible_ranks, tensor_ranks, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.era import ended_just_after, may_be_written_since
from torchmigrate.plan import Effect
from torchmigrate.rewriting import change_call, replace
from torchmigrate.sources.project import Project

from ._reductions import DIM_AT, dropped_by
from ._releases import has_known_release


def _is_unported(project: Project) -> bool:
    if not has_known_release(project):
        return False
    is_ported = any(it.index.keywords.get("keepdim") for it in project.mentioning("keepdim"))
    return not is_ported or project.workspace.was_applied(codemod.name)


@memo
def _relies_on_it(project: Project) -> bool:
    uses = (use for name in ("expand_as", "squeeze") for use in project.attributes_named(name))
    makers = (maker for use in uses for maker, _ in producers(use.value))
    may_be_newer = ended_just_after(project, "0.2") or may_be_written_since(project, "0.2")
    return not may_be_newer or any(
        isinstance(maker, ast.Call) and dropped_by(maker) for maker in makers
    )


codemod = Codemod(__name__, __doc__, Effect.SILENT, only_before="0.2", applies=_is_unported)

PAIRS = ("max", "min")


@codemod.on_method(*DIM_AT)
@codemod.on_call(*as_functions(*DIM_AT))
def reduction(call: ast.Call) -> Outcomes:
    if _gets_keepdim(call):
        message = f"`{last_name(call.func)}` no longer keeps the dimension that it reduces"
        yield Fix(call, message, change_call(call, keywords={"keepdim": "True"}))


def _gets_keepdim(call: ast.Call) -> bool:
    done, dim = operation(call), dropped_by(call)
    if not done or not dim or method_name(method_called_on(call)) == "view":
        return False
    if done.name in ("max", "min") and not (keyword(call, "dim") or only(value_of(dim), Scalar)):
        return False  # It may be the maximum of two tensors.
    is_torchs = done.is_function or is_surely_tensor(done.subject) or is_surely_tensor(call)
    is_torchs = is_torchs or ("torch" in (text := source_of(call).text) and "numpy" not in text)
    if not is_torchs or (done.name in PAIRS and _is_only_compared(call)):
        return False
    # A vector gave a vector of one in 0.2 as well.
    was_kept = _relies_on_it(project_of(call)) or tensor_ranks(done.subject) == {1}
    return was_kept and not any(map(_meets_vector, nearby_consumers(call)))


def _is_only_compared(pair: ast.Call) -> bool:
    """As predictions are with labels, for which today's vector serves as well as a column."""
    halves = [part.node for part in trace_forward(pair, (None,)) if part.node and not part.path]
    uses = {use for half in halves for use in later_uses(half)}
    handed_on = (ast.Assign, ast.Return)
    last = [use for use in uses if not isinstance(parent(use), handed_on) and not _is_moved(use)]
    return bool(last) and all(map(_is_compared, last))


def _is_moved(use: ast.AST) -> bool:
    return isinstance(above := parent(use), ast.Attribute) and above.attr in {"data", *MOVES}


def _is_compared(use: ast.AST) -> bool:
    call = call_using(use)
    return isinstance(parent(use), ast.Compare) or bool(
        call and last_name(call.func) in ("eq", "ne")
    )


def _meets_vector(use: ast.AST) -> bool:
    above = parent(use)
    operands = operands_of(above) if isinstance(above, ast.BinOp | ast.AugAssign) else ()
    return any(_is_vector(each) for each in operands if each is not use)


def _is_vector(node: ast.expr) -> bool:
    makers = (operation(maker) for maker, path in producers(node) if not path)
    return possible_ranks(node) == {1} or any(made and made.name == "diag" for made in makers)


@codemod.on_node(ast.Compare)
def comparison(test: ast.Compare) -> Outcomes:
    if isinstance(test.ops[0], ast.Eq | ast.NotEq):
        yield from _aligned(test, test.left, test.comparators[0])


@codemod.on_method("eq", "ne")
@codemod.on_call(*as_functions("eq", "ne"))
def comparison_by_name(call: ast.Call) -> Outcomes:
    if (done := operation(call)) and (other := done.argument(0, "other")):
        yield from _aligned(call, done.subject, other)


def _aligned(test: ast.expr, first: ast.expr, second: ast.expr) -> Outcomes:
    """The two only needed as many elements, and the result had the shape of the first."""
    if _is_kept(first) == _is_kept(second):
        return
    other = second if _is_kept(first) else first
    is_shaped = method_name(other) in ("view_as", "expand_as", "reshape_as")
    if is_shaped or not (last_name(other) == "data" or is_tensor(other)):
        return
    fitted, model = (second, first) if is_repeatable(first) else (first, second)
    if rank_of(value_of(other)) in (1, None) and is_repeatable(model):
        edit = replace(fitted, "{it}.reshape_as({model})", it=fitted, model=ast.unparse(model))
        yield Fix(test, "a column and a vector now broadcast to a matrix", edit)


@recursive(empty=False, too_deep=False)
def _is_kept(node: ast.AST | None) -> bool:
    """Whether it is the result of a reduction that gets `keepdim`, or one of its pair."""
    if isinstance(node, ast.Attribute) and node.attr == "data":
        return _is_kept(node.value)
    if isinstance(node, ast.Call) and (done := operation(node)):
        return _is_kept(done.subject) if done.name in MOVES | CASTS else _gets_keepdim(node)
    made = producers(node) if node else []
    return bool(made) and Part(node) not in made and all(_keeps(*part) for part in made)


def _keeps(maker: ast.AST | None, path: Path) -> bool:
    is_pair = isinstance(maker, ast.Call) and last_name(maker.func) in PAIRS
    return len(path) == is_pair and _is_kept(maker)
