"""Whether a call that places something places a module or a tensor."""

import ast

from torchmigrate.analysis import flow
from torchmigrate.analysis.kinds import Tensor, only
from torchmigrate.analysis.library.layers import demands_module, is_module
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.syntax import last_name, method_name, parent, receiver
from torchmigrate.analysis.values import value_of


@memo
def moves_module(call: ast.Call) -> bool:
    """Whether a call such as `x.cuda()` places a module, and not a tensor."""
    if last_name(call.func) == "load":
        return True
    if method_name(call) not in ("cuda", "cpu", "to", "type"):
        return False
    owner = value_of(receiver(call))
    if only(owner, Tensor):
        return False
    # On a tensor, a call whose result is dropped would do nothing.
    if any(map(is_module, owner)) or isinstance(parent(call), ast.Expr):
        return True
    return any(map(demands_module, flow.consumers(call)))
