"""Which files spell a word, and in what role, so that a search parses only those."""

import marshal
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum
from itertools import accumulate

from torchmigrate.errands import Errand
from torchmigrate.sources.source import Source

Entry = tuple[Source, bytes]
_Index = dict[bytes, list[int]]

# Building the index costs about as much as this many searches of the plain text.
_SEARCHES_BEFORE_INDEXING = 30
# About what can be indexed while the codemods are imported.
_HEAD_START_BYTES = 1_500_000


class Role(bytes, Enum):
    ANY = b""
    ATTRIBUTE = b"."
    """Of anything but `self`."""
    OWN_ATTRIBUTE = b"\1"
    FUNCTION = b"\2"
    """After `def`."""


_MARKS = [role.value for role in Role]
_KEEP_WORDS = bytes(
    byte if byte > 127 or chr(byte).isalnum() or bytes([byte]) in (b"_", *_MARKS) else ord(" ")
    for byte in range(256)
)


class Words:
    """Searches the text until that has cost about as much as an index, then builds one."""

    def __init__(self, code: Sequence[Entry], indexer: Errand | None = None) -> None:
        """The `indexer` is at work on `first_index` of the same files."""
        self._code = code
        self._indexer = indexer
        self._indexes: list[_Index] = []
        self._found: dict[tuple[str, Role], list[Entry]] = {}

    def find(self, word: str, role: Role) -> Sequence[Entry]:
        if (word, role) not in self._found:
            self._found[word, role] = self._search(word.encode(), role)
        return self._found[word, role]

    def within(self, word: str, text: bytes) -> Iterator[Entry]:
        """Those that have the word and a text around it, which is the quicker to search for."""
        if self._indexes:
            return (entry for entry in self.find(word, Role.ANY) if text in entry[1])
        spelled = word.encode()
        return (it for it in self._code if text in it[1] and _spells(it[1], spelled, Role.ANY))

    def expect(self, searches: int) -> None:
        """Build the index at once if that many more searches would lead to it."""
        if len(self._found) + searches > _SEARCHES_BEFORE_INDEXING:
            self.index()

    def _search(self, word: bytes, role: Role) -> list[Entry]:
        self.expect(1)
        if not self._indexes:
            candidates = self.find(word.decode(), Role.ANY) if role else self._code
            return [entry for entry in candidates if _spells(entry[1], word, role)]
        spellings = _spellings(word, role)
        places = {at for index in self._indexes for it in spellings for at in index.get(it, ())}
        return [self._code[place] for place in sorted(places)]

    def index(self) -> None:
        if self._indexes:
            return
        code, first = self._code, _first_share(self._code) if self._indexer else 0
        rest = _index(code, range(first, len(code)))
        self._indexes = [self._received() or _index(code, range(first)), rest]

    def _received(self) -> _Index | None:
        parcel = self._indexer.result() if self._indexer else None
        sizes, index = marshal.loads(parcel) if parcel else ((), None)
        # It has read the files for itself, and one may have changed since.
        return index if sizes == _sizes(self._code) else None


def first_index(code: Sequence[Entry]) -> bytes:
    return marshal.dumps((_sizes(code), _index(code, range(_first_share(code)))))


def _first_share(code: Sequence[Entry]) -> int:
    """How many files the indexer takes, so that both processes end together."""
    ends = list(accumulate(_sizes(code), initial=0))
    return bisect_right(ends, (ends[-1] + _HEAD_START_BYTES) // 2) - 1


def _sizes(code: Sequence[Entry]) -> list[int]:
    return [len(text) for _, text in code]


def _index(code: Sequence[Entry], places: range) -> _Index:
    index = defaultdict(list)
    for place in places:
        for word in _marked_words(code[place][1]):
            index[word].append(place)
    return dict(index)


def _spellings(word: bytes, role: Role) -> list[bytes]:
    return [mark + word for mark in ([role] if role else _MARKS)]


def _spells(code: bytes, word: bytes, role: Role) -> bool:
    """Reads only the lines that hold the word's letters."""
    end = 0
    while (found := code.find(word, end)) >= 0:
        start = max(code.rfind(b"\n", 0, found), 0)
        end = code.find(b"\n", found) + 1 or len(code)
        if not _marked_words(code[start:end]).isdisjoint(_spellings(word, role)):
            return True
    return False


def _marked_words(code: bytes) -> set[bytes]:
    """Each word, after the mark of its role if it has one."""
    text = code.translate(_KEEP_WORDS).replace(b"def ", b"def " + Role.FUNCTION)
    text = text.replace(b" self.", b" self " + Role.OWN_ATTRIBUTE).replace(b".", b" .")
    return set(text.split())
