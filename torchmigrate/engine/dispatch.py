"""Gives each codemod the nodes that it asked for, out of a file's index."""

import ast
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from torchmigrate.analysis.names import imported_name, qualified_name, references_in
from torchmigrate.analysis.syntax import call_of
from torchmigrate.engine.codemod import Codemod, Outcomes, Trigger
from torchmigrate.sources.source import Source

Job = tuple[Codemod, Callable[[Any], Outcomes], Any]


class Dispatcher:
    def __init__(self, codemods: Sequence[Codemod]) -> None:
        self._handlers: dict[tuple[Trigger, Any], list[tuple[Codemod, Any]]] = {}
        for codemod in codemods:
            for trigger, key, handle in codemod.subscriptions:
                self._handlers.setdefault((trigger, key), []).append((codemod, handle))
        self._by_word: dict[str, list[tuple[Trigger, str]]] = {}
        for trigger, key in self._handlers:
            if isinstance(key, str) and trigger is not Trigger.IMPORT:
                self._by_word.setdefault(key.rpartition(".")[2], []).append((trigger, key))
        self._node_types = [key for trigger, key in self._handlers if trigger is Trigger.NODE]

    def project_handlers(self) -> Sequence[tuple[Codemod, Any]]:
        return self._handlers.get((Trigger.PROJECT, None), ())

    def jobs(self, source: Source) -> Iterator[Job]:
        for subscription, nodes in self._candidates(source):
            for codemod, handle in self._handlers.get(subscription, ()):
                for node in nodes:
                    yield codemod, handle, node

    def _candidates(
        self, source: Source
    ) -> Iterator[tuple[tuple[Trigger, Any], Sequence[ast.AST]]]:
        index = source.index
        tables: Iterable[Any] = (
            index.attributes,
            index.names,
            index.keywords,
            index.renamed_imports,
        )
        for word in sorted({word for table in tables for word in self._by_word.keys() & table}):
            for trigger, key in self._by_word[word]:
                yield (trigger, key), _matching(source, trigger, key)
        for kind in self._node_types:
            yield (Trigger.NODE, kind), index.of_type(kind)
        for alias in index.of_type(ast.alias):
            dotted = imported_name(alias)
            while dotted:
                if (Trigger.IMPORT, dotted) in self._handlers:
                    yield (Trigger.IMPORT, dotted), [alias]
                dotted = dotted.rpartition(".")[0]


def _matching(source: Source, trigger: Trigger, key: str) -> Sequence[ast.AST]:
    if trigger is Trigger.KEYWORD:
        return source.index.keywords.get(key, ())
    if trigger is Trigger.ATTRIBUTE:
        return source.index.attributes.get(key, ())
    if trigger is Trigger.METHOD:
        calls = filter(None, map(call_of, source.index.attributes.get(key, ())))
        return [call for call in calls if not qualified_name(call.func)]
    references = references_in(source, key)
    return references if trigger is Trigger.REFERENCE else [*filter(None, map(call_of, references))]
