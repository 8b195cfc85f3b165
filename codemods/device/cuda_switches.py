"""Turn off CUDA switches where the machine has no CUDA.

A switch such as `USE_CUDA = True`, or `--cuda` with a default of `True`, guards every `.cuda()`
but never asks the machine, so the program fails under its default options without a GPU.

```diff
-USE_CUDA = True
+USE_CUDA = torch.cuda.is_available()
```

The switch may also be a parameter that defaults to `True`, an entry in a dict of settings, a list
of GPU numbers, or an option that only some scripts turn on, as with `set_defaults`. The
check goes where the switch is set, or else into the test; behind a module's parameter, tensors go
to the device of what they meet instead. A switch that is off by default, already checks the
hardware, or comes from a file that cannot be followed stays. A program that never asks the machine
and only guards `.cuda()` calls is left to `cuda-calls`, which also serves MPS.
"""

import ast

from torchmigrate.analysis.conditions import Condition
from torchmigrate.analysis.devices.building import method_around
from torchmigrate.analysis.devices.gpus import gpu_numbers
from torchmigrate.analysis.devices.guards import guards_of, is_protected
from torchmigrate.analysis.devices.hardcoded import names_cuda_by_habit, picks_device
from torchmigrate.analysis.devices.meeting import device_met_by
from torchmigrate.analysis.devices.models import moves_module
from torchmigrate.analysis.devices.settings import (
    defaults_to_on,
    is_on_in_some_script,
    sources_of_setting,
    truth_on,
)
from torchmigrate.analysis.devices.spellings import cuda_mentions, is_cuda_call, is_placement
from torchmigrate.analysis.flow import consumers
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import calls_in
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    enclosing,
    enclosing_def,
    is_method_call,
    last_name,
    literal,
    method_calls,
    method_name,
    parent,
    project_of,
    receiver,
    source_of,
)
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Edit, change_call, rename_method, replace

from ._copies import must_copy
from ._fallback import AVAILABLE, early_check
from ._mending import each_mended

codemod = Codemod(__name__, __doc__, Effect.CRASH, applies=names_cuda_by_habit)

ALWAYS_ON = "this switch turns CUDA on whether or not the machine has it"
_MAX_STEPS = 8
_RUNTIME = ("torch.cuda.set_device", "torch.cuda.synchronize")


@codemod.on_node(ast.Module)
def switches(module: ast.Module) -> Outcomes:
    source = source_of(module)
    if not source.has_text("cuda") or len(gpu_numbers(source)) > 1:
        return ()
    runtime = [call for name in _RUNTIME for call in calls_in(source, name)]
    return each_mended([*cuda_mentions(source), *runtime], _switch)


@codemod.on_node(ast.Module)
def gpu_lists(module: ast.Module) -> Outcomes:
    """GPU numbers from an option, less the -1 that asks for none: no number means the CPU."""
    source = source_of(module)
    if not source.has_text(">=") or not any(map(source.has_text, ("gpu", "cuda"))):
        return
    for adding in method_calls(source, "append"):
        check = enclosing(adding, ast.If)
        if not adding.args or not check or type(check.test) is not ast.Compare:
            continue
        is_filter = ast.unparse(check.test) == f"{ast.unparse(adding.args[0])} >= 0"
        if is_filter and _first_selects_gpu(receiver(adding)):
            cuda = early_check(adding)
            edit = replace(check.test, "{test} and {cuda}", test=check.test, cuda=cuda)
            yield Fix(check.test, ALWAYS_ON, edit)


def _first_selects_gpu(numbers: ast.expr) -> bool:
    """As in `set_device(gpu_ids[0])` or `net.cuda(gpu_ids[0])`, behind a guard."""
    name = last_name(numbers) or ""
    sources = project_of(numbers).mentioning(name)
    reads = (read for source in sources for read in source.index.mentions(name))
    entries = (above for above in map(parent, reads) if isinstance(above, ast.Subscript))
    return any(
        last_name(call.func) in ("set_device", "cuda") and guards_of(call)
        for call in filter(None, map(call_given, entries))
    )


def _switch(node: ast.expr) -> Outcomes:
    guard = _always_passed(node)
    if guard and (node not in cuda_mentions(source_of(node)) or is_placement(node)):
        if following := _following_inputs(guard):
            yield Fix(node, ALWAYS_ON, *following.get(node, ()))
            return
        is_set_here = guard.outcome and not defaults_to_on(guard.test)
        edits = _at_the_source(guard.test, _MAX_STEPS) if is_set_here else []
        for edit in edits or [_in_the_test(guard)]:
            yield Fix(edit.node, ALWAYS_ON, edit)


@memo
def _moves_behind(test: ast.expr) -> list[ast.expr]:
    mentions = cuda_mentions(source_of(test))
    return [node for node in mentions if any(each.test is test for each in guards_of(node))]


def _following_inputs(guard: Condition) -> dict[ast.expr, list[Edit]]:
    """Behind a module's parameter, tensors can join what they meet, which also serves MPS."""
    if not guard.outcome or not method_around(guard.test) or not defaults_to_on(guard.test):
        return {}
    found: dict[ast.expr, list[Edit]] = {}
    for move in _moves_behind(guard.test):
        if not is_cuda_call(move) or move.args or move.keywords:
            return {}
        if moves_module(move) or must_copy(move) or not (device := device_met_by(move)):
            return {}
        found[move] = [rename_method(move, "to"), change_call(move, append=[device.text])]
    return found


def _always_passed(node: ast.AST) -> Condition | None:
    """The outermost guard, if the default options pass all of them on a machine without CUDA."""
    guards = guards_of(node)
    if not guards or not all(map(_is_passed_by_default, guards)):
        return None
    return None if is_protected(node) or picks_device(enclosing_def(node)) else guards[-1]


def _is_passed_by_default(guard: Condition) -> bool:
    """Whatever the project's own calls pass, its users may take a parameter's default."""
    if guard.outcome and defaults_to_on(guard.test):
        return True
    truth = truth_on(guard.test, "cpu")
    if truth is None and guard.outcome:
        return is_on_in_some_script(guard.test)
    return truth is guard.outcome


def _at_the_source(flag: ast.AST | None, steps: int) -> list[Edit]:
    """The edits where a flag is set; none unless every such place can take the check."""
    if flag is None or not steps or isinstance(parent(flag), ast.arguments):
        return []
    if is_method_call(flag, "add_argument"):
        default = argument(flag, None, "default")
        is_on = default is not None and literal(default) is True
        return [replace(default, early_check(flag))] if default and is_on else []
    is_option = isinstance(flag, ast.Subscript) and all(map(method_name, sources_of_setting(flag)))
    if is_option or isinstance(flag, ast.Name | ast.Attribute):
        found = [_at_the_source(source, steps - 1) for source in sources_of_setting(flag)]
        return [edit for edits in found for edit in edits] if all(found) else []
    if steps == _MAX_STEPS or not isinstance(flag, ast.Constant | ast.UnaryOp | ast.Compare):
        return []
    if isinstance(flag, ast.Constant):
        is_free = flag.value is True and ast.Assert not in map(type, map(parent, consumers(flag)))
        return [replace(flag, early_check(flag))] if is_free else []
    return [replace(flag, "{flag} and {check}", flag=flag, check=early_check(flag))]


def _in_the_test(guard: Condition) -> Edit:
    template = "{test} and {check}" if guard.outcome else "{test} or not {check}"
    return replace(guard.test, template, test=guard.test, check=AVAILABLE)
