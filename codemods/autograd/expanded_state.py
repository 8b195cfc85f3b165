"""Give expanded buffers and parameters memory of their own.

`expand` repeats a tensor without copying it. PyTorch now refuses to write into such a tensor, so
`load_state_dict`, an optimiser's step and the update of a running statistic all fail on the CPU.

```diff
-        self.register_buffer("running", torch.eye(size).expand(groups, size, size))
+        self.register_buffer("running", torch.eye(size).expand(groups, size, size).clone())
```

Moving the module to a GPU always made this copy, so the numbers are those of a GPU. An `expand`
that only adds dimensions of size 1 stays. A grid from `meshgrid` is expanded too. An expanded
variable also gets a copy if it is written to after a move to a device, or is filled where a test of
its own values holds.
"""

import ast

from torchmigrate.analysis.flow import origins, reads_of
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.scopes import may_be_parameter
from torchmigrate.analysis.syntax import (
    argument,
    call_given,
    is_read,
    last_name,
    literal,
    method_called_on,
    method_name,
    parent,
    project_of,
    receiver,
    same_code,
    source_of,
)
from torchmigrate.analysis.tensors.memory import is_written_to
from torchmigrate.analysis.torch_names import PARAMETER
from torchmigrate.analysis.walks import reachable
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)

MESSAGE = "an expanded tensor can no longer be written to"
KEEP_REPEATS = ("float", "unsqueeze", "t", "transpose", "permute", "detach")
MOVES = ("to", "cuda", "type_as")
KEEP_VALUES = ("squeeze_", "unsqueeze_")
MAX_TRACE = 12
MAX_USES = 40


@codemod.on_method("register_buffer")
def buffer(call: ast.Call) -> Outcomes:
    yield from _owned(argument(call, 1, "tensor"))


@codemod.on_call(PARAMETER)
def parameter(call: ast.Call) -> Outcomes:
    yield from _owned(argument(call, 0, "data"))


@codemod.on_attribute("data")
def weight(data: ast.Attribute) -> Outcomes:
    if not is_read(data) and isinstance(statement := parent(data), ast.Assign):
        yield from _owned(statement.value)


@codemod.on_method("expand", "expand_as")
def filled(call: ast.Call) -> Outcomes:
    """In `p[p < eps] = eps`, all repeats of an element get the same value, as they did."""
    if not _repeats(call):
        return
    start: list[ast.AST] = [call]
    uses = list(reachable(start, _sharing, MAX_USES))
    written = [it for it in map(parent, uses) if isinstance(it, ast.Subscript) and not is_read(it)]
    moves = [use for use in uses if method_name(use) in MOVES]
    needs_copy = any(map(_is_updated, reachable(moves, _sharing, MAX_USES)))
    if written and project_of(call).may_predate("1.5"):
        needs_copy = needs_copy or all(map(_is_filled_by_own_values, written))
    if needs_copy:
        yield Fix(call, MESSAGE, replace(call, "{expanded}.clone()", expanded=call))


def _sharing(use: ast.AST) -> list[ast.AST]:
    above, later, given = parent(use), method_called_on(use), call_given(use)
    if isinstance(above, ast.Assign) and isinstance(above.targets[0], ast.Name):
        return list(reads_of(above.targets[0]))
    if later and method_name(later) in (*MOVES, *KEEP_REPEATS):
        return [later]
    if given and last_name(given.func) == "Variable":
        return [given]
    return [above] if isinstance(above, ast.Attribute) and above.attr == "data" else []


def _is_updated(use: ast.AST) -> bool:
    return is_written_to(use) and method_name(method_called_on(use)) not in KEEP_VALUES


def _is_filled_by_own_values(place: ast.Subscript) -> bool:
    tests = (each for each in ast.walk(place.slice) if isinstance(each, ast.Compare))
    return any(same_code(test.left, place.value) for test in tests)


def _owned(state: ast.expr | None) -> Outcomes:
    text = source_of(state).text if state else ""
    if state is None or not (".expand" in text or "meshgrid" in text):
        return
    if not project_of(state).may_predate("1.5"):
        return
    start: list[ast.AST] = [state]
    if any(map(_repeats, reachable(start, _shared, MAX_TRACE))):
        yield Fix(state, MESSAGE, replace(state, "{state}.clone()", state=state))


def _shared(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, ast.Subscript):
        return [node.value]
    if isinstance(node, ast.Call) and method_name(node) in KEEP_REPEATS:
        return [receiver(node)]
    is_near = isinstance(node, ast.Call) or (
        isinstance(node, ast.Name) and not may_be_parameter(node)
    )
    return [maker for maker, _ in origins(node) or () if maker] if is_near else []


def _repeats(node: ast.AST | None) -> bool:
    if isinstance(node, ast.Call) and qualified_name(node.func) == "torch.meshgrid":
        return True
    if not isinstance(node, ast.Call) or method_name(node) not in ("expand", "expand_as"):
        return False
    sizes = getattr(node.args[0], "elts", node.args) if node.args else []
    return any(literal(size) not in (1, -1) for size in sizes)
