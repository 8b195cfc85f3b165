"""Whether TorchScript compiles a piece of code, which must then keep to its subset of Python."""

import ast

from torchmigrate.analysis import calls
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import Def, enclosing_def, project_of
from torchmigrate.analysis.walks import reachable

_COMPILERS = ("torch.jit.script", "torch.jit.script_method")


def is_scripted(node: ast.AST) -> bool:
    """In a function that is decorated to be compiled, or one that such a function calls."""
    function = enclosing_def(node)
    if function is None or not project_of(node).mentions("jit"):
        return False
    return any(
        qualified_name(decorator) in _COMPILERS
        for each in reachable([function], _calling_functions)
        for decorator in each.decorator_list
    )


def _calling_functions(function: Def) -> list[Def]:
    outer = (enclosing_def(site.call) for site in calls.callers(function).sites)
    return [caller for caller in outer if caller]
