"""Whether code from one place of a file means the same at another."""

import ast
from bisect import bisect_left
from collections.abc import Sequence

from torchmigrate.analysis.classes import class_of, class_of_self, project_lineage, self_parameter
from torchmigrate.analysis.conditions import always_passes, conditions_around, precedes
from torchmigrate.analysis.evidence import is_ruled_out_as_tensor
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.programs import lookups_by_name
from torchmigrate.analysis.reaching import reaching_bindings
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.scopes import (
    bindings_by_scope,
    definitions,
    owning_scope,
    running_scope,
    visible_bindings,
)
from torchmigrate.analysis.syntax import (
    Comprehension,
    Def,
    ancestors,
    block_of,
    is_inside,
    is_read,
    names_under,
    parent,
    position,
    same_code,
    source_of,
    statement_of,
)


def is_valid_at(code: ast.AST, at: ast.AST) -> bool:
    """Whether code from elsewhere in the file can be repeated at a node, with the same meaning."""
    if isinstance(code, ast.arg):
        return _is_bound_at(code.arg, code, at)
    for node in ast.walk(code):
        if isinstance(node, ast.Call) and not (qualified_name(node.func) or "").startswith(
            ("torch.cuda.", "builtins.len")
        ):
            return False
        if isinstance(node, ast.Attribute) and not _is_stored_before(node, at):
            return False
        if isinstance(node, ast.Name) and not (
            _is_same_self(node, at) if class_of_self(node) else _is_bound_at(node.id, node, at)
        ):
            return False
    return True


def _is_same_self(name: ast.Name, at: ast.AST) -> bool:
    bindings = visible_bindings(name.id, at)
    method = owning_scope(name.id, at)
    if not isinstance(method, Def) or list(bindings) != [self_parameter(method)]:
        return False
    cls = class_of(method)
    return cls is not None and class_of_self(name) in project_lineage(cls)


def _is_stored_before(attribute: ast.Attribute, at: ast.AST) -> bool:
    """In the function that sets it, or in `__init__`, an attribute may not be there yet."""
    scope = running_scope(at)
    stores = [
        node
        for node in source_of(at).index.attributes[attribute.attr]
        if not is_read(node) and same_code(node, attribute)
    ]
    if here := [store for store in stores if running_scope(store) is scope]:
        return _is_assigned_before(here, at)
    if not class_of_self(attribute.value) or not stores:
        return True
    return all(
        getattr(method := running_scope(store), "name", "") in ("__init__", "setUp")
        and not _runs_early(scope, store, method)
        for store in stores
        if class_of_self(store.value) is class_of_self(attribute.value)
    )


def _runs_early(scope: ast.AST, store: ast.AST, initialiser: ast.AST) -> bool:
    mentions = source_of(store).index.attributes.get(getattr(scope, "name", ""), ())
    return any(
        is_inside(node, initialiser)
        and position(node) < position(store)
        and class_of_self(node.value)
        for node in mentions
    )


def _is_bound_at(name: str, seen: ast.AST, at: ast.AST) -> bool:
    scope = owning_scope(name, at)
    if scope is not owning_scope(name, seen):
        return False
    deletions = source_of(at).index.of_type(ast.Delete)
    deleted = (each for node in deletions for each in node.targets if isinstance(each, ast.Name))
    if any(each.id == name and running_scope(each) is scope for each in deleted):
        return False
    bindings = visible_bindings(name, at)
    if scope is None or any(isinstance(binding, ast.arg) for binding in bindings):
        return True
    if running_scope(at) is scope:
        return _is_assigned_before([each for each in bindings if running_scope(each) is scope], at)
    # A function sees a global that importing its file sets before anything can call it.
    here = [binding for binding in bindings if running_scope(binding) is scope]
    return all(_is_assigned_before(here, use) for use in _first_uses(at, scope)) and always_passes(
        vars(scope)["body"], {*map(statement_of, here)}
    )


def _first_uses(at: ast.AST, scope: ast.AST) -> list[ast.AST]:
    """Where a scope's own code names the function or class that holds a node."""
    holder = [
        above
        for above in ancestors(at)
        if isinstance(above, Def | ast.ClassDef) and running_scope(above) is scope
    ]
    return [
        use
        for each in holder
        for use in (*readers(each), *lookups_by_name(source_of(at)))
        if source_of(use) is source_of(at) and running_scope(use) is scope
    ]


def _is_assigned_before(stores: Sequence[ast.AST], at: ast.AST) -> bool:
    for statement in (statement_of(at), *ancestors(at)):
        if isinstance(statement, ast.stmt):
            earlier = {
                above
                for store in stores
                for above in ancestors(store)
                if isinstance(above, ast.stmt)
                and parent(above) is parent(statement)
                and block_of(above) is block_of(statement)
                and position(above) < position(statement)
            }
            if always_passes(earlier, {*map(statement_of, stores)}):
                return True
    return False


def is_set_once(code: ast.AST) -> bool:
    """Whether each variable in some code has one assignment, so means one thing throughout."""
    return all(len(visible_bindings(name.id, name)) <= 1 for name in names_under(code))


def is_read_with(name: ast.Name, at: ast.AST) -> bool:
    """Whether the node's statement reads the variable whenever it gets to the node."""
    if statement_of(name) is not statement_of(at):
        return False
    return {*conditions_around(name)} <= {*conditions_around(at)}


def holds_the_same_at(name: ast.Name, at: ast.AST) -> bool:
    """Whether the variable is bound at another node, and by the assignments that this read sees."""
    if source_of(name) is not source_of(at) or is_ruled_out_as_tensor(name, at):
        return False
    scope = owning_scope(name.id, name)
    if scope is None or scope is not owning_scope(name.id, at):
        return False
    if isinstance(scope, Comprehension | ast.Lambda):
        return True
    if running_scope(at) is not scope:
        return running_scope(at) is running_scope(name)
    if is_read_with(name, at):
        return True
    bindings = visible_bindings(name.id, at)
    own = _own_bindings(scope, name.id)
    if len(own) < len(bindings) or not _follows_unchanged(name, at, own):
        reaching = reaching_bindings(scope, own, [at]).get(at, ())
        if set(reaching) != set(definitions(name)):
            return False
    return any(_is_bound_before(each, at) for each in own)


@memo
def _own_bindings(scope: ast.AST, name: str) -> list[ast.AST]:
    bindings = bindings_by_scope(source_of(scope), name)[scope]
    return [each for each in bindings if type(each) is ast.arg or running_scope(each) is scope]


def _follows_unchanged(name: ast.Name, at: ast.AST, bindings: Sequence[ast.AST]) -> bool:
    """Whether it is read later in the same block, with no binding between. This needs no walk."""
    first, last = statement_of(at), statement_of(name)
    if isinstance(first, ast.While) or isinstance(last, ast.While):
        return False
    if block_of(first) is not block_of(last) or position(first) >= position(last):
        return False
    before = [bisect_left(bindings, position(each), key=position) for each in (first, last)]
    return before[0] == before[1]


def _is_bound_before(binding: ast.AST, at: ast.AST) -> bool:
    """Whether every path to the node passes the binding."""
    if isinstance(binding, ast.arg):
        return True
    statement = statement_of(binding)
    if isinstance(statement, ast.For | ast.With):
        return any(is_inside(at, inner) for inner in statement.body)
    return precedes(statement, at)
