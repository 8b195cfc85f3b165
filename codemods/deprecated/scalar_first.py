"""Pass the scale factors of `add`, `addcmul` and `addmm` by keyword.

Old overloads took these numbers before the tensors that they scale, and nearly every hand-written
optimiser uses them. They still work, with a warning.

```diff
-average.mul_(beta).add_(1 - beta, grad)
+average.mul_(beta).add_(grad, alpha=1 - beta)
```

`add` and `sub` without an underscore are changed only on what is seen to be a tensor.
"""

import ast

from torchmigrate.analysis.kinds import Tensor, only
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.release_guards import is_guarded
from torchmigrate.analysis.signatures import can_reorder
from torchmigrate.analysis.syntax import literal, method_name, receiver, unpacks_arguments
from torchmigrate.analysis.tensors.methods import is_tensor_method
from torchmigrate.analysis.values import is_tensor, users_parameter, value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import change_call

codemod = Codemod(__name__, __doc__, Effect.ADVICE, needs="1.0")

# By the number of positional arguments: where the scalars stand, and their keywords.
Overloads = dict[int, dict[int, str]]
SUMS, PRODUCTS = ("add", "sub"), ("addcmul", "addcdiv")
MATRIX_PRODUCTS = ("addmm", "addmv", "addr", "addbmm", "baddbmm")
METHODS: dict[str, Overloads] = {
    **{name: {2: {0: "alpha"}} for name in SUMS},
    **{name: {3: {0: "value"}} for name in PRODUCTS},
    **{name: {3: {0: "beta"}, 4: {0: "beta", 1: "alpha"}} for name in MATRIX_PRODUCTS},
}
FUNCTIONS: dict[str, Overloads] = {
    **{f"torch.{name}": {3: {1: "alpha"}} for name in SUMS},
    **{f"torch.{name}": {4: {1: "value"}} for name in PRODUCTS},
    **{f"torch.{name}": {4: {0: "beta"}, 5: {0: "beta", 2: "alpha"}} for name in MATRIX_PRODUCTS},
}


@codemod.on_call(*FUNCTIONS)
def function(call: ast.Call) -> Outcomes:
    if scalars := FUNCTIONS[str(qualified_name(call.func))].get(len(call.args)):
        yield from _by_keyword(call, scalars)


@codemod.on_method(*METHODS, *(f"{name}_" for name in METHODS))
def method(call: ast.Call) -> Outcomes:
    name = str(method_name(call))
    scalars = METHODS[name.rstrip("_")].get(len(call.args))
    if not scalars or call.keywords or (name in SUMS and isinstance(literal(call.args[0]), str)):
        return
    if users_parameter(receiver(call)) and not any(map(is_tensor, call.args)):
        return  # The old form still works, and a user's class may have no other.
    if (
        only(value_of(receiver(call)), Tensor)
        if name in SUMS
        else is_tensor_method(call, if_unknown=True)
    ):
        yield from _by_keyword(call, scalars)


def _by_keyword(call: ast.Call, scalars: dict[int, str]) -> Outcomes:
    if unpacks_arguments(call) or not can_reorder(*call.args) or is_guarded(call):
        return
    named = {name: call.args[index] for index, name in scalars.items()}
    edit = change_call(call, drop=list(named.values()), keywords=named)
    yield Fix(call, "passing the scale factor by position is deprecated", edit)
