"""Whether a call that places something places a module or a tensor."""

import ast

from torchmigrate.analysis import flow
from torchmigrate.analysis.kinds import Tensor, only
from torchmigrate.analysis.library.layers import is_module
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.syntax import (
    call_of,
    last_name,
    method_name,
    parent,
    receiver,
)
from torchmigrate.analysis.values import value_of

_MODULE_ONLY = {"parameters", "train", "eval", "load_state_dict", "state_dict", "zero_grad"}


@memo
def moves_module(call: ast.Call) -> bool:
    """Whether a call such as `x.cuda()` places a module, and not a tensor."""
    if last_name(call.func) == "load":
        return True
    if method_name(call) not in ("cuda", "to", "type"):
        return False
    owner = value_of(receiver(call))
    if only(owner, Tensor):
        return False
    # On a tensor, a call whose result is dropped would do nothing.
    if any(map(is_module, owner)) or isinstance(parent(call), ast.Expr):
        return True
    return any(call_of(use) or _attribute_read(use) in _MODULE_ONLY for use in flow.consumers(call))


def _attribute_read(node: ast.AST) -> str | None:
    above = parent(node)
    return above.attr if isinstance(above, ast.Attribute) else None
