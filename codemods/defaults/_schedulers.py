"""Learning-rate schedulers, and whether one is stepped before or after the optimiser."""

import ast
from collections.abc import Iterable

from torchmigrate.analysis.calls import callers, sites
from torchmigrate.analysis.classes import class_around, find_method
from torchmigrate.analysis.flow import consumers, producers
from torchmigrate.analysis.kinds import UNKNOWN, Instance, Kind
from torchmigrate.analysis.library.layers import library_classes
from torchmigrate.analysis.memo import derived, recursive
from torchmigrate.analysis.names import qualified_name, references
from torchmigrate.analysis.scopes import running_scope
from torchmigrate.analysis.syntax import (
    Def,
    Loop,
    ancestors,
    argument,
    call_of,
    calls_under,
    last_name,
    method_name,
    own_nodes,
    parent,
    position,
    receiver,
    same_code,
    source_of,
    statements_after,
    statements_before,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.sources.project import Project

from .._shared.old_step import ZERO_GRADIENTS, calls_to

SCHEDULERS = "torch.optim.lr_scheduler."
CHAINED = {
    SCHEDULERS + name for name in ("StepLR", "MultiStepLR", "ExponentialLR", "CosineAnnealingLR")
}
_CALLERS_TO_FOLLOW = 3


def follows_epochs(kind: Kind) -> bool:
    """Whether it is a scheduler that counts its steps, as all but `ReduceLROnPlateau` do."""
    return any(
        name.startswith(SCHEDULERS) and not name.endswith("Plateau")
        for name in library_classes(kind)
    )


def decays_by_chaining(kind: Kind) -> bool:
    """Whether each rate is now made from the last one, where it came from a formula."""
    overrides = isinstance(kind, Instance) and find_method(kind.node, "get_lr")
    return not overrides and not CHAINED.isdisjoint(library_classes(kind))


def is_optimiser(kind: Kind) -> bool:
    names = library_classes(kind)
    return any(n.startswith("torch.optim.") and not n.startswith(SCHEDULERS) for n in names)


def is_made_for_optimiser(unseen: ast.expr) -> bool:
    """As `getattr(lr_scheduler, name)(optimizer, **options)` is."""
    calls = (made for made, _ in producers(unseen) if isinstance(made, ast.Call))
    given = (argument(call, 0, "optimizer") for call in calls if not sites(call))
    return any(is_optimiser(kind) for each in given for kind in value_of(each))


@derived
def loses_sight_of_scheduler(project: Project) -> bool:
    """Whether one is made whose steps cannot be found, as when an engine's state holds it."""
    mentions = (
        each for name in (*CHAINED, f"{SCHEDULERS}LambdaLR") for each in references(project, name)
    )
    makers = filter(None, map(call_of, mentions))
    return any("step" not in (last_name(parent(use)) for use in consumers(it)) for it in makers)


def scheduler_around(node: ast.AST, *methods: str) -> Instance | None:
    """The project's own scheduler in one of whose `methods` the node stands."""
    cls = class_around(node, *methods)
    return Instance(cls) if cls and follows_epochs(Instance(cls)) else None


def is_optimiser_step(call: ast.Call) -> bool:
    if method_name(call) != "step":
        return False
    value = value_of(receiver(call))
    if any(name.startswith(SCHEDULERS) for kind in value for name in library_classes(kind)):
        return False
    if any(map(is_optimiser, value)):
        return True
    attributes, scope = source_of(call).index.attributes, running_scope(call)
    zeroed = [zero.value for zero in attributes.get("zero_grad", ())]
    zeroed += [zero.args[0] for zero in calls_to(ZERO_GRADIENTS, source_of(call))]
    return value >= UNKNOWN and (
        any(same_code(owner, receiver(call)) for owner in zeroed)
        or any(
            running_scope(backward) is scope and position(backward) < position(call)
            for backward in attributes.get("backward", ())
        )
    )


@recursive(empty=False, too_deep=False)
def _trains(code: ast.AST) -> bool:
    return any(
        is_optimiser_step(call) or any(_trains(site.function) for site in sites(call))
        for call in own_nodes(code)
        if isinstance(call, ast.Call)
    )


def _any_trains(statements: Iterable[ast.stmt]) -> bool:
    return any(_trains(each) for each in statements if not isinstance(each, Def | ast.ClassDef))


def precedes_training(call: ast.Call, depth: int = _CALLERS_TO_FOLLOW) -> bool | None:
    """Whether the call comes before the optimiser's step in its round; None if none is seen."""
    for above in ancestors(call):
        if isinstance(above, Def):
            found = callers(above).sites if depth else ()
            orders = {precedes_training(site.call, depth - 1) for site in found} - {None}
            return all(orders) if orders else None
        if isinstance(above, ast.stmt):
            if _any_trains(statements_before(above)):
                return False
            if _any_trains(statements_after(above)):
                return True
    return None


def opens_loop(statement: ast.stmt) -> bool:
    """Whether a loop does its work after this statement, and nothing of weight before it."""
    earlier, later = statements_before(statement), statements_after(statement)
    calls = calls_under(*earlier)
    is_first = all(qualified_name(call.func) or method_name(call) == "format" for call in calls)
    return isinstance(parent(statement), Loop) and bool(later) and is_first
