"""Which bindings a name can see within one file.

A binding is the node that gives a name its value: a stored `ast.Name`, a parameter, an import
alias, a `def`, a `class` or an `except ... as`.
"""

import ast
from collections.abc import Sequence
from typing import Any

from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.reaching import reaching_bindings
from torchmigrate.analysis.syntax import (
    AnyFunction,
    Comprehension,
    is_inside,
    parent,
    position,
    source_of,
)
from torchmigrate.sources.source import Source

_FUNCTIONS = {ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda}
_COMPREHENSIONS = {ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp}
_SCOPES = {ast.Module, ast.ClassDef, *_FUNCTIONS, *_COMPREHENSIONS}


def scope_of(node: ast.AST) -> ast.AST:
    """The module, class, function or comprehension in which a node is evaluated or bound."""
    if isinstance(node, ast.arg):
        return parent(parent(node))
    grandchild, child, above = node, node, parent(node)
    while type(above) not in _SCOPES or not _evaluates(above, child, grandchild):
        if isinstance(above, ast.stmt):
            return _scope_of_statement(above)
        grandchild, child, above = child, above, parent(above)
    return above


_scope_of_statement = memo(scope_of)


def _evaluates(scope: Any, child: ast.AST, grandchild: ast.AST) -> bool:
    """Defaults, decorators, bases and a comprehension's first iterable belong further out."""
    if type(scope) in _COMPREHENSIONS:
        return grandchild is not scope.generators[0].iter
    return isinstance(child, ast.stmt) or child is scope.body


def running_scope(node: ast.AST) -> ast.AST:
    """Like `scope_of`, but passing over comprehensions, which run where they stand."""
    scope = scope_of(node)
    while isinstance(scope, Comprehension):
        scope = scope_of(scope)
    return scope


@memo
def bindings_by_scope(source: Source, name: str) -> dict[ast.AST, list[ast.AST]]:
    index = source.index
    stores = [node for node in index.names.get(name, ()) if type(node.ctx) is ast.Store]
    found: dict[ast.AST, list[ast.AST]] = {}
    for binding in sorted([*stores, *index.declarations.get(name, ())], key=position):
        walrus = isinstance(parent(binding), ast.NamedExpr)
        scope = running_scope(binding) if walrus else scope_of(binding)
        found.setdefault(_redirections(source).get((scope, name), scope), []).append(binding)
    return found


@memo
def _redirections(source: Source) -> dict[tuple[ast.AST, str], ast.AST]:
    """Where `global` and `nonlocal` send a scope's assignments."""
    found: dict[tuple[ast.AST, str], ast.AST] = {}
    for declared in source.index.of_type(ast.Global):
        found.update({(scope_of(declared), name): source.tree for name in declared.names})
    for shared in source.index.of_type(ast.Nonlocal):
        inner = scope_of(shared)
        outer = scope_of(inner) if parent(inner) else inner
        found.update({(inner, name): found.get((outer, name), outer) for name in shared.names})
    return found


def owning_scope(name: str, at: ast.AST) -> ast.AST | None:
    """The scope whose variable `name` is, seen from a node; None if the file never binds it."""
    source = source_of(at)
    scopes = bindings_by_scope(source, name)
    if not scopes:
        return None
    scope = first = scope_of(at) if parent(at) else at
    while scope not in scopes or (isinstance(scope, ast.ClassDef) and scope is not first):
        if isinstance(scope, ast.Module):
            return None
        scope = _redirections(source).get((scope, name)) or scope_of(scope)
    return scope


def visible_bindings(name: str, at: ast.AST) -> Sequence[ast.AST]:
    """Every binding of the variable that `name` means at a node, whatever the order of events."""
    scope = owning_scope(name, at)
    return bindings_by_scope(source_of(at), name)[scope] if scope else ()


@memo
def definitions(name: ast.Name) -> Sequence[ast.AST]:
    """The bindings whose value this name can hold. For `x += 1`, those that it holds before."""
    scope = owning_scope(name.id, name)
    if scope is None:
        return ()
    bindings = bindings_by_scope(source_of(name), name.id)[scope]
    runs_in_order = not isinstance(scope, Comprehension | ast.Lambda)
    if not runs_in_order or running_scope(name) is not scope:
        return bindings
    if len(bindings) == 1 and isinstance(scope, AnyFunction):
        return bindings
    reaching = _reaching(scope, name.id).get(name, ())
    if not reaching and isinstance(scope, ast.ClassDef):
        return visible_bindings(name.id, scope)
    return reaching


@memo
def _reaching(scope: ast.AST, name: str) -> dict[ast.AST, Sequence[ast.AST]]:
    source = source_of(scope)
    bindings = bindings_by_scope(source, name)[scope]
    here = [node for node in bindings if isinstance(node, ast.arg) or running_scope(node) is scope]
    reached = reaching_bindings(scope, here, _reads_by_scope(source, name).get(scope, ()))
    if len(here) == len(bindings):
        return reached
    # A function that assigns through `global` may have run at any point.
    elsewhere = [binding for binding in bindings if binding not in here]
    return {read: [*found, *elsewhere] for read, found in reached.items()}


@memo
def _reads_by_scope(source: Source, name: str) -> dict[ast.AST, list[ast.Name]]:
    found: dict[ast.AST, list[ast.Name]] = {}
    for node in source.index.names.get(name, ()):
        if type(node.ctx) is not ast.Store or isinstance(parent(node), ast.AugAssign):
            found.setdefault(running_scope(node), []).append(node)
    return found


def local_readers(binding: ast.AST, name: str) -> Sequence[ast.Name]:
    """The names in the binding's own file that can hold its value."""
    return _readers(source_of(binding), name).get(binding, ())


@memo
def _readers(source: Source, name: str) -> dict[ast.AST, list[ast.Name]]:
    found: dict[ast.AST, list[ast.Name]] = {}
    reads = [read for reads in _reads_by_scope(source, name).values() for read in reads]
    for read in sorted(reads, key=position):
        for binding in definitions(read):
            found.setdefault(binding, []).append(read)
    return found


def unused_name(wanted: str, at: ast.AST) -> str:
    """A name for a new variable in the scope of a node that hides nothing and nothing hides."""
    scope = running_scope(at)
    names = source_of(at).index.names

    def is_taken(name: str) -> bool:
        used = names.get(name, ())
        return bool(visible_bindings(name, at)) or any(is_inside(node, scope) for node in used)

    while is_taken(wanted):
        wanted += "_"
    return wanted
