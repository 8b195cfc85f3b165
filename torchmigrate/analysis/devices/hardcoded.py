"""The places where a file uses CUDA whatever the machine, and those that it guards."""

import ast
import re
from collections.abc import Sequence

from torchmigrate.analysis.devices.checks import conditions_of
from torchmigrate.analysis.devices.gpus import gpu_numbers, gpu_of
from torchmigrate.analysis.devices.guards import guards_of, is_behind_switch, rules_out_cuda
from torchmigrate.analysis.devices.models import moves_module
from torchmigrate.analysis.devices.settings import makers_of_setting, truth_on
from torchmigrate.analysis.devices.spellings import (
    cuda_mentions,
    cuda_type,
    is_cuda_call,
    is_cuda_name,
    is_cuda_package,
    is_placement,
)
from torchmigrate.analysis.devices.takers import (
    final_uses,
    is_given_as_device,
    is_unpacked_as_device,
)
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import is_call_of
from torchmigrate.analysis.syntax import (
    Def,
    ancestors,
    call_of,
    enclosing_def,
    is_read,
    last_name,
    parent,
    position,
    returned,
    same_code,
    source_of,
    targets_of,
    text_of,
)
from torchmigrate.sources.project import Project
from torchmigrate.sources.source import Source

_CPU = re.compile(r"'cpu'|\w+\.device\('cpu'\)|'?\w+\.\w*Tensor'?")
_GIVES_CPU = re.compile(r"^(\w+\.device\(.*|'\w+' if .*)?'cpu'")
_PORTABLE = ("torch.xpu", "torch.npu", "torch.accelerator", "torch_xla")
_PRINTING = ("print", "info", "debug", "warning")
_GPU_BLOCKS = ("torch.cuda.device", "torch.cuda.device_of", "torch.cuda.stream")


@memo
def hard_coded(source: Source) -> Sequence[ast.expr]:
    """Unguarded placements in order, but for those that spread work over GPUs on purpose."""
    if not names_cuda_by_habit(source.project):
        return ()
    unguarded = [node for node in cuda_mentions(source) if not guards_of(node)]
    if len(gpu_numbers(source)) > 1 and any(type(gpu_of(node)) is int for node in unguarded):
        return ()
    found = [node for node in unguarded if is_placement(node) and is_unconditional(node)]
    return sorted(filter(_takes_effect, found), key=position)


@memo
def names_cuda_by_habit(project: Project) -> bool:
    """False if the project was written for other accelerators too, so says CUDA on purpose."""
    portable = (source for name in _PORTABLE for source, _ in project.spelling(name))
    first = next(portable, None)
    return all(source is first for source in portable)


def is_unconditional(node: ast.AST) -> bool:
    """Neither guarded, nor in the body of a block that selects a GPU."""
    blocks = [parent(above) for above in ancestors(node) if isinstance(above, ast.stmt)]
    return not is_behind_switch(node) and not any(map(_selects_gpu, blocks))


def _takes_effect(placement: ast.expr) -> bool:
    """A device or a type that is only stored may yet be replaced, or be used behind guards."""
    if is_cuda_call(placement) or is_given_as_device(placement) or call_of(placement):
        return True
    if picks_device(enclosing_def(placement)) or is_cuda_package(placement):
        return False
    if is_unpacked_as_device(placement):
        return True
    uses = final_uses(placement)
    if uses and all(_is_only_compared(use) or _is_only_printed(use, placement) for use in uses):
        return False
    if is_cuda_name(placement):
        uses = list(filter(is_given_as_device, uses))
    elif not uses:
        return not cuda_type(placement) and not _is_overruled(placement)
    return any(
        is_unconditional(use) and not picks_device(enclosing_def(use)) and not _may_be_cpu(use)
        for use in uses
    )


def _is_only_compared(device: ast.AST) -> bool:
    """As in `x.device == torch.device("cuda")`, also by its `type`."""
    above = parent(device)
    return isinstance(parent(above) if last_name(above) == "type" else above, ast.Compare)


def _is_only_printed(use: ast.AST, device: ast.expr) -> bool:
    """Also by its `index`, or inside a text. An object's attribute may have unseen readers."""
    if any(type(target) is not ast.Name for target in targets_of(parent(device))):
        return False
    calls = [above for above in ancestors(use) if isinstance(above, ast.Call)]
    names = [last_name(call.func) for call in calls]
    return bool(calls) and names[-1] in _PRINTING and {*names[:-1]} <= {"str", "repr", "format"}


def _is_overruled(device: ast.expr) -> bool:
    """Whether its variable is assigned again, as in `if not available: device = cpu`."""
    targets = targets_of(parent(device))
    mentions = source_of(device).index.mentions
    return not targets or any(
        other is not target and not is_read(other) and same_code(other, target)
        for target in targets
        for other in mentions(last_name(target) or "")
    )


def _may_be_cpu(use: ast.AST) -> bool:
    """Whether a check of the hardware, or a list of devices to try, can give the CPU instead."""
    return any(
        isinstance(parent(made), ast.List | ast.Tuple) or _follows_check(made)
        for made in makers_of_setting(use)
        if made and _CPU.fullmatch(ast.unparse(made))
    )


def _follows_check(node: ast.AST) -> bool:
    in_handler = any(isinstance(above, ast.ExceptHandler) for above in ancestors(node))
    return in_handler or any(
        rules_out_cuda(test, outcome) and truth_on(test, "cpu") is not (not outcome)
        for test, outcome in conditions_of(node)
    )


def picks_device(function: Def | None) -> bool:
    """Whether a function's job is to give a device that the machine has."""
    results = returned(function) if function else ()
    return function is not None and (
        any(_GIVES_CPU.search(ast.unparse(result)) for result in results)
        and any(word in text_of(function) for word in ("is_available", "device_count"))
    )


@memo
def placements(source: Source) -> Sequence[ast.expr]:
    return sorted(filter(is_placement, cuda_mentions(source)), key=position)


@memo
def guarded_placements(source: Source) -> Sequence[ast.expr]:
    """Those whose guard leaves things on the CPU when it is off."""
    unguarded = [node for node in placements(source) if not guards_of(node)]
    choices = {above for node in unguarded for above in ancestors(node)}
    return [
        node
        for node in placements(source)
        if (guards := guards_of(node))
        and (check := parent(guards[0].test)) not in choices
        and not isinstance(check, ast.Assert)
    ]


def _selects_gpu(node: ast.AST) -> bool:
    items = node.items if isinstance(node, ast.With) else ()
    return any(is_call_of(item.context_expr, *_GPU_BLOCKS) for item in items)


@memo
def hard_codes_a_model(source: Source) -> bool:
    """Then a switch that is off by default was not what decided where the model ran."""
    moves = (node for node in hard_coded(source) if isinstance(node, ast.Call))
    return any(is_cuda_call(move) and moves_module(move) for move in moves)
