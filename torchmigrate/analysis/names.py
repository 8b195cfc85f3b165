"""What a name or dotted name refers to, through aliases, star imports and re-exports."""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TypeGuard

from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.modules import Module, absolute_module, imported_from
from torchmigrate.analysis.scopes import bindings_by_scope, definitions, visible_bindings
from torchmigrate.analysis.syntax import (
    call_given,
    call_of,
    is_read,
    last_name,
    literal,
    parent,
    position,
    source_of,
)
from torchmigrate.sources.index import bound_name
from torchmigrate.sources.project import Project, parsed
from torchmigrate.sources.source import Source

Referent = str | Module | ast.AST
"""A library's object by dotted name, a module of the project, or a binding that is no import."""

# By the module that a name starts in, so that a pattern is compiled only if it is needed.
_SAME_OBJECT = {
    "torch.autograd.": [(r"(?:variable|function)\.(Variable|Function)\b", r"torch.autograd.\1")],
    "torch.nn.": [
        (r"(?:modules(?:\.[a-z_]+)?|parameter)\.([A-Z])", r"torch.nn.\1"),
        (r"parallel(?:\.data_parallel)?\.DataParallel\b", "torch.nn.DataParallel"),
    ],
    "torch.optim.": [(r"(?!lr_scheduler|swa_utils)[a-z_]+\.([A-Z])", r"torch.optim.\1")],
    "torch.utils.data.": [(r"(?:dataloader|dataset|sampler)\.([A-Z])", r"torch.utils.data.\1")],
    "torch.sparse.": [(r"torch\b", "torch")],
    "torch.functional.": [(r"F\b", "torch.nn.functional")],
    "torchvision.transforms.": [(r"transforms\.", "torchvision.transforms.")],
}
# What the names that each of these modules exports with `*` look like.
_STAR_EXPORTS = {
    "torch.autograd": r"Variable|Function|backward|grad|gradcheck|no_grad",
    "torch.nn": r"(?!Variable$|Function$|\w*Tensor$)[A-Z]\w+|init|functional|utils",
    "torch.optim": r"SGD|ASGD|Ada\w+|RMSprop|Rprop|LBFGS|Optimizer|lr_scheduler",
    "torch": r"[a-z]\w*|\w*Tensor",
    "__future__": r"$^",
}
_NAMING = {ast.Name, ast.Attribute, ast.alias}


@cache
def canonical(dotted: str) -> str:
    """The usual name of an object that torch exports in several places."""
    for module, spellings in _SAME_OBJECT.items():
        for pattern, replacement in spellings if dotted.startswith(module) else ():
            if found := re.match(pattern, dotted.removeprefix(module)):
                return found.expand(replacement) + found.string[found.end() :]
    return dotted


def qualified_name(node: ast.AST) -> str | None:
    """The library object that a dotted name is, such as `torch.nn.Linear` or `builtins.len`.

    It follows imports but not assignments; `values.library_name` follows those too.
    """
    return _one_name(referents(node)) if type(node) in _NAMING else None


def is_call_of(node: ast.AST | None, *dotted: str) -> TypeGuard[ast.Call]:
    return type(node) is ast.Call and qualified_name(node.func) in dotted


def is_passed_to(node: ast.AST, *dotted: str) -> bool:
    """Whether it is an argument of one of these library functions."""
    return is_call_of(call_given(node), *dotted)


def type_test_of(cls: ast.AST) -> ast.Call | None:
    """The call of `isinstance` that names a class, alone or in a tuple."""
    classes = parent(cls) if type(parent(cls)) is ast.Tuple else cls
    test = call_given(classes)
    return test if is_call_of(test, "builtins.isinstance") and test.args[1:] == [classes] else None


def meaning_of(name: str, at: ast.AST) -> str | None:
    """What `qualified_name` would give for a name written at a node."""
    return _one_name(_through_imports(visible_bindings(name, at), name, source_of(at)))


def _one_name(found: Sequence[Referent]) -> str | None:
    return found[0] if len(found) == 1 and type(found[0]) is str else None


def referents(node: ast.AST) -> Sequence[Referent]:
    """Empty unless the node is a name, an import alias, or an attribute of a module."""
    found: Sequence[Referent] | None = node.__dict__.get("referents")
    if found is None:
        found = node.__dict__["referents"] = _resolve(node)
    return found


def _resolve(node: ast.AST) -> Sequence[Referent]:
    if isinstance(node, ast.Name):
        return _through_imports(definitions(node), node.id, source_of(node))
    if isinstance(node, ast.Attribute):
        owners = referents(node.value)
        if len(owners) == 1:
            return member(owners[0], node.attr)
        return _unique([each for owner in owners for each in member(owner, node.attr)])
    if isinstance(node, ast.alias):
        vars(node)["referents"] = ()  # Ends a circle of imports.
        return _imported(node)
    return ()


def _through_imports(bindings: Sequence[ast.AST], name: str, source: Source) -> Sequence[Referent]:
    if not bindings:
        return _unbound(source, name)
    if len(bindings) == 1:
        return referents(bindings[0]) if type(bindings[0]) is ast.alias else bindings
    if ast.alias not in map(type, bindings):
        return bindings
    return _unique(
        found
        for binding in bindings
        for found in (referents(binding) if isinstance(binding, ast.alias) else (binding,))
    )


def _unique(found: Iterable[Referent]) -> Sequence[Referent]:
    return tuple(dict.fromkeys(found))


def imported_name(alias: ast.alias) -> str:
    """The dotted name as the statement spells it; empty for a relative import."""
    statement = parent(alias)
    if not isinstance(statement, ast.ImportFrom):
        return alias.name
    return "" if statement.level else f"{statement.module}.{alias.name}"


def _imported(alias: ast.alias) -> Sequence[Referent]:
    statement = parent(alias)
    if isinstance(statement, ast.ImportFrom):
        owner = imported_from(statement)
        return member(owner, alias.name) if owner else ()
    module = absolute_module(source_of(alias), alias.name if alias.asname else bound_name(alias))
    return (canonical(module) if isinstance(module, str) else module,)


def member(owner: Referent, name: str) -> Sequence[Referent]:
    if isinstance(owner, str):
        return (canonical(f"{owner}.{name}"),)
    if not isinstance(owner, Module):
        return ()
    source, child = owner.source, owner.child(name)
    found = _global(source, name) if source else ()
    if child and all(isinstance(referent, str) for referent in found):
        return (child,)
    return found


def _global(source: Source, name: str) -> Sequence[Referent]:
    if bindings := bindings_by_scope(source, name).get(source.tree):
        return _through_imports(bindings, name, source)
    return _starred(source, name, set())


@memo
def _unbound(source: Source, name: str) -> Sequence[Referent]:
    found = _starred(source, name, set())
    if not found and hasattr(builtins, name):
        return (f"builtins.{name}",)
    return found


def _starred(source: Source, name: str, visited: set[Source]) -> Sequence[Referent]:
    """A project module's own definition outranks the guess that a library exports the name."""
    visited.add(source)
    guesses: list[Referent] = []
    for owner in _star_imported(source):
        if isinstance(owner, str):
            pattern = _STAR_EXPORTS.get(owner)
            if not hasattr(builtins, name) and (pattern is None or re.fullmatch(pattern, name)):
                guesses.append(canonical(f"{owner}.{name}"))
        elif owner and (other := owner.source) and other not in visited and _exports(other, name):
            if bindings := bindings_by_scope(other, name).get(other.tree):
                return _through_imports(bindings, name, other)
            if child := owner.child(name):
                return (child,)
            guesses += _starred(other, name, visited)
    certain = [found for found in guesses if not _is_guess(found, name)]
    return _unique(certain or guesses)


@memo
def _star_imported(source: Source) -> list[Module | str | None]:
    """Last first. Those made only for type checkers never run, and can span a whole project."""
    stars = sorted(source.index.declarations.get("*", ()), key=position, reverse=True)
    return [
        imported_from(statement)
        for statement in map(parent, stars)
        if isinstance(statement, ast.ImportFrom) and not _is_for_type_checkers(statement)
    ]


def _is_for_type_checkers(statement: ast.stmt) -> bool:
    above = parent(statement)
    is_checked = isinstance(above, ast.If) and statement in above.body
    return is_checked and last_name(vars(above)["test"]) == "TYPE_CHECKING"


def _is_guess(found: Referent, name: str) -> bool:
    return isinstance(found, str) and found.endswith(f".{name}") and found != "torch.nn"


def _exports(source: Source, name: str) -> bool:
    listed = public_names(source)
    return not name.startswith("_") if listed is None else name in listed


@memo
def public_names(source: Source) -> frozenset[str] | None:
    """The module's `__all__`, if that is one plain list."""
    uses = source.index.names.get("__all__", ())
    listed = getattr(parent(uses[0]), "value", None) if len(uses) == 1 else None
    if isinstance(listed, ast.List | ast.Tuple):
        return frozenset(literal(element) for element in listed.elts)
    return None


def references(
    project: Project, dotted: str, district: str | None = None
) -> Iterator[ast.Name | ast.Attribute]:
    """Every use of a library object in the project, or in one district."""
    sources = parsed((each for each, _ in project.containing(dotted.rpartition(".")[2])), district)
    return (node for source in sources for node in references_in(source, dotted))


def references_in(source: Source, dotted: str) -> list[ast.Name | ast.Attribute]:
    mentions = source.index.mentions(dotted.rpartition(".")[2])
    return [node for node in mentions if is_read(node) and qualified_name(node) == dotted]


def calls_in(source: Source, dotted: str) -> list[ast.Call]:
    """A file's direct calls of a library object."""
    return [call for call in map(call_of, references_in(source, dotted)) if call]


def name_of(binding: ast.AST) -> str:
    if type(binding) is ast.Name:
        return binding.id
    if type(binding) is ast.arg:
        return binding.arg
    return bound_name(binding) if type(binding) is ast.alias else str(vars(binding)["name"])
