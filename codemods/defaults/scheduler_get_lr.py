"""Read a scheduler's rate with `get_last_lr`.

Before PyTorch 1.4, except in 1.1, `get_lr()` gave the rate in force. It now applies the epoch's
decay to the optimiser's rate, which has had it already, so it decays twice at each boundary.

```diff
-    print(epoch, scheduler.get_lr()[0])
+    print(epoch, scheduler.get_last_lr()[0])
```

`LambdaLR` and schedulers that define `get_lr` themselves stay. A scheduler that builds its own
rate on its base class's `get_lr`, or on that of one that it wraps, gets the old formula. So does
a read that precedes the first step in code for 1.0, where a scheduler began at epoch -1.
"""

import ast

from torchmigrate.analysis.calls import callers
from torchmigrate.analysis.classes import defines_method, own_members, project_lineage
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Instance, Value, some
from torchmigrate.analysis.library.layers import library_classes
from torchmigrate.analysis.release_guards import is_guarded
from torchmigrate.analysis.scopes import running_scope
from torchmigrate.analysis.syntax import (
    argument,
    enclosing_def,
    is_super,
    last_name,
    method_calls,
    parent,
    position,
    project_of,
    receiver,
    same_code,
    source_of,
    statement_of,
    statements_before,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.era import may_have_run_on
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Helper, rename_method, replace

from ._schedulers import (
    CHAINED,
    decays_by_chaining,
    follows_epochs,
    is_optimiser_step,
    scheduler_around,
)

codemod = Codemod(
    __name__,
    __doc__,
    Effect.SILENT,
    needs="1.4",
    only_before="1.4",
    applies=lambda project: project.may_predate("1.1") or not project.written_before("1.2"),
)

MESSAGE = "`get_lr()` now applies the epoch's decay a second time"
_RATES = '''
def rates_by_formula(scheduler):
    """`get_lr()` as it was, worked out from `base_lrs` and the epoch."""
{rewind}    is_torch = type(scheduler).get_lr.__module__ == "torch.optim.lr_scheduler"
    has_formula = is_torch and hasattr(scheduler, "_get_closed_form_lr")
    return scheduler._get_closed_form_lr() if has_formula else scheduler.get_lr()
'''
_REWIND = """\
    if getattr(scheduler, "_step_count", None) == 1 and not hasattr(scheduler, "has_started"):
        scheduler = copy.copy(scheduler)
        scheduler.last_epoch -= 1  # A new scheduler stood before its first epoch.
"""
RATES = Helper("rates_by_formula", _RATES.format(rewind=""), ())
RATES_BEFORE_1_1 = Helper("rates_by_formula", _RATES.format(rewind=_REWIND), ("copy",))


@codemod.on_method("get_lr")
def get_lr(call: ast.Call) -> Outcomes:
    if call.args or call.keywords or is_guarded(call):
        return
    value = value_of(receiver(call)) - NONE
    if own := scheduler_around(call, "get_lr", "step"):
        if is_super(receiver(call)):
            yield from _inherited(call, own)
        elif any(map(decays_by_chaining, value)) or not value or value >= UNKNOWN:
            helper = RATES_BEFORE_1_1 if project_of(call).written_before("1.1") else RATES
            edit = replace(call, "{rates}({it})", rates=helper, it=receiver(call))
            yield Fix(call, MESSAGE, edit)
        return
    is_scheduler = any(map(decays_by_chaining, value)) and all(
        map(follows_epochs, some(value, Instance))
    )
    if not is_scheduler and not (value == UNKNOWN and _can_only_be_torch(call)):
        return
    if _follows_new_epoch(call):
        yield Report(call, MESSAGE, "for another epoch's rate, use `_get_closed_form_lr()`")
    elif is_scheduler and _precedes_first_step(call):
        edit = replace(call, "{rates}({it})", rates=RATES_BEFORE_1_1, it=receiver(call))
        yield Fix(call, MESSAGE, edit)
    else:
        yield Fix(call, MESSAGE, rename_method(call, "get_last_lr"))


def _precedes_first_step(call: ast.Call) -> bool:
    project = project_of(call)
    if not project.written_before("1.1") or may_have_run_on(project, "1.1"):
        return False
    function, schedulers = enclosing_def(call), value_of(receiver(call)) - NONE
    places = [call, *(site.call for site in (callers(function).sites if function else ()))]
    return any(_precedes_steps(place, schedulers) for place in places)


def _precedes_steps(place: ast.Call, schedulers: Value) -> bool:
    calls = method_calls(source_of(place), "step")
    near = (step for step in calls if running_scope(step) is running_scope(place))
    steps = [step for step in near if schedulers & value_of(receiver(step))]
    is_counted = not any(step.args or step.keywords for step in steps)
    return bool(steps) and is_counted and position(place) < min(map(position, steps))


def _own_steps(call: ast.Call) -> list[ast.Call]:
    steps = method_calls(source_of(call), "step")
    return [step for step in steps if same_code(receiver(step), receiver(call))]


def _follows_new_epoch(call: ast.Call) -> bool:
    """Whether the statement before sets the epoch by hand, with no step to apply it."""
    before = statements_before(statement_of(call))[-1:]
    targets = (target for each in before for target in getattr(each, "targets", ()))
    return "last_epoch" in map(last_name, targets)


def _inherited(call: ast.Call, own: Instance) -> Outcomes:
    ancestors = project_lineage(own.node)[1:]
    if CHAINED & set(library_classes(own)) and not any(own_members(a, "get_lr") for a in ancestors):
        yield Fix(call, MESSAGE, rename_method(call, "_get_closed_form_lr"))


@codemod.on_method("step")
def stepped_to_epoch(call: ast.Call) -> Outcomes:
    owners = some(value_of(receiver(call)), Instance) if argument(call, 0, "epoch") else ()
    if any(CHAINED & set(library_classes(own)) and not decays_by_chaining(own) for own in owners):
        message = "given an epoch, this scheduler now passes over its own `get_lr`"
        yield Report(call, message, "set its `last_epoch` one short, and step with no argument")


def _can_only_be_torch(call: ast.Call) -> bool:
    """Whether it is stepped or gives a list, and no class of the project has such a method."""
    if defines_method(project_of(call), "get_lr"):
        return False
    own_steps = _own_steps(call)
    if any(map(is_optimiser_step, own_steps)):
        return False
    return bool(own_steps) or isinstance(parent(call), ast.Subscript)
