"""All the sources of one run, loaded only as questions reach them."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from torchmigrate.errors import Unreadable
from torchmigrate.release import NEWEST, Release, SourceRelease, parse_release
from torchmigrate.sources.source import Repairer, Source
from torchmigrate.sources.workspace import SOURCE_SUFFIXES, Workspace

# Building the word index costs about as much as this many searches of the plain text.
_SEARCHES_BEFORE_INDEXING = 30
_WORDS_ONLY = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte == ord("_") else ord(" ")
    for byte in range(256)
)


class Project:
    def __init__(
        self, workspace: Workspace, repairers: Mapping[str, Repairer], target: Release = NEWEST
    ) -> None:
        self.workspace = workspace
        self.repairers = repairers
        self.target = target
        self.source_release = SourceRelease(None, "not yet inferred")
        self.sources = {
            path: Source(self, path) for path in workspace.files if path.endswith(SOURCE_SUFFIXES)
        }
        self.targets = frozenset(workspace.targets)
        self._searches = 0

    def written_before(self, release: str) -> bool | None:
        """Whether the code is for a PyTorch older than `release`; None if nothing shows it."""
        written_for = self.source_release.release
        return None if written_for is None else written_for < parse_release(release)

    def targets_at_least(self, release: str) -> bool:
        return self.target >= parse_release(release)

    def file(self, path: str) -> Source:
        """Any file of the project. One that is not Python has a `document`, but no tree."""
        return self.sources.get(path) or Source(self, path)

    def mentioning(self, word: str) -> list[Source]:
        """The sources that parse and may contain the identifier `word`."""
        return [source for source, _ in self._containing(word) if not source.problem]

    def matching(self, word: str, pattern: bytes) -> list[Source]:
        """Those of them whose text also matches a pattern. The others are not parsed."""
        search = re.compile(pattern).search
        found = [source for source, code in self._containing(word) if search(code)]
        return [source for source in found if not source.problem]

    def _containing(self, word: str) -> Sequence[tuple[Source, bytes]]:
        spelled = word.encode()
        self._searches += 1
        if self._searches > _SEARCHES_BEFORE_INDEXING and word.isascii():
            return self._by_word.get(spelled, ())
        candidates = [entry for entry in self.code if spelled in entry[1]]
        return [entry for entry in candidates if not word.isascii() or spelled in _words(entry[1])]

    def attributes_named(self, name: str) -> Iterator[ast.Attribute]:
        dotted = f".{name}".encode()
        for source, code in self._containing(name):
            if dotted in code and not source.problem:
                yield from source.index.attributes.get(name, ())

    @cached_property
    def code(self) -> list[tuple[Source, bytes]]:
        """Each readable source with its unparsed code, for cheap searches."""
        found = []
        for source in self.sources.values():
            try:
                code = source.document.text.encode() if source.is_notebook else source.content
            except (Unreadable, UnicodeError):
                continue
            found.append((source, code))
        return found

    @cached_property
    def _by_word(self) -> dict[bytes, list[tuple[Source, bytes]]]:
        found: dict[bytes, list[tuple[Source, bytes]]] = defaultdict(list)
        for entry in self.code:
            for word in set(_words(entry[1])):
                found[word].append(entry)
        return found


def _words(code: bytes) -> list[bytes]:
    return code.translate(_WORDS_ONLY).split()
