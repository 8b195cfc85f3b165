"""Keep learning-rate schedules from running an epoch early.

Up to PyTorch 1.0, the first `scheduler.step()` began epoch 0, so loops called it before training.
It now begins epoch 1: the first rate is skipped and every decay comes an epoch early.

```diff
 for epoch in range(5):
-    scheduler.step()
     train()
+    scheduler.step()
```

The step moves to the end of its loop only where nothing can tell the difference. Where the loop
can be left early, the scheduler is saved or shared, or the step is in another function, it stays
in place and a helper skips the first call. `step(epoch)`, `ReduceLROnPlateau` and steps that
follow training stay. A scheduler whose epoch is set by hand or by `last_epoch=` is reported.
"""

import ast

from torchmigrate.analysis.flow import consumers
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Made, only, some
from torchmigrate.analysis.release_guards import is_guarded
from torchmigrate.analysis.scopes import running_scope
from torchmigrate.analysis.syntax import (
    Loop,
    argument,
    call_of,
    is_inside,
    is_read,
    own_nodes,
    parent,
    position,
    receiver,
    source_of,
    statement_of,
)
from torchmigrate.analysis.values import constant_of, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Helper, delete, insert_after, replace

from ._schedulers import (
    decays_by_chaining,
    follows_epochs,
    is_optimiser_step,
    opens_loop,
    precedes_training,
)

codemod = Codemod(__name__, __doc__, Effect.SILENT, needs="1.1", only_before="1.1")

STEP_BEFORE_TRAINING = Helper(
    "step_before_training",
    '''
def step_before_training(scheduler):
    """Step a scheduler ahead of the optimiser. A new one is at its first epoch already."""
    if hasattr(scheduler, "last_epoch") and not hasattr(scheduler, "has_started"):
        scheduler.has_started = True
    else:
        scheduler.step()
''',
    (),
)
MESSAGE = "since PyTorch 1.1, a scheduler that is stepped before training runs an epoch early"


@codemod.on_method("step")
def step(call: ast.Call) -> Outcomes:
    if call.args or call.keywords or not _is_early_step(call) or is_guarded(call):
        return
    statement, value = statement_of(call), value_of(receiver(call))
    makers = [kind.call for kind in some(value, Made) if kind.call and follows_epochs(kind)]
    uses = [parent(use) for maker in makers for use in consumers(maker)]
    if all(map(follows_epochs, value - NONE)) and any(map(_sets_epoch, uses)):
        yield Report(call, MESSAGE, "its epoch is also set by hand; check its rate in each epoch")
    elif len(only(value, Made)) == len(makers) == 1 and _can_move(call, makers[0], uses):
        last = vars(parent(statement))["body"][-1]
        yield Fix(call, MESSAGE, delete(statement), insert_after(last, "{call}", call=call))
    else:
        edit = replace(call, "{step}({it})", step=STEP_BEFORE_TRAINING, it=receiver(call))
        yield Fix(call, MESSAGE, edit)


@codemod.on_keyword("last_epoch")
def resumed(named: ast.keyword) -> Outcomes:
    maker = parent(named)
    if constant_of(named.value) != -1 and any(map(decays_by_chaining, value_of(maker))):
        yield Report(
            maker,
            "a resumed scheduler now goes on from the optimiser's rate, and worked its own out",
            "check the first rate after resuming; `load_state_dict` restores a scheduler exactly",
            Effect.ADVICE,
        )


def _is_early_step(call: ast.Call) -> bool:
    choice = parent(statement_of(call))
    if isinstance(choice, ast.If) and "last_epoch" in ast.unparse(choice.test):
        return False
    value = value_of(receiver(call))
    if any(map(follows_epochs, value)):
        in_order = precedes_training(call)
        return opens_loop(statement_of(call)) if in_order is None else in_order
    # The helper is right for anything, so an unseen object that is stepped first gets it too.
    is_unseen = value - NONE == UNKNOWN and not is_optimiser_step(call)
    return is_unseen and bool(precedes_training(call, depth=0))


def _sets_epoch(use: ast.AST) -> bool:
    if not isinstance(use, ast.Attribute):
        return False
    call = call_of(use)
    if use.attr == "step":
        return bool(call and argument(call, 0, "epoch"))
    return use.attr == "last_epoch" and not is_read(use)


def _can_move(call: ast.Call, maker: ast.Call, uses: list[ast.AST]) -> bool:
    statement = parent(call)
    loop, scope = parent(statement), running_scope(call)
    if not isinstance(statement, ast.Expr) or not isinstance(loop, Loop):
        return False
    if statement not in loop.body[:-1] or running_scope(maker) is not scope:
        return False
    if any(isinstance(node, ast.Continue | ast.Break | ast.Return) for node in own_nodes(loop)):
        return False

    def is_unaffected(use: ast.AST) -> bool:
        return is_inside(use, loop) and position(use) >= position(statement)

    optimiser = argument(maker, 0, "optimizer")
    optimisers = [kind.call for kind in only(value_of(optimiser), Made) if kind.call]
    later_reads = [
        use
        for made in optimisers
        for use in consumers(made)
        if running_scope(use) is scope and position(use) > position(loop)
    ]
    others = [use for use in uses if use not in (call.func, parent(maker))]
    return (
        bool(optimisers)
        and all(getattr(use, "attr", None) == "get_lr" for use in others)
        and all(map(is_unaffected, [*others, *later_reads]))
        and not _has_comment(statement)
    )


def _has_comment(statement: ast.stmt) -> bool:
    """A comment on or above the step would be left behind."""
    source = source_of(statement)
    start = source.line_starts[statement.lineno - 2]
    return "#" in source.text[start : source.line_end(source.span(statement)[1])]
