"""Uses of the builtins that only Python 2 had, or had in another form."""

import ast
from collections.abc import Iterable, Iterator

from torchmigrate.analysis.dialect import is_python_2
from torchmigrate.analysis.kinds import Items, only
from torchmigrate.analysis.names import referents
from torchmigrate.analysis.python_guards import has_alternative, is_projects_own
from torchmigrate.analysis.scopes import may_be_parameter, visible_bindings
from torchmigrate.analysis.syntax import (
    call_given,
    is_read,
    last_name,
    method_called_on,
    method_name,
    source_of,
)
from torchmigrate.analysis.values import scalar_types, value_of

# A star import from one of these may well bring the name.
_PROVIDERS = ("past.", "future.", "six.", "builtins.", "functools.", "importlib.", "imp.")
_TAKE_TEXT = ("int", "float", "lower", "upper", "strip", "split", "replace")


def missing_builtins(module: ast.Module, names: Iterable[str]) -> Iterator[ast.Name]:
    """The reads of these names that nothing in the project binds and no guard excuses."""
    used = source_of(module).index.names
    for node in (node for name in names for node in used.get(name, ())):
        if not is_read(node) or visible_bindings(node.id, node) or is_projects_own(node):
            continue
        is_provided = any(str(found).startswith(_PROVIDERS) for found in referents(node))
        if not is_provided and not has_alternative(node):
            yield node


def filtered_type(call: ast.Call) -> str | None:
    """`str` or `tuple`, for a `filter` of Python 2 that was given one and so gave one."""
    if last_name(call.func) != "filter" or len(call.args) != 2 or not is_python_2(source_of(call)):
        return None
    data, given_to = call.args[1], call_given(call)
    taker = last_name(given_to.func) if given_to else method_name(method_called_on(call))
    if taker in ("join", "tuple", "list", "set", "sorted"):
        return None
    if taker in _TAKE_TEXT or scalar_types(data) == {"str"}:
        return "str"
    types = {container.type for container in only(value_of(data), Items)}
    return "tuple" if types == {"tuple"} and not may_be_parameter(data) else None
