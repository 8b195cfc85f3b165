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

Patches, pooling, unpooling, upsampling, padding, convolution and activations are covered, forward
and backward. A buffer that is a view or has another name is written into, not replaced. Scratch
buffers are no longer filled. Other kernels, such as the losses, are reported, and a lookup or an
import stays until its last use is rewritten.
"""

import ast
import re
from collections.abc import Iterator

from torchmigrate.analysis.classes import is_autograd_function
from torchmigrate.analysis.flow import consumers, producers
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.release_guards import is_for_other_releases
from torchmigrate.analysis.syntax import call_of, enclosing, last_name, literal, parent
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes, Report
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Edit, replace_statement, wrap_in
from torchmigrate.sources.project import Project

from ._buffers import fill
from ._kernel_table import KERNELS, Kernel
from ._leftovers import REMEDY, Leftovers
from ._signatures import Argument, bind

codemod = Codemod(__name__, __doc__, Effect.CRASH)

KERNEL_NAME = re.compile(r"[A-Z]\w*_(updateOutput|updateGradInput|accGradParameters)")
PLAIN_CALL = re.compile(r"([$\w.]+\()([^()]*)\)")
LONG_LINE = 90


@codemod.on_project
def kernels(project: Project) -> Outcomes:
    gone: list[ast.AST] = []
    reported: list[ast.AST] = []
    for name, call in _kernel_calls(project):
        message = f"PyTorch 1.3 removed the THNN kernel `{name}`"
        if name in KERNELS and (edits := _rewritten(call, KERNELS[name])):
            gone += [call.func, call.args[0]]
            yield Fix(call, message, *edits)
        else:
            reported.append(call)
            yield Report(call, message, REMEDY)
    yield from Leftovers(gone, reported).clear(project, ["torch._thnn"])


def _kernel_calls(project: Project) -> Iterator[tuple[str, ast.Call]]:
    for source in project.mentioning("library_state"):
        for name in filter(KERNEL_NAME.fullmatch, source.index.attributes):
            for kernel in source.index.attributes[name]:
                yield from ((name, call) for call in _calls_of(kernel))


def _calls_of(kernel: ast.Attribute) -> Iterator[ast.Call]:
    """Also those through a variable that holds no other kernel."""
    for call in filter(None, map(call_of, consumers(kernel))):
        is_sure = call.func is kernel or producers(call.func) == [Part(kernel)]
        if is_sure and call.args and _is_library_state(call.args[0]):
            yield from () if is_for_other_releases(call) else [call]


def _is_library_state(given: ast.expr) -> bool:
    found = [given, *(node for node, _ in producers(given) if node)]
    return "library_state" in map(last_name, found)


def _rewritten(call: ast.Call, kernel: Kernel) -> list[Edit]:
    statement, holes = parent(call), bind(kernel.signature, call.args[1:])
    if not holes or not isinstance(statement, ast.Expr):
        return []
    buffers = [buffer for name in kernel.outputs if isinstance(buffer := holes[name], ast.expr)]
    if len(buffers) < len(kernel.outputs):
        return []
    if buffers:
        edits = [*fill(statement, buffers, Code(_laid_out(kernel.code, call), **holes))]
    else:
        edits = [replace_statement(statement, _accumulating(kernel, holes["bias"]), **holes)]
    # Kernels recorded no graph.
    return (
        edits if _is_in_function(call) else [*edits, wrap_in([statement], "with $torch.no_grad():")]
    )


def _laid_out(code: str, call: ast.Call) -> str:
    """An argument to a line, if the old ones would not fit on one."""
    plain = PLAIN_CALL.fullmatch(code)
    if not plain or call.col_offset + len(", ".join(map(ast.unparse, call.args[1:]))) < LONG_LINE:
        return code
    return plain[1] + "".join(f"\n    {given}," for given in plain[2].split(", ")) + "\n)"


def _accumulating(kernel: Kernel, bias: Argument) -> str:
    has_no_bias = isinstance(bias, ast.expr) and literal(bias) is None
    return kernel.code.partition("\n")[0] if has_no_bias else kernel.code


def _is_in_function(call: ast.Call) -> bool:
    cls = enclosing(call, ast.ClassDef)
    return bool(cls and is_autograd_function(cls))
