"""Whether code runs while a module is built, or later, when its weights have moved."""

import ast

from torchmigrate.analysis import attributes, calls
from torchmigrate.analysis.classes import (
    class_of,
    find_method,
    is_torch_module,
    project_lineage,
    self_parameter,
)
from torchmigrate.analysis.conditions import always_passes
from torchmigrate.analysis.kinds import Instance
from torchmigrate.analysis.memo import recursive
from torchmigrate.analysis.syntax import Def, ancestors, enclosing_def, parent, statement_of


def method_around(node: ast.AST) -> Def | None:
    """The method of a `torch.nn.Module` whose `self` is in scope at a node."""
    for above in ancestors(node):
        if (
            isinstance(above, ast.arguments)
            and isinstance(owner := parent(above), Def)
            and class_of(owner)
        ):
            return None  # A default is evaluated with the class.
        if isinstance(above, Def) and (cls := class_of(above)):
            return above if self_parameter(above) and is_torch_module(cls) else None
    return None


@recursive(empty=False, too_deep=True)
def runs_in_init(function: Def) -> bool:
    """Whether a module's constructor can run the function, before the weights have moved."""
    if function.name == "__init__":
        return bool((cls := class_of(function)) and is_torch_module(cls))
    if function.name == "forward":
        return False
    outer = (enclosing_def(site.call) for site in calls.callers(function).sites)
    return any(runs_in_init(caller) for caller in outer if caller)


def runs_while_built(node: ast.AST) -> bool:
    function = enclosing_def(node)
    return function is not None and runs_in_init(function)


def method_once_built(node: ast.AST) -> Def | None:
    """Like `method_around`, unless the constructor can run that method."""
    method = method_around(node)
    return None if method is None or runs_in_init(method) else method


def is_skipped_by_to(move: ast.AST) -> bool:
    """Whether it stands in a module's own `cuda()`, which neither `.to()` nor a parent calls."""
    method = method_around(move)
    return method is not None and method.name == "cuda"


def is_always_set(cls: ast.ClassDef, name: str) -> bool:
    """Whether a constructor sets the attribute on every path."""
    stores = {statement_of(store) for store in attributes.stores_on(Instance(cls), name)}
    constructors = filter(None, (find_method(owner, "__init__") for owner in project_lineage(cls)))
    return any(always_passes(method.body, stores) for method in constructors)
