"""Give binary cross-entropy an input and a target of one shape.

Up to PyTorch 1.5, `BCELoss` took any input and target with as many elements as each other, such
as `(N, 1)` and `(N,)`. It now raises a `ValueError`.

```diff
-    loss = criterion(output, labels)
+    loss = criterion(output, labels.reshape_as(output))
```

Calls whose shapes are seen to agree stay. Losses that broadcast, such as `mse_loss`, still do, so
where the criterion may be one of them, a small helper looks at it. A criterion that no caller
shows gets the helper if it is given a sigmoid's result. A call whose `ValueError` is caught stays.
"""

import ast

from torchmigrate.analysis.calls import callers
from torchmigrate.analysis.conditions import is_expected_to_raise, may_be_caught
from torchmigrate.analysis.devices.moves import is_move
from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Kind, Library, Made, only, some
from torchmigrate.analysis.library.layers import library_classes
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import (
    argument,
    enclosing_def,
    is_repeatable,
    last_name,
    method_name,
    project_of,
    receiver,
    unpacks_arguments,
    without_call,
)
from torchmigrate.analysis.values import constant_of, library_name, tensor_ranks, value_of
from torchmigrate.analysis.walks import reachable
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Edit, Helper, replace

from ._bce import FUNCTION, LAYER, Loss, losses

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="0.4.1", only_before="1.6")

NEVER_BROADCAST = {LAYER, FUNCTION, "torch.nn.BCEWithLogitsLoss"}
CLASSIFIER = ["torch.nn.Linear", "torch.nn.Sigmoid"]
MESSAGE = "binary cross-entropy now needs an input and a target of the same shape"
APPLY = Helper(
    "apply_criterion",
    '''
def apply_criterion(criterion, output, target, *args, **options):
    """Binary cross-entropy used to take any target with as many elements as the output."""
    is_layer = isinstance(criterion, torch.nn.BCELoss)
    is_bce = is_layer or criterion is torch.nn.functional.binary_cross_entropy
    if not is_bce or output.numel() != target.numel():
        return criterion(output, target, *args, **options)
    loss = criterion(output.reshape_as(target), target, *args, **options)
    return loss.reshape_as(output) if loss.dim() else loss
''',
)


@codemod.on_reference(LAYER, FUNCTION)
def cross_entropy(reference: ast.expr) -> Outcomes:
    for loss in losses(reference):
        ranks = _ranks(loss.input) | _ranks(loss.target)
        are_known = None not in ranks
        if (are_known and len(ranks) == 1) or _copies_shape(loss) or _are_flat(loss):
            continue
        if not are_known and _is_discriminator_loss(loss):
            continue
        if is_expected_to_raise(loss.call, "ValueError"):
            continue
        is_inherited = method_name(loss.call) == "forward"
        is_sure = is_inherited or all(map(_never_broadcasts, value_of(loss.call.func) - NONE))
        if is_sure and not _is_refusal_caught(loss.call) and (edits := _reshaping(loss)):
            yield Fix(loss.call, MESSAGE, *edits, sure=True)
        elif not is_inherited and len(loss.call.args) > 1:
            yield _through_helper(loss.call)
        elif are_known:
            yield Report(loss.call, MESSAGE, "reshape the target to the input's shape")


@codemod.on_node(ast.Call)
def unseen_criterion(call: ast.Call) -> Outcomes:
    if not isinstance(call.func, ast.Name) or not _is_plain(call):
        return
    if ast.arg not in map(type, definitions(call.func)) or not project_of(call).written_before(
        "1.6"
    ):
        return
    if value_of(call.func) - NONE != UNKNOWN or _copies_shape(
        Loss(call, call.args[0], call.args[1], call, 0)
    ):
        return
    ranks = _ranks(call.args[0]) | _ranks(call.args[1])
    if None not in ranks and len(ranks) == 1:
        return
    if any(_is_sigmoid(made) for made, _ in producers(call.args[0])):
        yield _through_helper(call)


def _is_refusal_caught(loss: ast.Call) -> bool:
    """Here or in a caller. `reshape_as` would raise another error for sizes that differ."""
    if not any(project_of(loss).matching("ValueError", rb"except\b.*\bValueError")):
        return False
    return any(may_be_caught(call, "ValueError") for call in reachable([loss], _calls_above))


def _calls_above(call: ast.Call) -> list[ast.Call]:
    function = enclosing_def(call)
    return [site.call for site in callers(function).sites] if function else []


def _is_sigmoid(node: ast.AST | None) -> bool:
    if not isinstance(node, ast.Call):
        return False
    layers = some(value_of(node.func), Made)
    ends = [
        layer.call.args[-1]
        for layer in layers
        if layer.call and layer.name == "torch.nn.Sequential" and layer.call.args
    ]
    names = [layer.name for layer in layers] + [library_name(without_call(end)) for end in ends]
    return last_name(node.func) == "sigmoid" or "torch.nn.Sigmoid" in names


def _is_plain(call: ast.Call) -> bool:
    return len(call.args) == 2 and not call.keywords and not unpacks_arguments(call)


def _never_broadcasts(criterion: Kind) -> bool:
    names = [criterion.name] if isinstance(criterion, Library) else library_classes(criterion)
    return not NEVER_BROADCAST.isdisjoint(names)


def _through_helper(call: ast.Call) -> Fix:
    given = [call.func, *call.args, *call.keywords]
    edit = replace(call, "{helper}({given})", helper=APPLY, given=given)
    return Fix(call, MESSAGE, edit)


def _ranks(node: ast.expr) -> set[int | None]:
    return tensor_ranks(node) or {None}


def _is_discriminator_loss(loss: Loss) -> bool:
    """Whether it sets a linear layer's scores against a matrix of one label."""
    made = reachable([node for node, _ in producers(loss.target)], _before_move)
    is_filled = all(
        is_move(node) or (node and "fill_" in map(method_name, ast.walk(node))) for node in made
    )
    return is_filled and _ranks(loss.target) == {2} and _is_from_linear(loss.input)


def _before_move(made: ast.AST | None) -> list[ast.AST | None]:
    return [node for node, _ in producers(receiver(made))] if is_move(made) else []


def _is_from_linear(node: ast.expr) -> bool:
    """Whether it is a classifier's scores, one row to a sample, which nothing has reshaped."""
    made = [_same_shape(found) if found and not path else None for found, path in producers(node)]
    return bool(made) and all(
        isinstance(call, ast.Call) and _ends_in_linear(call.func) for call in made
    )


def _ends_in_linear(layer: ast.expr) -> bool:
    kinds = only(value_of(layer), Made)
    if len(kinds) != 1 or not kinds[0].call or kinds[0].name != "torch.nn.Sequential":
        return [kind.name for kind in kinds] == ["torch.nn.Linear"]
    last = kinds[0].call.args[-2:]
    return [qualified_name(without_call(each)) for each in last] == CLASSIFIER


def _same_shape(node: ast.AST) -> ast.AST:
    """`x` for `sigmoid(x)`, `x.sigmoid()` and `x.data`."""
    if isinstance(node, ast.Call) and last_name(node.func) in ("sigmoid", "detach"):
        return _same_shape(node.args[0] if node.args else getattr(node.func, "value", node.func))
    return (
        _same_shape(node.value) if isinstance(node, ast.Attribute) and node.attr == "data" else node
    )


def _are_flat(loss: Loss) -> bool:
    return all(
        isinstance(side, ast.Call)
        and method_name(side) in ("view", "reshape")
        and [constant_of(size) for size in side.args] == [-1]
        for side in (loss.input, loss.target)
    )


def _copies_shape(loss: Loss) -> bool:
    """Whether one side is always made in the whole shape of the other."""
    for side, other in ((loss.target, loss.input), (loss.input, loss.target)):
        made = [part.node for part in producers(side)]
        if all(node and _takes_shape_of(node, ast.unparse(_same_shape(other))) for node in made):
            return True
    return False


def _takes_shape_of(maker: ast.AST, other: str) -> bool:
    for node in ast.walk(maker):
        if isinstance(node, ast.Call) and node.args:
            copies = (last_name(node.func) or "").endswith(("_like", "view_as", "reshape_as"))
            shapes = (other,) if copies else (f"{other}.size()", f"{other}.shape")
            if ast.unparse(_same_shape(node.args[0])) in shapes:
                return True
    return False


def _reshaping(loss: Loss) -> list[Edit]:
    """A weight went with the target's shape, and an unreduced result had the input's."""
    options, first = loss.options, loss.first
    weight = argument(options, first, "weight")
    reduce = argument(options, first + 2, "reduce")
    reduction = argument(options, first + 3, "reduction")
    if unpacks_arguments(options):
        return []
    is_weighted = weight is not None and value_of(weight) != NONE
    is_reduced = (not reduce or constant_of(reduce) in (True, None)) and (
        not reduction or constant_of(reduction) in ("mean", "sum", "elementwise_mean")
    )
    if not is_weighted and is_repeatable(loss.input):
        return [replace(loss.target, "{it}.reshape_as({other})", it=loss.target, other=loss.input)]
    if is_reduced and is_repeatable(loss.target):
        return [replace(loss.input, "{it}.reshape_as({other})", it=loss.input, other=loss.target)]
    if is_reduced and not is_weighted:
        return [replace(side, "{it}.reshape(-1)", it=side) for side in (loss.input, loss.target)]
    return []
