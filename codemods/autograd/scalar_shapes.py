"""Fit code that took a loss for a vector of length one.

Losses and full reductions have had no dimension since PyTorch 0.4. They can no longer be
concatenated, and their gradient can no longer be a vector, as it is in most WGAN code.

```diff
-total = torch.cat(terms).sum()
+total = torch.stack(terms).sum()
-error.backward(minus_one)
+error.backward(minus_one.reshape_as(error))
```

Tensors of which only some are seen to be single numbers, or that an unseen criterion gives, go
through `torch.atleast_1d`. Where nothing shows a single number, the call stays.
"""

import ast

from torchmigrate.analysis import library
from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.kinds import NONE, Items, Tensor, Value, only, some
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.syntax import (
    argument,
    call_using,
    calls_under,
    is_repeatable,
    last_name,
    literal,
    method_name,
    project_of,
    receiver,
)
from torchmigrate.analysis.tensors.operations import operation
from torchmigrate.analysis.tensors.plain import REDUCTIONS
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(
    __name__,
    __doc__,
    Effect.CRASH,
    applies=lambda project: project.may_predate("1.5"),
)

SEED = "a gradient must have the shape of its tensor, and a loss has no dimension"


def _ranks(value: Value) -> set[int | None]:
    return {tensor.rank for tensor in only(value, Tensor)}


@codemod.on_call("torch.cat")
def concatenated(call: ast.Call) -> Outcomes:
    dim = argument(call, 1, "dim")
    if (dim and literal(dim) not in (0, -1)) or not project_of(call).may_predate("1.0"):
        return
    parts = argument(call, 0, "tensors", "seq")
    each = library.element(value_of(parts))
    ranks = _ranks(each)
    message = "tensors with no dimension cannot be concatenated"
    if ranks == {0}:
        yield Fix(call, message, replace(call.func, "$torch.stack"))
    elif parts and method_name(parts) != "atleast_1d" and _may_hold_numbers(call, each):
        yield Fix(call, message, replace(parts, "$torch.atleast_1d({all})", all=parts))


def _may_hold_numbers(call: ast.Call, each: Value) -> bool:
    """Also if the result is only reduced again, as a list of losses is."""
    ranks = {tensor.rank for tensor in some(each, Tensor)}
    if _ranks(each) == {0, 1}:
        return True
    if not project_of(call).written_before("0.4") or not ranks <= {0, 1, None}:
        return False
    reducer = call_using(call)
    is_total = (
        reducer and last_name(reducer.func) in ("sum", "mean") and reducer.args in ([], [call])
    )
    if 0 in ranks or (ranks <= {None} and is_total):
        return True
    return any(map(_may_be_element, producers(argument(call, 0) or call, (None,))))


def _may_be_element(made: Part) -> bool:
    """`x.max()`, half of `x.max(0)`, or `x[row, column]`, of something unseen."""
    if isinstance(made.node, ast.Subscript) and isinstance(made.node.slice, ast.Tuple):
        return not any(isinstance(index, ast.Slice) for index in made.node.slice.elts)
    if made.node and made.path and (indexed := some(value_of(made.node), Tensor)):
        return any(kind.rank in (len(made.path), None) for kind in indexed)
    done = operation(made.node)
    if not done or done.name not in REDUCTIONS:
        return False
    dim = done.argument(0, "dim")
    return not done.argument(1, "keepdim") and (not dim or literal(dim) in (0, -1))


@codemod.on_method("backward")
def seeded(call: ast.Call) -> Outcomes:
    seed, loss = argument(call, 0, "gradient"), receiver(call)
    yield from _fitted(seed, loss) if seed else ()


@codemod.on_call("torch.autograd.backward", "torch.autograd.grad")
def seeded_by_function(call: ast.Call) -> Outcomes:
    at = 2 if last_name(call.func) == "grad" else 1
    seeds = argument(call, at, "grad_outputs", "grad_tensors", "grad_variables")
    losses = argument(call, 0, "outputs", "tensors", "variables")
    if not seeds or not losses:
        return
    if not only(value_of(seeds), Items):
        yield from _fitted(seeds, losses)
        return
    each = library.element(value_of(seeds))
    are_vectors = _ranks(each) == {1} and not each >= NONE and not _is_fitted(seeds)
    if (
        are_vectors
        and not calls_under(losses)
        and _may_be_number(library.element(value_of(losses)))
    ):
        template = "[g.reshape_as(y) for y, g in $builtins.zip({losses}, {seeds})]"
        yield Fix(seeds, SEED, replace(seeds, template, losses=losses, seeds=seeds))


def _fitted(seed: ast.expr, loss: ast.expr) -> Outcomes:
    if _is_fitted(seed):
        return
    # Before 0.4 any shape with as many elements would do, so a guess at it went unchecked.
    if project_of(seed).written_before("0.4") and _may_differ(seed, loss) and is_repeatable(loss):
        yield Fix(seed, SEED, replace(seed, "{seed}.reshape_as({loss})", seed=seed, loss=loss))
        return
    if not _may_be_number(value_of(loss)):
        return
    given, is_number = _ranks(value_of(seed)), _ranks(value_of(loss)) == {0}
    if is_repeatable(loss) and (given == {1} or (is_number and given == {None})):
        yield Fix(seed, SEED, replace(seed, "{seed}.reshape_as({loss})", seed=seed, loss=loss))
    elif is_number and given == {1}:
        yield Fix(seed, SEED, replace(seed, "{seed}.squeeze()", seed=seed))


def _may_differ(seed: ast.expr, loss: ast.expr) -> bool:
    given, wanted = _ranks(value_of(seed)), _ranks(value_of(loss))
    if not wanted:
        return False
    if given and None not in given:
        return given != wanted and given != {0}
    return any(method_name(made.node) in ("unsqueeze", "view") for made in producers(seed))


def _may_be_number(loss: Value) -> bool:
    return not some(loss, Items) and all(kind.rank in (0, None) for kind in some(loss, Tensor))


def _is_fitted(seed: ast.expr) -> bool:
    return method_name(getattr(seed, "elt", seed)) in ("reshape_as", "squeeze")
