"""Give expanded buffers and parameters memory of their own.

`expand` repeats a tensor without copying it. PyTorch now refuses to write into such a tensor, so
`load_state_dict`, an optimiser's step and the update of a running statistic all fail on the CPU.

```diff
-        self.register_buffer("running", torch.eye(size).expand(groups, size, size))
+        self.register_buffer("running", torch.eye(size).expand(groups, size, size).clone())
```

Moving the module to a GPU always made this copy, so the numbers are those of a GPU. An `expand`
that only adds dimensions of size 1 stays.
"""

import ast

from torchmigrate.analysis.flow import origins
from torchmigrate.analysis.syntax import argument, literal, method_name, source_of
from torchmigrate.analysis.torch_names import PARAMETER
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(
    __name__, __doc__, Effect.CRASH, applies=lambda project: project.may_predate("1.5")
)


@codemod.on_method("register_buffer")
def buffer(call: ast.Call) -> Outcomes:
    yield from _owned(argument(call, 1, "tensor"))


@codemod.on_call(PARAMETER)
def parameter(call: ast.Call) -> Outcomes:
    yield from _owned(argument(call, 0, "data"))


def _owned(state: ast.expr | None) -> Outcomes:
    if state is None:
        return
    is_variable = isinstance(state, ast.Name) and ".expand" in source_of(state).text
    makers = [maker for maker, path in origins(state) or () if not path] if is_variable else [state]
    if any(map(_repeats, makers)):
        message = "an expanded tensor can no longer be written to"
        yield Fix(state, message, replace(state, "{state}.clone()", state=state))


def _repeats(node: ast.AST | None) -> bool:
    if not isinstance(node, ast.Call) or method_name(node) not in ("expand", "expand_as"):
        return False
    sizes = getattr(node.args[0], "elts", node.args) if node.args else []
    return any(literal(size) not in (1, -1) for size in sizes)
