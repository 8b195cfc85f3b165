"""Whether `x.name(...)` calls the tensor method of that name."""

import ast

from torchmigrate.analysis.classes import defines_method
from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.kinds import Tensor, Unknown, only, some
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.modules import LIBRARIES, imported_libraries
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import method_name, project_of, receiver, source_of
from torchmigrate.analysis.values import value_of, value_of_parts
from torchmigrate.sources.source import Source

_WITH_MATRICES = ("scipy.", "sympy.", "cvxpy.", "sksparse.")


def is_tensor_method(call: ast.Call, *, if_unknown: bool) -> bool:
    """`if_unknown` is for names and arguments that only a tensor would be given."""
    value = value_of(receiver(call))
    if may_be_own_method(call):
        return False
    if some(value, Tensor):
        return True
    return bool(if_unknown and some(value, Unknown)) and not _is_foreign(receiver(call))


def may_be_own_method(call: ast.Call) -> bool:
    """A class that has a tensor's method is used as tensors are, so only its origin can tell."""
    if not defines_method(project_of(call), str(method_name(call))):
        return False
    return not only(value_of_parts(producers(receiver(call))), Tensor)


def _is_foreign(node: ast.expr) -> bool:
    """Whether it always comes from one of the libraries whose objects have matrix methods."""
    made = [qualified_name(getattr(maker, "func", node)) for maker, _ in producers(node)]
    return bool(made) and all(name and name.startswith(_WITH_MATRICES) for name in made)


def is_among_tensors_only(node: ast.AST) -> bool:
    """Whether old code imports no library here, bar torch, whose objects have matrix methods."""
    return bool(project_of(node).written_before("2.0")) and _imports_only_torch(source_of(node))


@memo
def _imports_only_torch(source: Source) -> bool:
    tops = imported_libraries(source)
    return ("torch" in tops or not tops) and tops <= LIBRARIES - {"scipy"}
