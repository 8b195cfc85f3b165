"""The reductions that kept their dimension before PyTorch 0.2."""

import ast

from torchmigrate.analysis.syntax import unpacks_arguments
from torchmigrate.analysis.tensors.operations import operation

DIM_AT = {
    **dict.fromkeys(("sum", "prod", "mean", "std", "var", "max", "min", "median", "mode"), 0),
    **dict.fromkeys(("norm", "kthvalue"), 1),
}


def dropped_by(call: ast.Call) -> ast.expr | None:
    """The `dim` of a reduction that does not say whether to keep it."""
    done = operation(call) if call.args or call.keywords else None
    if not done or done.name not in DIM_AT or unpacks_arguments(call):
        return None
    at = DIM_AT[done.name]
    return None if done.argument(at + 1, "keepdim") else done.argument(at, "dim")
