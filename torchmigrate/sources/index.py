"""One walk over a syntax tree that links each node to its parent and scope, and files it."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, TypeVar

Node = TypeVar("Node", bound=ast.AST)

_LEAF_TYPES = {"identifier", "string", "int", "constant", "expr_context", "operator", "boolop",
               "unaryop", "cmpop"}  # fmt: skip
_NAMED_TYPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.ExceptHandler,
                ast.MatchAs, ast.MatchStar)  # fmt: skip
FUNCTIONS = {ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda}
COMPREHENSIONS = {ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp}
_BORDERS = {ast.ClassDef, ast.comprehension, *FUNCTIONS, *COMPREHENSIONS}


class _ChildFields(dict[type, tuple[str, ...]]):
    """The fields that can hold nodes, read from the grammar rule in each class's docstring."""

    def __missing__(self, kind: type) -> tuple[str, ...]:
        declared = re.findall(r"(\w+)[?*]* (\w+)[,)]", kind.__doc__ or "")
        self[kind] = tuple(field for held, field in declared if held not in _LEAF_TYPES)
        return self[kind]


_CHILD_FIELDS = _ChildFields()


class Index:
    def __init__(self, tree: ast.Module, source: object) -> None:
        self.tree = tree
        self._by_type: dict[type, list[Any]] = defaultdict(list)
        by_type, child_fields = self._by_type, _CHILD_FIELDS
        nodes: list[Any] = [tree]
        self.nodes: Sequence[ast.AST] = nodes
        add = nodes.append
        vars(tree).update(parent=None, scope=tree, source=source)
        # The hottest loop of a run, so it avoids ast.walk and its generators.
        for node in nodes:
            kind = type(node)
            by_type[kind].append(node)
            if not (fields := child_fields[kind]):
                continue
            scope = node.scope
            for field in fields:
                held = getattr(node, field)
                if type(held) is list:
                    for child in held:
                        if child is not None:
                            child.parent = node
                            child.scope = scope
                            add(child)
                elif held is not None:
                    held.parent = node
                    held.scope = scope
                    add(held)
            if kind in _BORDERS:
                _cross_border(node, source)
        for parameter in by_type[ast.arg]:
            parameter.scope = parameter.parent.parent
        # The walk goes level by level, so it ends on the deepest.
        deepest, self.depth = nodes[-1], 0
        while deepest := deepest.parent:
            self.depth += 1

    def of_type(self, kind: type[Node]) -> Sequence[Node]:
        return self._by_type.get(kind, ())

    @cached_property
    def names(self) -> dict[str, list[ast.Name]]:
        found: dict[str, list[ast.Name]] = {}
        for node in self.of_type(ast.Name):
            found.setdefault(node.id, []).append(node)
        return found

    @cached_property
    def attributes(self) -> dict[str, list[ast.Attribute]]:
        found: dict[str, list[ast.Attribute]] = {}
        for node in self.of_type(ast.Attribute):
            found.setdefault(node.attr, []).append(node)
        return found

    @cached_property
    def keywords(self) -> dict[str | None, list[ast.keyword]]:
        found: dict[str | None, list[ast.keyword]] = {}
        for node in self.of_type(ast.keyword):
            found.setdefault(node.arg, []).append(node)
        return found

    @cached_property
    def declarations(self) -> dict[str, list[ast.AST]]:
        """What binds a name without being an `ast.Name`. Star imports are under `*`."""
        found: dict[str, list[ast.AST]] = {}
        for parameter in self.of_type(ast.arg):
            found.setdefault(parameter.arg, []).append(parameter)
        for alias in self.of_type(ast.alias):
            found.setdefault(bound_name(alias), []).append(alias)
        for kind in _NAMED_TYPES:
            for node in self._by_type.get(kind, ()):
                if node.name:
                    found.setdefault(node.name, []).append(node)
        return found

    @cached_property
    def renamed_imports(self) -> dict[str, list[str]]:
        """From the last part of an imported name to the names that `as` gives it."""
        found: dict[str, list[str]] = {}
        for alias in self.of_type(ast.alias):
            imported = alias.name.rpartition(".")[2]
            if alias.asname and alias.asname not in (imported, *found.get(imported, ())):
                found.setdefault(imported, []).append(alias.asname)
        return found

    def mentions(self, word: str) -> list[ast.Name | ast.Attribute]:
        """The names and attributes spelled `word`, or imported as something else from it."""
        found: list[ast.Name | ast.Attribute] = [*self.attributes.get(word, ())]
        for spelling in (word, *self.renamed_imports.get(word, ())):
            found += self.names.get(spelling, ())
        return found


def children(node: ast.AST) -> list[ast.AST]:
    """Like `ast.iter_child_nodes`, but faster, and without operators and contexts."""
    found: list[ast.AST] = []
    for field in _CHILD_FIELDS[type(node)]:
        held = getattr(node, field)
        found += filter(None, held if type(held) is list else (held,))
    return found


def _cross_border(node: Any, source: object) -> None:
    """Defaults, decorators, bases and a comprehension's first iterable belong further out."""
    kind = type(node)
    if kind is ast.comprehension:
        if node is node.parent.generators[0]:
            node.iter.scope = node.parent.scope
        return
    node.source = source
    if kind in COMPREHENSIONS:
        inside: Iterable[Any] = ast.iter_child_nodes(node)
    else:
        inside = [node.body] if kind is ast.Lambda else node.body
    for child in inside:
        child.scope = node


def bound_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]
