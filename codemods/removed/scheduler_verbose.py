"""Drop `verbose` from learning-rate schedulers.

PyTorch 2.7 removed the option. Given by keyword it is an error; given by position to
`ReduceLROnPlateau`, it now lands silently on `threshold`.

```diff
-plateau = ReduceLROnPlateau(optimizer, 'min', 0.2, 0, False, 0.05)
+plateau = ReduceLROnPlateau(optimizer, 'min', 0.2, 0, threshold=0.05)
```

The scheduler's message goes with it; `get_last_lr()` gives the rate. A subclass that reads
`self.verbose` now sets it itself. A `**` dictionary that holds the option is passed without it.
"""

import ast

from torchmigrate.analysis.classes import class_of, family, self_attributes, self_parameter
from torchmigrate.analysis.constructors import constructions_through, unpacked_options
from torchmigrate.analysis.instances import calls_through
from torchmigrate.analysis.kinds import Scalar, some
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.release_guards import is_for_other_releases
from torchmigrate.analysis.syntax import (
    argument,
    enclosing_def,
    is_read,
    last_name,
    literal,
    method_name,
    parent,
    project_of,
    statement_of,
    unpacked_dicts,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Edit, change_call, insert_before, replace

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="2.7")

POSITIONS = {
    "_LRScheduler": 2, "LRScheduler": 2, "LambdaLR": 3, "MultiplicativeLR": 3, "ExponentialLR": 3,
    "StepLR": 4, "MultiStepLR": 4, "ConstantLR": 4, "CosineAnnealingLR": 4, "PolynomialLR": 4,
    "SequentialLR": 4, "ReduceLROnPlateau": 4, "LinearLR": 5, "CosineAnnealingWarmRestarts": 5,
    "CyclicLR": 14, "OneCycleLR": 15,
}  # fmt: skip
AFTER_VERBOSE = ("threshold", "threshold_mode", "cooldown", "min_lr", "eps")
MESSAGE = "schedulers no longer take `verbose`"


@codemod.on_reference(*(f"torch.optim.lr_scheduler.{name}" for name in POSITIONS))
def scheduler(reference: ast.expr) -> Outcomes:
    name = str(qualified_name(reference)).rpartition(".")[2]
    for call, skipped in constructions_through(reference):
        yield from _construction(call, name, skipped)


@codemod.on_reference("torch.optim.lr_scheduler")
def looked_up(module: ast.expr) -> Outcomes:
    """`getattr(lr_scheduler, name)` and `lr_scheduler.__dict__[name]`."""
    lookup = parent(parent(module)) if last_name(parent(module)) == "__dict__" else parent(module)
    is_getattr = isinstance(lookup, ast.Call) and last_name(lookup.func) == "getattr"
    for call in calls_through(lookup) if is_getattr or isinstance(lookup, ast.Subscript) else ():
        yield from _construction(call, "", 0)


def _construction(call: ast.Call, name: str, skipped: int) -> Outcomes:
    index = POSITIONS.get(name, len(call.args)) + skipped
    verbose = argument(call, index, "verbose")
    if verbose is None:
        yield from _unseen(call)
    elif not is_for_other_releases(call):
        yield from _drop(call, verbose, index, is_plateau=name == "ReduceLROnPlateau")


def _drop(call: ast.Call, verbose: ast.expr, index: int, is_plateau: bool) -> Outcomes:
    later = call.args[index + 1 :] if verbose in call.args else []
    is_silent = is_plateau and verbose in call.args
    if is_silent and not _is_flag(verbose, later):
        return
    if any(isinstance(each, ast.Starred) for each in later):
        yield Report(verbose, MESSAGE, "remove it, and name the arguments that follow it")
        return
    named = dict(zip(AFTER_VERBOSE, later, strict=False))
    edit = change_call(call, drop=[verbose, *later], keywords=named)
    effect = Effect.SILENT if is_silent else None
    yield Fix(verbose, MESSAGE, edit, *_kept_on_self(call, verbose), effect=effect)


def _is_flag(fifth: ast.expr, later: list[ast.expr]) -> bool:
    """In new code, the fifth argument is the threshold and the sixth is a string."""
    types = {scalar.type for scalar in some(value_of(fifth), Scalar)}
    if "float" in types or (later and isinstance(literal(later[0]), str)):
        return False
    return "bool" in types or bool(project_of(fifth).written_before("2.7"))


def _kept_on_self(call: ast.Call, verbose: ast.expr | str) -> list[Edit]:
    method = enclosing_def(call) if method_name(call) == "__init__" else None
    cls, instance = (class_of(method), self_parameter(method)) if method else (None, None)
    if not cls or not instance:
        return []
    uses = [use for kin in family(cls) for use in self_attributes(kin).get("verbose", ())]
    if not uses or not all(map(is_read, uses)):
        return []
    return [insert_before(statement_of(call), f"{instance.arg}.verbose = {{it}}", it=verbose)]


def _unseen(call: ast.Call) -> Outcomes:
    unpacked = unpacked_dicts(call)
    if not unpacked and (edits := _kept_on_self(call, "False")):
        yield Fix(call, "schedulers no longer set `self.verbose`", *edits)
    for options in dict(unpacked_options(call, "verbose")):
        rest = '{key: value for key, value in {options}.items() if key != "verbose"}'
        yield Fix(call, MESSAGE, replace(options, rest, options=options))
