"""Compute a passing float64 on the CPU where the tensor is on MPS.

Determinants and inverses are often taken in float64 and cast back at once. MPS has no such type,
so that one step keeps a whole model off Apple's GPU.

```diff
-        logdet = torch.slogdet(self.weight.double())[1].float()
+        logdet = torch.slogdet(as_double(self.weight))[1].float().to(self.weight.device)
```

Nothing changes on the CPU or on CUDA. Only a module's or an autograd function's own methods are
rewritten, and only where the float64 values meet no other tensor before they are cast back.
"""

import ast

from torchmigrate.analysis.classes import is_in_autograd_function
from torchmigrate.analysis.devices.building import method_once_built
from torchmigrate.analysis.devices.placed import is_on_cpu
from torchmigrate.analysis.devices.repeating import holds_the_same_at
from torchmigrate.analysis.devices.sharing import shared_by
from torchmigrate.analysis.flow import destinations
from torchmigrate.analysis.kinds import Scalar, only
from torchmigrate.analysis.parts import Part
from torchmigrate.analysis.syntax import (
    is_repeatable,
    last_name,
    method_called_on,
    method_name,
    names_under,
    parent,
    receiver,
    user_of,
)
from torchmigrate.analysis.tensors.operations import rearranged_from
from torchmigrate.analysis.values import holds_module, value_of
from torchmigrate.analysis.walks import reachable
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Helper, replace

from ._intent import predates_mps
from ._moving import moved_beside

codemod = Codemod(__name__, __doc__, Effect.CRASH, applies=predates_mps)

AS_DOUBLE = Helper(
    "as_double",
    '''
def as_double(tensor):
    """The tensor in float64. MPS lacks that type, so from there it comes to the CPU."""
    return (tensor.cpu() if tensor.device.type == "mps" else tensor).double()
''',
    imports=(),
)


@codemod.on_method("double")
def widened(call: ast.Call) -> Outcomes:
    if call.args or not _runs_with_model(call) or holds_module(receiver(call)) or is_on_cpu(call):
        return
    leader: ast.expr | None = receiver(call)
    while leader and not is_repeatable(leader):
        leader = rearranged_from(leader)
    casts = _casts_back(call)
    names = names_under(leader) if leader else []
    if leader and casts and all(holds_the_same_at(name, at) for name in names for at in casts):
        back = [moved_beside(at, leader) for at in casts]
        wide = replace(call, "{helper}({x})", helper=AS_DOUBLE, x=receiver(call))
        yield Fix(call, "MPS has no float64", wide, *back)


def _runs_with_model(call: ast.Call) -> bool:
    return is_in_autograd_function(call) or method_once_built(call) is not None


def _casts_back(start: ast.Call) -> list[ast.Call]:
    """Empty unless every value that is computed from it ends in such a cast, in this function."""
    starts: list[ast.AST] = [start]
    doubles = list(reachable(starts, _computed_from))
    ends = [node for node in doubles if not _computed_from(node)]
    casts = [cast for node in ends if (cast := _cast_of(node))]
    found = filter(None, map(shared_by, doubles[1:]))
    others = [node for each in found for node, _ in each.operands if node not in doubles]
    are_numbers = all(only(value_of(node), Scalar) for node in others)
    return casts if len(casts) == len(ends) and are_numbers else []


def _computed_from(node: ast.AST) -> list[ast.AST]:
    above = parent(node)
    user = user_of(node)
    if isinstance(above, ast.Assign) and isinstance(above.targets[0], ast.Name):
        return [read for read, _ in destinations(Part(node)) if read]
    is_part = isinstance(above, ast.Subscript) and above.value is node
    is_computed = (found := shared_by(user)) and not found.layer and type(user) is not ast.AugAssign
    return [user] if not _cast_of(node) and (is_part or is_computed) else []


def _cast_of(node: ast.AST) -> ast.Call | None:
    call = method_called_on(node)
    is_to_dtype = call and method_name(call) == "to" and [*map(last_name, call.args)] == ["dtype"]
    return call if is_to_dtype or method_name(call) == "float" else None
