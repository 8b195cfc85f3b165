"""A file's import statements as plain text, so that a search for importers parses few files."""

import re
from collections.abc import Iterator

from torchmigrate.analysis.memo import memo
from torchmigrate.sources.project import Project
from torchmigrate.sources.source import Source

_FROM_IMPORT_ON = re.compile(rb"import\b[\s\\]*(?:\((?:[^)#]+|#.*)*|(?:[^\\\n]+|\\\s*)*)")


def sources_importing(project: Project, word: str, pattern: bytes = b"") -> Iterator[Source]:
    """The sources, not yet parsed, whose imports spell a word and match a pattern."""
    spelled, search = word.encode(), re.compile(pattern).search
    for source, code in project.containing(word):
        if spelled in (statements := _statements(code)) and search(statements):
            yield source


@memo
def imported_words(code: bytes) -> set[bytes]:
    """Those after `import`, and `*`."""
    listed = b" ".join(_FROM_IMPORT_ON.findall(_statements(code)))
    return set(re.findall(rb"[\w\x80-\xff]+|\*", listed))


@memo
def _statements(code: bytes) -> bytes:
    """Also whatever reads like one in a comment or string."""
    return b"\n".join(
        code[_start_of_line(code, found.start()) : found.end()]
        for found in _FROM_IMPORT_ON.finditer(code)
    )


def _start_of_line(code: bytes, offset: int) -> int:
    """Of the first, where a backslash joins lines."""
    start = code.rfind(b"\n", 0, offset) + 1
    is_joined = code.endswith((b"\\\n", b"\\\r\n"), 0, start)
    return _start_of_line(code, start - 1) if is_joined else start
