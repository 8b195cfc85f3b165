"""Which files spell a word, and in what role, so that a search parses only those."""

from collections import defaultdict
from collections.abc import Sequence
from enum import Enum

from torchmigrate.sources.source import Source

Entry = tuple[Source, bytes]

# Building the index costs about as much as this many searches of the plain text.
_SEARCHES_BEFORE_INDEXING = 60


class Role(bytes, Enum):
    ANY = b""
    ATTRIBUTE = b"."
    """Of anything but `self`."""
    OWN_ATTRIBUTE = b"\1"
    FUNCTION = b"\2"
    """After `def`."""


_MARKS = b"".join(Role)
_KEEP_WORDS = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte in b"_" + _MARKS else ord(" ")
    for byte in range(256)
)


class Words:
    """Searches the text until that has cost about as much as an index, then builds one."""

    def __init__(self, code: Sequence[Entry]) -> None:
        self._code = code
        self._index: dict[bytes, list[int]] | None = None
        self._found: dict[tuple[str, Role], list[Entry]] = {}
        self._size = sum(len(text) for _, text in code)
        self._allowance = self._size

    def find(self, word: str, role: Role) -> Sequence[Entry]:
        if (word, role) not in self._found:
            self._found[word, role] = self._search(word.encode(), role)
        return self._found[word, role]

    def _search(self, word: bytes, role: Role) -> list[Entry]:
        spellings = [mark + word for mark in ([role] if role else Role)]
        if self._index is None:
            candidates = [entry for entry in self._code if word in entry[1]]
            self._allowance -= self._size // _SEARCHES_BEFORE_INDEXING
            self._allowance -= sum(len(text) for _, text in candidates)
            if self._allowance > 0:
                return [it for it in candidates if not _marked_words(it[1]).isdisjoint(spellings)]
        index = self.index()
        places = {place for spelling in spellings for place in index.get(spelling, ())}
        return [self._code[place] for place in sorted(places)]

    def index(self) -> dict[bytes, list[int]]:
        if self._index is None:
            index = self._index = defaultdict(list)
            for place, (_, text) in enumerate(self._code):
                for word in _marked_words(text):
                    index[word].append(place)
        return self._index


def _marked_words(code: bytes) -> set[bytes]:
    """Each word, after the mark of its role if it has one."""
    text = code.translate(_KEEP_WORDS).replace(b"def ", b"def " + Role.FUNCTION)
    text = text.replace(b" self.", b" self " + Role.OWN_ATTRIBUTE).replace(b".", b" .")
    return set(text.split())
