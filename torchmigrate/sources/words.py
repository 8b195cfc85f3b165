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
        self._index: dict[bytes, list[Entry]] | None = None
        self._size = sum(len(text) for _, text in code)
        self._allowance = self._size

    def find(self, word: str, role: Role) -> Sequence[Entry]:
        spelled = word.encode()
        if self._index is None:
            candidates = [entry for entry in self._code if spelled in entry[1]]
            self._allowance -= self._size // _SEARCHES_BEFORE_INDEXING
            self._allowance -= sum(len(text) for _, text in candidates)
            if self._allowance > 0:
                return [entry for entry in candidates if role + spelled in _marked_words(entry[1])]
        return self.index().get(role + spelled, ())

    def index(self) -> dict[bytes, list[Entry]]:
        if self._index is None:
            self._index = defaultdict(list)
            for entry in self._code:
                for word in _marked_words(entry[1]):
                    self._index[word].append(entry)
        return self._index


def _marked_words(code: bytes) -> set[bytes]:
    """Each word, bare and after the mark of each role that it has."""
    text = code.translate(_KEEP_WORDS).replace(b"def ", b"def " + Role.FUNCTION)
    text = text.replace(b" self.", b" self " + Role.OWN_ATTRIBUTE).replace(b".", b" .")
    marked = set(text.split())
    return marked.union(b" ".join(marked).translate(None, _MARKS).split())
