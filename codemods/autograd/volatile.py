"""Replace volatile Variables with `torch.no_grad()`.

Nothing that was computed from a volatile Variable had a graph. Since PyTorch 0.4 the flag is
ignored: evaluation keeps every activation, `.numpy()` fails on its results, and a target whose
flag was cleared again now receives gradients.

```diff
+@torch.no_grad()
 def evaluate(states):
-    values = net(Variable(states, volatile=True))
+    values = net(Variable(states))
```

A function that only infers is decorated. In one that also trains, only the statements that run
layers on volatile values are wrapped, in `set_grad_enabled` if the flag was a variable. Volatile
results are followed into callers. Where they go out of sight, or meet values that are trained, the
flag is reported. Code for 0.4 or later never had the behaviour, and stays.
"""

import ast
from collections.abc import Iterator, Sequence

from torchmigrate.analysis.kinds import UNKNOWN, Tensor, some
from torchmigrate.analysis.syntax import (
    is_read,
    is_repeatable,
    keyword,
    parent,
    statement_of,
)
from torchmigrate.analysis.tensors.gradients import makes_variable
from torchmigrate.analysis.tensors.leaves import weight_verdicts
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Edit, change_call, delete, replace, replace_statement
from torchmigrate.sources.project import Project

from ._volatile_flow import Flag, Flows, Start
from ._volatility import is_setting, reads_after

codemod = Codemod(
    __name__,
    __doc__,
    Effect.SILENT,
    only_before="0.4",
    applies=lambda project: project.target_mentions("volatile"),
)

MESSAGE = "since PyTorch 0.4, `volatile` no longer stops the graph from being recorded"
REMEDY = "run the code that uses this tensor under `torch.no_grad()`"


@codemod.on_project
def flags(project: Project) -> Outcomes:
    marks = dict(_marks(project))
    unpacked = list(_unpacked(project))
    flows = Flows([*(start for starts, _ in marks.values() for start in starts), *unpacked])
    for mark in dict.fromkeys(start.mark for start in unpacked):
        if edits := flows.edits_for(mark):
            yield Fix(mark, MESSAGE, *edits)
    for mark, (_, removal) in marks.items():
        edits = flows.edits_for(mark)
        if edits or mark not in flows.lost:
            yield Fix(mark, MESSAGE, removal, *edits)
        if mark in flows.lost:
            yield Report(
                mark, f"{MESSAGE}, and not every use can be followed", REMEDY, Effect.ADVICE
            )
    for attribute in filter(_is_on_tensor, project.attributes_named("volatile")):
        if is_read(attribute) and not isinstance(parent(attribute), ast.keyword):
            yield Fix(attribute, MESSAGE, replace(attribute, "not $torch.is_grad_enabled()"))
        elif is_setting(attribute, False):
            yield from _cleared(attribute, flows)


def _marks(project: Project) -> Iterator[tuple[ast.AST, tuple[list[Start], Edit]]]:
    """Each place that sets the flag, with the expressions that it marks and its own removal."""
    for source in project.mentioning("volatile"):
        for given in source.index.keywords.get("volatile", ()):
            if isinstance(call := parent(given), ast.Call) and makes_variable(call):
                yield given, (_starts(given, given.value, [call]), change_call(call, drop=[given]))
        for stored in source.index.attributes.get("volatile", ()):
            statement, variable = parent(stored), stored.value
            is_set = isinstance(statement, ast.Assign) and statement.targets == [stored]
            if is_set and not is_setting(stored, False) and _is_on_tensor(stored):
                marked = reads_after(variable) if isinstance(variable, ast.Name) else []
                starts = _starts(stored, vars(statement)["value"], marked)
                yield stored, (starts, delete(statement_of(stored)))


def _unpacked(project: Project) -> Iterator[Start]:
    """`Variable(x, **options)`. The flag stays in the dictionary, which may have other readers."""
    for source in project.mentioning("volatile"):
        for call in source.index.of_type(ast.Call):
            options = [each for each in call.keywords if each.arg is None]
            if options and not keyword(call, "volatile") and makes_variable(call):
                yield Start(options[0], call, Flag.among_keywords(call))


def _starts(mark: ast.AST, flag: ast.expr, marked: Sequence[ast.AST]) -> list[Start]:
    """A flag that is copied from another Variable is covered where that one is made."""
    is_copied = isinstance(flag, ast.Attribute) and flag.attr == "volatile" and _is_on_tensor(flag)
    return [] if is_copied else [Start(mark, node, Flag.of(flag)) for node in marked]


def _is_on_tensor(attribute: ast.Attribute) -> bool:
    owner = value_of(attribute.value)
    if some(owner, Tensor):
        return True
    return owner == UNKNOWN and not is_read(attribute) and _is_constant_flag(attribute)


def _is_constant_flag(attribute: ast.Attribute) -> bool:
    return is_setting(attribute, True) or is_setting(attribute, False)


def _cleared(attribute: ast.Attribute, flows: Flows) -> Outcomes:
    """If it was volatile, the tensor became a constant that training could use."""
    statement, tensor = statement_of(attribute), attribute.value
    if (
        not flows.may_reach(tensor)
        or flows.is_without_graph(tensor)
        or any(weight_verdicts(tensor))
    ):
        yield Fix(attribute, MESSAGE, delete(statement))
    elif is_repeatable(tensor):
        yield Fix(attribute, MESSAGE, replace_statement(statement, "{t} = {t}.detach()", t=tensor))
    else:
        yield Report(attribute, MESSAGE, "use the tensor's `.detach()` from here on")
