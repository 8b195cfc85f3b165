"""The places where a file uses CUDA whatever the machine, and what its program says of devices."""

import ast
import re
from collections.abc import Sequence

from torchmigrate.analysis.devices.guards import guards_of, is_guarded
from torchmigrate.analysis.devices.spellings import (
    cuda_mentions,
    cuda_type,
    device_argument,
    index_in,
    is_cuda_call,
    is_placement,
)
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.modules import Module, absolute_module, imported_from
from torchmigrate.analysis.names import qualified_name, references_in
from torchmigrate.analysis.syntax import ancestors, argument, call_of, is_inside, parent, position
from torchmigrate.sources.project import Project
from torchmigrate.sources.source import Source

_FLOAT64 = re.compile(r"\.double\(\)|\b(?!np\.|numpy\.)\w+\.(?:float64|double)\b|DoubleTensor")


@memo
def hard_coded(source: Source) -> Sequence[ast.expr]:
    """Unguarded placements in order, but for those that spread work over GPUs on purpose."""
    if len(gpu_numbers(source)) > 1:
        return ()
    found = [node for node in _placements(source) if not is_guarded(node)]
    return [node for node in found if not any(map(_selects_gpu, ancestors(node)))]


@memo
def _placements(source: Source) -> Sequence[ast.expr]:
    return sorted(filter(is_placement, cuda_mentions(source)), key=position)


@memo
def guarded_placements(source: Source) -> Sequence[ast.expr]:
    """Those whose guard leaves things on the CPU when it is off."""
    unguarded = [node for node in _placements(source) if not guards_of(node)]
    choices = {above for node in unguarded for above in ancestors(node)}
    return [
        node
        for node in _placements(source)
        if (guards := guards_of(node)) and parent(guards[0].test) not in choices
    ]


def _selects_gpu(node: ast.AST) -> bool:
    return isinstance(node, ast.With) and any(
        isinstance(item.context_expr, ast.Call)
        and qualified_name(item.context_expr.func) in _GPU_BLOCKS
        for item in node.items
    )


_GPU_BLOCKS = ("torch.cuda.device", "torch.cuda.device_of", "torch.cuda.stream")


def gpu_of(placement: ast.expr) -> int | ast.expr | None:
    """Which GPU a placement asks for: a number, an expression, or None for the current one."""
    if isinstance(placement, ast.Call) and is_cuda_call(placement):
        return index_in(device_argument(placement) or argument(placement, None, "device_id"))
    return None if cuda_type(placement) else index_in(placement)


@memo
def gpu_numbers(source: Source) -> frozenset[int]:
    return frozenset(gpu for gpu in map(gpu_of, _placements(source)) if isinstance(gpu, int))


def calls_of(source: Source, dotted: str) -> list[ast.Call]:
    return [call for call in map(call_of, references_in(source, dotted)) if call]


@memo
def imported_sources(source: Source) -> Sequence[Source]:
    """The project's files that this one imports directly."""
    found: list[Module | str | None] = []
    for alias in source.index.of_type(ast.alias):
        statement = parent(alias)
        if isinstance(statement, ast.ImportFrom):
            owner = imported_from(statement)
            found += [owner, owner.child(alias.name) if isinstance(owner, Module) else None]
        else:
            found.append(absolute_module(source, alias.name))
    modules = [module for module in dict.fromkeys(found) if isinstance(module, Module)]
    return [imported for module in modules if (imported := module.source)]


def _with_imports(sources: Sequence[Source]) -> list[Source]:
    found, seen = list(sources), set(sources)
    for source in found:
        new = [imported for imported in imported_sources(source) if imported not in seen]
        seen.update(new)
        found += new
    return found


@memo
def _importers(project: Project) -> dict[Source, list[Source]]:
    found: dict[Source, list[Source]] = {}
    for source in project.mentioning("import"):
        for imported in imported_sources(source):
            found.setdefault(imported, []).append(source)
    return found


@memo
def programs_with(source: Source) -> Sequence[Source]:
    """The files that can run in one process with this one."""
    users, seen = [source], {source}
    for user in users:
        new = [each for each in _importers(source.project).get(user, ()) if each not in seen]
        seen.update(new)
        users += new
    return _with_imports(users)


@memo
def can_use_mps(source: Source) -> bool:
    """Not beside float64, which MPS lacks, nor beside guards that would leave tensors behind."""
    return not any(
        _uses_float64(each) or _chooses_cuda_or_cpu(each) for each in programs_with(source)
    )


@memo
def _uses_float64(source: Source) -> bool:
    return any(
        "#" not in source.text[source.line_start(found.start()) : found.start()]
        for found in _FLOAT64.finditer(source.text)
    )


@memo
def _chooses_cuda_or_cpu(source: Source) -> bool:
    """A guard on a tensor's own `is_cuda` is rewritten to follow that tensor anywhere."""
    guards = [guards_of(node)[0] for node in guarded_placements(source)]
    tests = [ast.unparse(guard.test) for guard in guards if not _knows_mps(guard.test)]
    return any("is_cuda" not in test for test in tests)


def _knows_mps(test: ast.expr) -> bool:
    return "mps" in ast.unparse(parent(test))


def hard_coded_in(scope: ast.AST, source: Source) -> list[ast.expr]:
    return [node for node in hard_coded(source) if is_inside(node, scope)]
