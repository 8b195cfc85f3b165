"""Which bindings a name can see within one file.

A binding is the node that gives a name its value: a stored `ast.Name`, a parameter, an import
alias, a `def`, a `class` or an `except ... as`.
"""

import ast
from bisect import bisect_left
from collections.abc import Callable, Sequence
from operator import attrgetter

from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.reaching import reaching_bindings
from torchmigrate.analysis.syntax import is_inside, parent, position, source_of
from torchmigrate.sources.index import COMPREHENSIONS, FUNCTIONS
from torchmigrate.sources.source import Source

_WITHOUT_STATEMENTS = {ast.Lambda, *COMPREHENSIONS}

scope_of: Callable[[ast.AST], ast.AST] = attrgetter("scope")
"""The module, class, function or comprehension in which a node is evaluated or bound."""


def running_scope(node: ast.AST) -> ast.AST:
    """Like `scope_of`, but passing over comprehensions, which run where they stand."""
    scope = scope_of(node)
    while type(scope) in COMPREHENSIONS:
        scope = scope_of(scope)
    return scope


@memo
def bindings_by_scope(source: Source, name: str) -> dict[ast.AST, list[ast.AST]]:
    index = source.index
    stores = [node for node in index.names.get(name, ()) if type(node.ctx) is ast.Store]
    found: dict[ast.AST, list[ast.AST]] = {}
    redirections = _redirections(source)
    for binding in sorted([*stores, *index.declarations.get(name, ())], key=position):
        scope = scope_of(binding)
        if type(scope) in COMPREHENSIONS and type(parent(binding)) is ast.NamedExpr:
            scope = running_scope(binding)
        if redirections:
            scope = redirections.get((scope, name), scope)
        found.setdefault(scope, []).append(binding)
    return found


@memo
def _redirections(source: Source) -> dict[tuple[ast.AST, str], ast.AST]:
    """Where `global` and `nonlocal` send a scope's assignments."""
    found: dict[tuple[ast.AST, str], ast.AST] = {}
    for declared in source.index.of_type(ast.Global):
        found.update({(scope_of(declared), name): source.tree for name in declared.names})
    for shared in source.index.of_type(ast.Nonlocal):
        inner = scope_of(shared)
        outer = scope_of(inner)
        found.update({(inner, name): found.get((outer, name), outer) for name in shared.names})
    return found


def owning_scope(name: str, at: ast.AST) -> ast.AST | None:
    """The scope whose variable `name` is, seen from a node; None if the file never binds it."""
    return _variable(scope_of(at), name)[0]


@memo
def _variable(first: ast.AST, name: str) -> tuple[ast.AST | None, Sequence[ast.AST]]:
    """The scope that owns a name which is used in the scope `first`, and its bindings."""
    source, scope = source_of(first), first
    scopes = bindings_by_scope(source, name)
    while scope not in scopes or (type(scope) is ast.ClassDef and scope is not first):
        if not scopes or type(scope) is ast.Module:
            return None, ()
        scope = _redirections(source).get((scope, name)) or scope_of(scope)
    return scope, scopes[scope]


def visible_bindings(name: str, at: ast.AST) -> Sequence[ast.AST]:
    """Every binding of the variable that `name` means at a node, whatever the order of events."""
    return _variable(scope_of(at), name)[1]


def definitions(name: ast.Name) -> Sequence[ast.AST]:
    """The bindings whose value this name can hold. For `x += 1`, those that it holds before."""
    scope, bindings = _variable(scope_of(name), name.id)
    if scope is None or (len(bindings) == 1 and type(scope) in FUNCTIONS):
        return bindings
    if type(scope) in _WITHOUT_STATEMENTS or running_scope(name) is not scope:
        return bindings
    reaching = _reaching(scope, name.id).get(name, ())
    if not reaching and isinstance(scope, ast.ClassDef):
        return visible_bindings(name.id, scope)
    return reaching


def may_be_parameter(node: ast.AST) -> bool:
    """Whether the node is a name that can hold what a caller passed."""
    return isinstance(node, ast.Name) and ast.arg in map(type, definitions(node))


def sole_parameter(node: ast.AST) -> ast.arg | None:
    """The parameter that a name holds, if it can hold nothing else."""
    held = definitions(node) if type(node) is ast.Name else ()
    return held[0] if len(held) == 1 and type(held[0]) is ast.arg else None


@memo
def _reaching(scope: ast.AST, name: str) -> dict[ast.AST, Sequence[ast.AST]]:
    source = source_of(scope)
    bindings = bindings_by_scope(source, name)[scope]
    here = [node for node in bindings if isinstance(node, ast.arg) or running_scope(node) is scope]
    reads = [read for read in reads_within(scope, name) if running_scope(read) is scope]
    reached = reaching_bindings(scope, here, reads)
    if len(here) == len(bindings):
        return reached
    # A function that assigns through `global` may have run at any point.
    elsewhere = [binding for binding in bindings if binding not in here]
    return {read: [*found, *elsewhere] for read, found in reached.items()}


def local_readers(binding: ast.AST, name: str) -> Sequence[ast.Name]:
    """The names in the binding's own file that can hold its value."""
    return _readers(owning_scope(name, binding) or source_of(binding).tree, name).get(binding, ())


@memo
def _readers(scope: ast.AST, name: str) -> dict[ast.AST, list[ast.Name]]:
    found: dict[ast.AST, list[ast.Name]] = {}
    for read in reads_within(scope, name):
        for binding in definitions(read):
            found.setdefault(binding, []).append(read)
    return found


def reads_within(scope: ast.AST, name: str) -> list[ast.Name]:
    """The reads of a name on the lines of a scope, in order."""
    reads = _reads(source_of(scope), name)
    if not isinstance(scope, ast.stmt | ast.expr):
        return reads
    start, end = (scope.lineno, 0), ((scope.end_lineno or 0) + 1, 0)
    return reads[bisect_left(reads, start, key=position) : bisect_left(reads, end, key=position)]


@memo
def _reads(source: Source, name: str) -> list[ast.Name]:
    named = source.index.names.get(name, ())
    reads = [n for n in named if type(n.ctx) is not ast.Store or type(parent(n)) is ast.AugAssign]
    return sorted(reads, key=position)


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
