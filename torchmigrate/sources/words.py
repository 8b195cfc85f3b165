"""Which files spell a word, and in what role, so that a search parses only those."""

from collections import defaultdict
from collections.abc import Sequence
from enum import Enum

from torchmigrate.sources.source import Source

Entry = tuple[Source, bytes]

# Building the index costs about as much as this many searches of the plain text.
_SEARCHES_BEFORE_INDEXING = 30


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

    def __init__(self, code: Sequence[Entry]) -> None:
        self._code = code
        self._index: dict[bytes, list[int]] | None = None
        self._found: dict[tuple[str, Role], list[Entry]] = {}

    def find(self, word: str, role: Role) -> Sequence[Entry]:
        if (word, role) not in self._found:
            self._found[word, role] = self._search(word.encode(), role)
        return self._found[word, role]

    def expect(self, searches: int) -> None:
        """Build the index at once if that many more searches would lead to it."""
        if len(self._found) + searches > _SEARCHES_BEFORE_INDEXING:
            self.index()

    def _search(self, word: bytes, role: Role) -> list[Entry]:
        spellings = [mark + word for mark in ([role] if role else _MARKS)]
        self.expect(1)
        if self._index is None:
            candidates = self.find(word.decode(), Role.ANY) if role else self._code
            return [entry for entry in candidates if _spells(entry[1], word, spellings)]
        places = {place for spelling in spellings for place in self._index.get(spelling, ())}
        return [self._code[place] for place in sorted(places)]

    def index(self) -> None:
        if self._index is None:
            index = self._index = defaultdict(list)
            for place, (_, text) in enumerate(self._code):
                for word in _marked_words(text):
                    index[word].append(place)


def _spells(code: bytes, word: bytes, spellings: Sequence[bytes]) -> bool:
    """Reads only the lines that hold the word's letters."""
    end = 0
    while (found := code.find(word, end)) >= 0:
        start = max(code.rfind(b"\n", 0, found), 0)
        end = code.find(b"\n", found) + 1 or len(code)
        if not _marked_words(code[start:end]).isdisjoint(spellings):
            return True
    return False


def _marked_words(code: bytes) -> set[bytes]:
    """Each word, after the mark of its role if it has one."""
    text = code.translate(_KEEP_WORDS).replace(b"def ", b"def " + Role.FUNCTION)
    text = text.replace(b" self.", b" self " + Role.OWN_ATTRIBUTE).replace(b".", b" .")
    return set(text.split())
