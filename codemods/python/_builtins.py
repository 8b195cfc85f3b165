"""Uses of the builtins that only Python 2 had."""

import ast
from collections.abc import Iterable, Iterator

from torchmigrate.analysis.names import referents
from torchmigrate.analysis.python_guards import has_alternative, is_projects_own
from torchmigrate.analysis.scopes import visible_bindings
from torchmigrate.analysis.syntax import is_read, source_of

# A star import from one of these may well bring the name.
_PROVIDERS = ("past.", "future.", "six.", "builtins.", "functools.", "importlib.", "imp.")


def missing_builtins(module: ast.Module, names: Iterable[str]) -> Iterator[ast.Name]:
    """The reads of these names that nothing in the project binds and no guard excuses."""
    used = source_of(module).index.names
    for node in (node for name in names for node in used.get(name, ())):
        if not is_read(node) or visible_bindings(node.id, node) or is_projects_own(node):
            continue
        is_provided = any(str(found).startswith(_PROVIDERS) for found in referents(node))
        if not is_provided and not has_alternative(node):
            yield node
