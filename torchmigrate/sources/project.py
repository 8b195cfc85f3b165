"""All the sources of one run, loaded only as questions reach them."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from operator import attrgetter

from torchmigrate.cores import has_spare_core
from torchmigrate.errands import Errand
from torchmigrate.errors import Unreadable
from torchmigrate.release import NEWEST, Release, SourceRelease, parse_release
from torchmigrate.sources.districts import districts
from torchmigrate.sources.source import Repairer, Source
from torchmigrate.sources.words import Entry, Role, Words, first_index
from torchmigrate.sources.workspace import SOURCE_SUFFIXES, Workspace

LEAST_FILES_FOR_INDEXER = 80
_IDENTIFIER = re.compile(r"[^\W\d]\w*")


class Project:
    def __init__(self, workspace: Workspace, target: Release = NEWEST) -> None:
        self.workspace = workspace
        self.repairers: Mapping[str, Repairer] = {}
        self.unselected_repairers: Mapping[str, Repairer] = {}
        self.target = target
        self.source_release = SourceRelease(None, "not yet inferred")
        self.sources = {
            path: Source(self, path) for path in workspace.files if path.endswith(SOURCE_SUFFIXES)
        }
        self.targets = frozenset(workspace.targets)
        self._named_by: dict[tuple[str, ...], set[Source]] = {}
        self._indexer: Errand | None = None

    @contextmanager
    def indexing_meanwhile(self) -> Iterator[None]:
        """Lets another process start on the words, if there are enough of them."""
        if len(self.sources) >= LEAST_FILES_FOR_INDEXER and has_spare_core():
            self._indexer = Errand(lambda: first_index(self.code))
        try:
            yield
        finally:
            if self._indexer:
                self._indexer.stop()

    def written_before(self, release: str) -> bool | None:
        """Whether the code is for a PyTorch older than `release`; None if nothing shows it."""
        source, change = self.source_release, parse_release(release)
        if source.release is None or (source.earliest or source.release) < change <= source.release:
            return None
        return source.release < change

    def may_predate(self, release: str) -> bool:
        """The same, but true also if nothing shows it."""
        return self.written_before(release) is not False

    def targets_at_least(self, release: str) -> bool:
        return self.target >= parse_release(release)

    def file(self, path: str) -> Source:
        """Any file of the project. One that is not Python has a `document`, but no tree."""
        return self.sources.get(path) or Source(self, path)

    def mentions(self, word: str) -> bool:
        return bool(self.containing(word))

    def target_mentions(self, *words: str) -> bool:
        """Whether a file that is to be migrated has one of the words."""
        found = (entry for word in words for entry in self._target_words.find(word, Role.ANY))
        return any(source.path in self.targets for source, _ in found)

    def mentioning(self, word: str) -> Iterator[Source]:
        """The sources that parse and may contain the identifier `word`."""
        return parsed(source for source, _ in self.containing(word))

    def matching(self, word: str, pattern: bytes) -> Iterator[Source]:
        """Those of them whose text also matches a pattern. The others are not parsed."""
        return parsed(self.sifted(word, pattern))

    def sifted(self, word: str, pattern: bytes) -> Iterator[Source]:
        """The same before parsing, for a caller that rules out more of them first."""
        return (source for source, code in self.containing(word) if re.search(pattern, code))

    def containing(self, word: str, role: Role = Role.ANY) -> Sequence[Entry]:
        """The entries of `code` that have the word. Sift them further, then have them `parsed`."""
        return self.words.find(word, role)

    def spelling(self, snippet: str) -> Iterator[Entry]:
        """The entries that have this very text, such as `torch.eig(` or `.data[0]`."""
        return self.words.within(_IDENTIFIER.findall(snippet)[-1], snippet.encode())

    def defining(self, name: str) -> list[Source]:
        """The sources, not yet parsed, that may have a `def` of this name."""
        return [source for source, _ in self.containing(name, Role.FUNCTION)]

    def dotting(self, name: str) -> list[Source]:
        """The sources, not yet parsed, that may have an attribute of this name."""
        found = (*self.containing(name, Role.ATTRIBUTE), *self.containing(name, Role.OWN_ATTRIBUTE))
        return sorted({source for source, _ in found}, key=attrgetter("path"))

    def far_from(self, home: Source, sources: Iterable[Source]) -> set[str]:
        """The other districts in which one of these sources may import from `home`."""
        far = (source for source in sources if source.district != home.district)
        return {source.district for source in far if self.may_import(source, home.folder)}

    def may_import(self, source: Source, folder: str) -> bool:
        """From another district, that takes a shared top folder, or naming the way there."""
        top, *inner = folder.split("/")
        if not top or source.district == self.districts.get(folder, source.district):
            return True
        # A folder such as `src` is put on the path, so imports start inside it.
        is_package = f"{top}/__init__.py" in self.sources
        return source in self._naming(top, *([] if is_package else inner[:1]))

    def _naming(self, *folders: str) -> set[Source]:
        """The sources inside the first folder, and those that mention any."""
        if folders not in self._named_by:
            prefix = f"{folders[0]}/"
            inside = {each for path, each in self.sources.items() if path.startswith(prefix)}
            mentioning = {source for word in folders for source, _ in self.containing(word)}
            self._named_by[folders] = inside | mentioning
        return self._named_by[folders]

    def attributes_named(self, name: str) -> Iterator[ast.Attribute]:
        for source in self.dotting(name):
            if not source.problem:
                yield from source.index.attributes.get(name, ())

    @cached_property
    def code(self) -> list[Entry]:
        """Each readable source with its unparsed code, for cheap searches."""
        return list(_entries(self.sources.values()))

    @cached_property
    def districts(self) -> dict[str, str]:
        """The district of each folder. Nearly every project is a single one."""
        sizes: Counter[str] = Counter()
        for source in self.sources.values():
            sizes[source.folder] += source.size
        return districts(sizes)

    @cached_property
    def is_divided(self) -> bool:
        return len(set(self.districts.values())) > 1

    @cached_property
    def words(self) -> Words:
        words = Words(self.code, self._indexer)
        if self._is_mostly_targets:
            words.index()  # So many files will ask for more than plain searches are good for.
        return words

    @cached_property
    def _target_words(self) -> Words:
        """A check of a few files should not have to read all the others."""
        if self._is_mostly_targets:
            return self.words
        return Words([*_entries(self.sources[it] for it in self.targets if it in self.sources)])

    @property
    def _is_mostly_targets(self) -> bool:
        return 2 * len(self.targets) > len(self.sources)


def _entries(sources: Iterable[Source]) -> Iterator[Entry]:
    for source in sources:
        with suppress(Unreadable, UnicodeError):
            yield source, source.document.text.encode() if source.is_notebook else source.content


def parsed(sources: Iterable[Source], district: str | None = None) -> Iterator[Source]:
    """Those that parse, of one district if it is given. Each is parsed when it is reached."""
    return (each for each in sources if district in (None, each.district) and not each.problem)


def parsed_near(home: Source, sources: Iterable[Source]) -> Iterator[Source]:
    """Those that parse and can be in one program with a file."""
    may_import = home.project.may_import
    return parsed(
        it for it in sources if may_import(home, it.folder) or may_import(it, home.folder)
    )
