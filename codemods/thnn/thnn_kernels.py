"""Replace THNN kernels with their functional equals.

`torch._thnn.type2backend` gave the C kernels behind `torch.nn`, each of which filled an output
argument. PyTorch 1.3 removed it. Most uses sit in a `backward`, so code that only loses the import
still runs inference and then fails in training.

```diff
-        ctx._backend = type2backend[image.type()]
-        columns = image.new()
-        ctx._backend.Im2Col_updateOutput(ctx._backend.library_state, image, columns,
-                                         3, 2, 1, 1, 1, 0, *ctx.stride)
+        columns = F.unfold(image, (3, 2), (1, 1), (1, 0), ctx.stride)
```

Patches, pooling, unpooling, upsampling, padding, convolution, activations, the common losses and
batch normalisation are covered, forward and backward. A buffer that is a view or has another name
is written into, not replaced. Scratch buffers are no longer filled. A kernel that is chosen at run
time becomes a function with the same parameters. Other kernels are reported, and a lookup or an
import stays until its last use is rewritten.
"""

import ast
import re
from collections.abc import Iterator, Sequence

from torchmigrate.analysis.classes import (
    defines_method,
    is_in_autograd_function,
)
from torchmigrate.analysis.flow import consumers, producers
from torchmigrate.analysis.names import calls_in
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.release_guards import is_for_other_releases
from torchmigrate.analysis.strings import strings_of
from torchmigrate.analysis.syntax import (
    argument,
    call_of,
    is_repeatable,
    last_name,
    parent,
    project_of,
    unpacks_arguments,
)
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Edit, replace, wrap_in
from torchmigrate.sources.project import Project, parsed

from ._buffers import fill
from ._kernel import Kernel
from ._leftovers import REMEDY, Leftovers
from ._signatures import bind
from ._stand_ins import KERNELS, stand_in, stand_ins_by_name

codemod = Codemod(__name__, __doc__, Effect.CRASH)

KERNEL_NAME = re.compile(r"[A-Z]\w*_(updateOutput|updateGradInput|accGradParameters|backward)")
_USES_KERNELS = re.compile(rb"library_state|_updateOutput|_updateGradInput")
PLAIN_CALL = re.compile(r"([$\w.]+\()([^()]*)\)")
LONG_LINE = 90


@codemod.on_project
def kernels(project: Project) -> Outcomes:
    gone: list[ast.AST] = []
    reported: list[ast.AST] = []
    for kernel, names in _kernels_in(project):
        message = f"PyTorch 1.3 removed the THNN kernel `{'` or `'.join(sorted(names))}`"
        calls = [*filter(None, map(call_of, consumers(kernel)))]
        states = [state for call in calls for state in _states_given(call)]
        if not states:
            continue
        if edits := _rewritten(kernel, names, calls, states):
            is_replaced = edits[0].node is kernel
            gone += [*states, *([kernel] if is_replaced else (call.func for call in calls))]
            yield Fix(call_of(kernel) or kernel, message, *edits)
        else:
            reported += [kernel, *calls]
            yield Report(call_of(kernel) or kernel, message, REMEDY)
    yield from Leftovers(gone, reported).clear(project, ["torch._thnn"])


def _kernels_in(project: Project) -> Iterator[tuple[ast.expr, frozenset[str]]]:
    """The expressions that take a kernel from a backend, with the names that it can have."""
    files = project.code if project.mentions("library_state") else ()
    for source in parsed(source for source, code in files if _USES_KERNELS.search(code)):
        found: list[tuple[ast.expr, frozenset[str]]] = [
            (kernel, frozenset([name]))
            for name in filter(KERNEL_NAME.fullmatch, source.index.attributes)
            for kernel in source.index.attributes[name]
        ]
        lookups = (call for call in calls_in(source, "builtins.getattr") if len(call.args) == 2)
        found += [(call, strings_of(call.args[1])) for call in lookups]
        for kernel, names in found:
            is_own = any(defines_method(project, name) for name in names)
            if names and not is_own and not is_for_other_releases(kernel):
                yield kernel, names


def _states_given(call: ast.Call) -> list[ast.expr]:
    """A first argument that is a backend's `library_state`; with `*args`, where that gets it."""
    first = argument(call, 0)
    if first is not None:
        makers = [first, *(node for node, _ in producers(first) if node)]
        return [first] if "library_state" in map(last_name, makers) else []
    packed = [each.value for each in call.args[:1] if isinstance(each, ast.Starred)]
    made = (node for each in packed for node, _ in producers(each, (0,)))
    return [it for it in made if isinstance(it, ast.Attribute) and it.attr == "library_state"]


def _rewritten(
    kernel: ast.expr, names: frozenset[str], calls: Sequence[ast.Call], states: Sequence[ast.expr]
) -> list[Edit]:
    if not all(_is_known(name, kernel) for name in names):
        return []
    name, *others = names
    if not others and all(_runs_only(call, kernel) for call in calls):
        inline = [_in_place(call, KERNELS[name]) for call in calls]
        if all(inline):
            return [edit for edits in inline for edit in edits]
    if not all(_may_fit(call, names) for call in calls):
        return []
    function = stand_in(name)
    if others and isinstance(kernel, ast.Call):
        function = Code("{all}[{name}]", all=stand_ins_by_name(names), name=kernel.args[1])
    return [replace(kernel, function), *(replace(state, "None") for state in states)]


def _is_known(name: str, at: ast.AST) -> bool:
    """Older losses took flags in the place of a reduction."""
    return name in KERNELS and not ("Criterion" in name and project_of(at).written_before("0.4.1"))


def _runs_only(call: ast.Call, kernel: ast.expr) -> bool:
    is_sure = call.func is kernel or producers(call.func) == [Part(kernel)]
    return is_sure and argument(call, 0) is not None


def _may_fit(call: ast.Call, names: frozenset[str]) -> bool:
    """Some releases had other parameters."""
    fits = (bind(KERNELS[name].signature, call.args[1:]) for name in names)
    return unpacks_arguments(call) or all(fits)


def _in_place(call: ast.Call, kernel: Kernel) -> list[Edit]:
    statement, holes = parent(call), bind(kernel.signature, call.args[1:])
    if not holes or not kernel.outputs or not isinstance(statement, ast.Expr):
        return []
    buffers = {name: it for name in kernel.outputs if isinstance(it := holes[name], ast.expr)}
    starred = (each.value for each in call.args if isinstance(each, ast.Starred))
    if len(buffers) < len(kernel.outputs) or not all(map(is_repeatable, starred)):
        return []
    edits = [*fill(statement, buffers, Code(_laid_out(kernel.code, call), **holes))]
    # Kernels recorded no graph.
    return (
        edits
        if is_in_autograd_function(call)
        else [*edits, wrap_in([statement], "with $torch.no_grad():")]
    )


def _laid_out(code: str, call: ast.Call) -> str:
    """An argument to a line, if the old ones would not fit on one."""
    plain = PLAIN_CALL.fullmatch(code)
    if not plain or call.col_offset + len(", ".join(map(ast.unparse, call.args[1:]))) < LONG_LINE:
        return code
    return plain[1] + "".join(f"\n    {given}," for given in plain[2].split(", ")) + "\n)"
