"""Keep `zero_grad` zeroing gradients where that matters.

`zero_grad()` filled gradients with zeros; since PyTorch 2.0 it sets them to `None`. Momentum and
weight decay now silently skip a weight that a step does not use, and reading its `.grad` fails.

```diff
-    optimizer.zero_grad()
+    optimizer.zero_grad(set_to_none=False)
```

The call stays when the program never reads `.grad` and either the optimiser is plain SGD or every
step provably trains the same weights. A `zero_grad` that the project defines is not changed,
though the calls inside it are; a call that may be either, or on an optimiser that only unseen
callers pass, goes through a small helper.
"""

import ast
import re
from itertools import filterfalse

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.classes import defines_method
from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.kinds import NONE, UNKNOWN, Instance, Items, Kind, Made, only
from torchmigrate.analysis.library.layers import demands_module, library_classes
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.programs import is_test_file, programs_with
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.release_guards import is_guarded
from torchmigrate.analysis.syntax import (
    call_given,
    call_of,
    enclosing_def,
    is_read,
    keyword,
    last_name,
    parent,
    project_of,
    receiver,
    source_of,
)
from torchmigrate.analysis.values import untraced_parameter, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace
from torchmigrate.sources.project import Project
from torchmigrate.sources.source import Source

from .._shared.old_step import STEP, ZERO_GRADIENTS
from ._keywords import spell_out
from ._same_graph import trains_same_weights

codemod = Codemod(__name__, __doc__, Effect.SILENT, needs="1.7", only_before="2.0")

MESSAGE = "since PyTorch 2.0, `zero_grad()` sets gradients to None, and unused weights are skipped"
SET_MOMENTUM = [
    *(re.compile(rf"{key}['\"]\]\s*=[^=]") for key in ("momentum", "weight_decay")),
    re.compile(r"Cycl(?:ic|e(?<=OneCycle))LR"),
]


@codemod.on_method("zero_grad")
def zero_grad(call: ast.Call) -> Outcomes:
    if not _matters(call):
        return
    if not _may_be_own(call):
        yield from spell_out(call, None, "set_to_none", "False", MESSAGE)
    elif not is_guarded(call):
        edit = replace(call, "{zero}({it})", zero=ZERO_GRADIENTS, it=receiver(call))
        yield Fix(call, MESSAGE, edit)


@codemod.on_attribute("zero_grad")
def handed_on(method: ast.Attribute) -> Outcomes:
    given = call_given(method)
    if call_of(method) or not is_read(method) or (given and keyword(given, "set_to_none")):
        return
    owners = only(value_of(method.value), Made)
    if owners and all(map(_may_be_torch, owners)):
        edit = replace(method, "$functools.partial({it}, set_to_none=False)", it=method)
        yield Fix(method, MESSAGE, edit)


def _matters(call: ast.Call) -> bool:
    if call.args or call.keywords:
        return False
    value = value_of(receiver(call)) - NONE
    if not any(map(_may_be_torch, value)) or (sites(call) and len(value) == 1):
        return False
    is_alike = all(map(_is_plain_sgd, value)) or trains_same_weights(call)
    return not is_alike or any(map(_reads_gradients, programs_with(source_of(call))))


def _may_be_own(call: ast.Call) -> bool:
    """Whether it may run a `zero_grad` that lacks the option."""
    value = value_of(receiver(call)) - NONE
    project = project_of(call)
    if _is_replaced_in(project):
        return True
    is_unseen = value >= UNKNOWN and (
        defines_method(project, "zero_grad")
        or _is_users_optimiser(receiver(call))
        or any(_is_from_other_library(made) for made, _ in producers(receiver(call)))
    )
    objects = (kind for kind in value if isinstance(kind, Made | Instance))
    return bool(sites(call)) or is_unseen or not all(map(_may_be_torch, objects))


def _is_users_optimiser(owner: ast.expr) -> bool:
    """One that only unseen callers pass may be their own wrapper, as for a schedule."""
    parameter = untraced_parameter(owner)
    return parameter is not None and not any(map(demands_module, _other_reads(parameter)))


def _other_reads(parameter: ast.arg) -> list[ast.AST]:
    return [read for read in readers(parameter) if last_name(parent(read)) != "zero_grad"]


@memo
def _is_replaced_in(project: Project) -> bool:
    """As by `optimizer.zero_grad = ...`. A test's mock takes any argument."""
    sources = filterfalse(is_test_file, project.matching("zero_grad", rb"\.zero_grad\s*=[^=]"))
    return not all(
        is_read(it) for each in sources for it in each.index.attributes.get("zero_grad", ())
    )


def _is_from_other_library(made: ast.AST | None) -> bool:
    """Apex's `amp.initialize`, for one, replaces the method."""
    name = qualified_name(made.func) if isinstance(made, ast.Call) else None
    return name is not None and not name.startswith(("torch.", "builtins.", "copy."))


def _may_be_torch(kind: Kind) -> bool:
    if isinstance(kind, Made | Instance):
        names = library_classes(kind)
        return any(name.startswith(("torch", "builtins.super")) for name in names)
    return kind in UNKNOWN or isinstance(kind, Items)  # A `ModuleList` counts as a list.


def _is_plain_sgd(kind: Kind) -> bool:
    """With no momentum and no decay, a zero gradient and none both leave a weight alone."""
    if not isinstance(kind, Made) or kind.name != "torch.optim.SGD" or not kind.call:
        return False
    call = kind.call
    has_groups = not call.args or any(
        isinstance(node, ast.Dict | ast.Starred) for node in ast.walk(call)
    )
    is_bare = len(call.args) <= 2 and all(named.arg == "lr" for named in call.keywords)
    if not is_bare or has_groups or not isinstance(call.args[0], ast.Call | ast.List):
        return False
    return not any(map(_sets_momentum, programs_with(source_of(call))))


@memo
def _sets_momentum(source: Source) -> bool:
    return any(pattern.search(source.text) for pattern in SET_MOMENTUM)


@memo
def _reads_gradients(source: Source) -> bool:
    reads = (node for name in ("grad", "_grad") for node in source.index.attributes.get(name, ()))
    own = (read for read in reads if getattr(enclosing_def(read), "name", "") != STEP.name)
    return not all(map(qualified_name, own))
