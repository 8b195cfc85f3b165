"""Give expanded buffers and parameters memory of their own.

`expand` repeats a tensor without copying it. PyTorch now refuses to write into such a tensor, so
`load_state_dict`, an optimiser's step and the update of a running statistic all fail on the CPU.

```diff
-        self.register_buffer("running", torch.eye(size).expand(groups, size, size))
+        self.register_buffer("running", torch.eye(size).expand(groups, size, size).clone())
```

Moving the module to a GPU always made this copy, so the numbers are those of a GPU. An `expand`
that only adds dimensions of size 1 stays. A grid from `meshgrid` is expanded too. An expanded
variable that is filled where a test of its own values holds also gets a copy.
"""

import ast

from torchmigrate.analysis.flow import origins
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.scopes import local_readers, may_be_parameter
from torchmigrate.analysis.syntax import (
    argument,
    is_read,
    literal,
    method_name,
    parent,
    receiver,
    same_code,
    source_of,
)
from torchmigrate.analysis.torch_names import PARAMETER
from torchmigrate.analysis.walks import reachable
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(
    __name__, __doc__, Effect.CRASH, applies=lambda project: project.may_predate("1.5")
)

MESSAGE = "an expanded tensor can no longer be written to"
KEEP_REPEATS = ("float", "unsqueeze", "t", "transpose", "permute", "detach")
MAX_TRACE = 12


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
    variable = getattr(parent(call), "targets", [None])[0]
    if not isinstance(variable, ast.Name) or not _repeats(call):
        return
    places = [parent(use) for use in local_readers(variable, variable.id)]
    written = [it for it in places if isinstance(it, ast.Subscript) and not is_read(it)]
    if written and all(map(_is_filled_by_own_values, written)):
        yield Fix(call, MESSAGE, replace(call, "{expanded}.clone()", expanded=call))


def _is_filled_by_own_values(place: ast.Subscript) -> bool:
    tests = (each for each in ast.walk(place.slice) if isinstance(each, ast.Compare))
    return any(same_code(test.left, place.value) for test in tests)


def _owned(state: ast.expr | None) -> Outcomes:
    text = source_of(state).text if state else ""
    if state is None or not (".expand" in text or "meshgrid" in text):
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
