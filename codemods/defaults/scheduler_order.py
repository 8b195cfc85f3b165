"""Keep learning-rate schedules from running an epoch early.

Up to PyTorch 1.0, the first `scheduler.step()` began epoch 0, so loops called it before training.
It now begins epoch 1: the first rate is skipped and every decay comes an epoch early.

```diff
 for epoch in range(5):
-    scheduler.step()
     train()
+    scheduler.step()  # Since PyTorch 1.1, this follows training.
```

The step moves to the end of its loop only where nothing can tell the difference. Where the loop
can be left early, the scheduler is saved or shared, or the step is in another function, it stays
in place and a helper holds the first call back. Where other code also changes the rate, the helper
works it out from the epoch, as the scheduler did. `ReduceLROnPlateau` stays, and so does a
scheduler that is always given its epoch.

A step that follows training made every decay an epoch late, and the helper keeps that too. Where
the code may have been updated for 1.1, by its dates or a bound such as `torch>=1.0`, it is advice.
"""

import ast

from torchmigrate.analysis.calls import functions_called_in
from torchmigrate.analysis.flow import consumers
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Made, only, some
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.release_guards import is_guarded
from torchmigrate.analysis.scopes import running_scope
from torchmigrate.analysis.syntax import (
    Loop,
    argument,
    call_of,
    is_inside,
    is_read,
    is_super,
    own_nodes,
    parent,
    position,
    project_of,
    receiver,
    source_of,
    statement_of,
    statements_after,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.era import may_have_run_on
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Edit, Helper, delete, insert_after, replace

from ._old_steps import STEP, STEP_BY_FORMULA
from ._scheduler_rates import needs_formula
from ._schedulers import (
    follows_epochs,
    is_made_for_optimiser,
    is_optimiser_step,
    loses_sight_of_scheduler,
    opens_loop,
    precedes_training,
    scheduler_around,
)

codemod = Codemod(__name__, __doc__, Effect.SILENT, needs="1.1", only_before="1.1")

MESSAGE = "since PyTorch 1.1, a scheduler's first step begins its second epoch"
MOVED = "# Since PyTorch 1.1, this follows training."


@codemod.on_method("step")
def step(call: ast.Call) -> Outcomes:
    if _hands_epoch_on(call):
        yield Fix(call, MESSAGE, _through(STEP_BY_FORMULA, call))
    if call.args or call.keywords or not _may_step_scheduler(call):
        return
    if is_guarded(call) or _was_moved(call):
        return
    statement, value = statement_of(call), value_of(receiver(call))
    makers = [kind.call for kind in some(value, Made) if kind.call and follows_epochs(kind)]
    uses = [parent(use) for maker in makers for use in consumers(maker)]
    is_early = _is_early(call)
    if not is_early and may_have_run_on(project_of(call), "1.1"):
        remedy = "if the code is older than that, its decays came a step later; skip the first step"
        yield Report(call, MESSAGE, remedy, Effect.ADVICE)
    elif all(map(follows_epochs, value - NONE)) and (settings := [*filter(_sets_epoch, uses)]):
        edits = [_through(STEP_BY_FORMULA, call), *map(_marked_as_started, settings)]
        yield Fix(call, MESSAGE, *edits)
    elif needs_formula(call):
        yield Fix(call, MESSAGE, _through(STEP_BY_FORMULA, call))
    elif is_early and len(value) == len(makers) == 1 and _can_move(call, makers[0], uses):
        last = vars(parent(statement))["body"][-1]
        moved = insert_after(last, f"{{call}}  {MOVED}", call=call)
        yield Fix(call, MESSAGE, delete(statement), moved)
    else:
        yield Fix(call, MESSAGE, _through(STEP, call))


@codemod.on_attribute("step")
def handed_on(method: ast.Attribute) -> Outcomes:
    is_handed_on = is_read(method) and not call_of(method)
    if is_handed_on and any(map(follows_epochs, some(value_of(method.value), Made))):
        yield Report(method, MESSAGE, "skip its first call, unless that is given an epoch")


def _through(helper: Helper, call: ast.Call) -> Edit:
    given = [receiver(call), *call.args, *call.keywords]
    return replace(call, "{step}({given})", step=helper, given=given)


def _marked_as_started(setting: ast.AST) -> Edit:
    """Once its epoch has been set, a scheduler's next step is an ordinary one."""
    if call := call_of(setting):
        return _through(STEP_BY_FORMULA, call)
    scheduler = ast.unparse(vars(setting)["value"])
    return insert_after(statement_of(setting), "{it}.has_started = True", it=scheduler)


def _hands_epoch_on(call: ast.Call) -> bool:
    """Whether a scheduler steps the one that it wraps, with an epoch that may be None."""
    if len(call.args) != 1 or call.keywords or not scheduler_around(call, "step"):
        return False
    inner = receiver(call)
    return isinstance(inner, ast.Attribute) and value_of(call.args[0]) >= NONE


def _may_step_scheduler(call: ast.Call) -> bool:
    choice = parent(statement_of(call))
    if isinstance(choice, ast.If) and "last_epoch" in ast.unparse(choice.test):
        return False
    value = value_of(receiver(call))
    if any(map(follows_epochs, value)):
        return not is_super(receiver(call)) and not scheduler_around(call, "__init__")
    # The helper is right for anything, so an unseen object that is stepped first gets it too.
    is_unseen = value - NONE == UNKNOWN and not is_optimiser_step(call)
    return is_unseen and (
        is_made_for_optimiser(receiver(call))
        or bool(precedes_training(call, 0))
        or loses_sight_of_scheduler(project_of(call))
    )


def _is_early(call: ast.Call) -> bool:
    in_order = precedes_training(call)
    if in_order is None:
        return opens_loop(statement_of(call)) or bool(scheduler_around(call, "step"))
    return in_order


def _was_moved(call: ast.Call) -> bool:
    """The history tells where the comment is missing."""
    source, statement = source_of(call), statement_of(call)
    end, loop = source.span(call)[1], parent(statement)
    if MOVED in source.text[end : source.line_end(end)]:
        return True
    ends_loop = isinstance(loop, Loop) and statement is loop.body[-1]
    return ends_loop and not _is_early(call) and source.project.workspace.was_applied(codemod.name)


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
    others = [use for use in uses if use not in (call.func, parent(maker))]
    if any(getattr(use, "attr", None) != "get_lr" for use in others) or _has_comment(statement):
        return False
    optimiser = argument(maker, 0, "optimizer")
    optimisers = [kind.call for kind in only(value_of(optimiser), Made) if kind.call]
    return bool(optimisers) and all(
        is_inside(use, loop) and position(use) >= position(statement)
        for use in (*others, *_reads_after(loop, optimisers))
    )


def _reads_after(loop: Loop, optimisers: list[ast.Call]) -> list[ast.AST]:
    run_later = {function for later in statements_after(loop) for function in _run_by(later)}
    return [
        use
        for made in optimisers
        for use in consumers(made)
        if running_scope(use) in run_later
        or (running_scope(use) is running_scope(loop) and position(use) > position(loop))
    ]


_run_by = memo(functions_called_in)


def _has_comment(statement: ast.stmt) -> bool:
    """A comment on or above the step would be left behind."""
    source = source_of(statement)
    start = source.line_starts[statement.lineno - 2]
    return "#" in source.text[start : source.line_end(source.span(statement)[1])]
