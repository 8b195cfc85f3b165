"""Gives each codemod the nodes that it asked for, out of a file's index."""

import ast
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from torchmigrate.analysis.modules import Module
from torchmigrate.analysis.names import imported_name, qualified_name, referents
from torchmigrate.analysis.syntax import call_of, is_read
from torchmigrate.engine.codemod import Codemod, Outcomes, Trigger
from torchmigrate.sources.index import Index

Handler = tuple[Codemod, Callable[[Any], Outcomes]]
Job = tuple[Sequence[Handler], Sequence[ast.AST]]


class Dispatcher:
    def __init__(self, codemods: Sequence[Codemod]) -> None:
        self._handlers: dict[Trigger, dict[Any, list[Handler]]] = {each: {} for each in Trigger}
        for codemod in codemods:
            for trigger, key, handle in codemod.subscriptions:
                self._handlers[trigger].setdefault(key, []).append((codemod, handle))
        dotted = [*self._handlers[Trigger.REFERENCE], *self._handlers[Trigger.CALL]]
        self._last_words = {name.rpartition(".")[2] for name in dotted}

    def project_handlers(self) -> Sequence[Handler]:
        return self._handlers[Trigger.PROJECT].get(None, ())

    def jobs(self, index: Index) -> Iterator[Job]:
        yield from self._on_library_objects(index)
        yield from self._on_words(Trigger.ATTRIBUTE, index.attributes)
        yield from self._on_words(Trigger.KEYWORD, index.keywords)
        for handlers, named in self._on_words(Trigger.METHOD, index.attributes):
            yield handlers, _calls([each for each in named if not _is_in_module(each)])
        for kind, handlers in self._handlers[Trigger.NODE].items():
            yield handlers, index.of_type(kind)
        on_import = self._handlers[Trigger.IMPORT]
        for alias in index.of_type(ast.alias):
            dotted = imported_name(alias)
            while dotted:
                if dotted in on_import:
                    yield on_import[dotted], [alias]
                dotted = dotted.rpartition(".")[0]

    def _on_words(self, trigger: Trigger, nodes: dict[Any, Any]) -> Iterator[Job]:
        handlers = self._handlers[trigger]
        return ((handlers[word], nodes[word]) for word in nodes if word in handlers)

    def _on_library_objects(self, index: Index) -> Iterator[Job]:
        spelled = self._last_words.intersection
        words = spelled(index.attributes) | spelled(index.names) | spelled(index.renamed_imports)
        references: dict[str | None, dict[ast.AST, None]] = {}
        for word in sorted(words):
            for node in filter(is_read, index.mentions(word)):
                references.setdefault(qualified_name(node), {})[node] = None
        for dotted, nodes in references.items():
            if handlers := self._handlers[Trigger.REFERENCE].get(dotted):
                yield handlers, list(nodes)
            if handlers := self._handlers[Trigger.CALL].get(dotted):
                yield handlers, _calls(list(nodes))


def _is_in_module(attribute: ast.AST) -> bool:
    """`utils.backward(loss)` calls a function, whether `utils` is a library or the project's."""
    owners = referents(vars(attribute)["value"])
    return bool(qualified_name(attribute)) or {*map(type, owners)} == {Module}


def _calls(functions: Sequence[ast.AST]) -> list[ast.Call]:
    return list(filter(None, map(call_of, functions)))
