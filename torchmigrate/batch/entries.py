"""The repositories that the user asked for: folders and git URLs."""

import hashlib
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from torchmigrate.batch.credentials import without_credentials
from torchmigrate.errors import Refusal

_URL = re.compile(r"(?:https?|ssh|git|git\+ssh|file)://(?!-)|\w[^/\s:@]*@\w[\w.-]*:(?!-)")
_COMMENT = re.compile(r"(?:^|\s)#.*")


@dataclass(frozen=True)
class Entry:
    source: str
    """As the user wrote it, less any credentials."""
    name: str
    """A file name that is the same in every run and differs between forks."""
    location: str = field(repr=False)
    """An absolute path, or the URL with its credentials."""
    is_url: bool


def read_list(path: Path) -> list[str]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise Refusal(f"cannot read the list {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise Refusal(f"the list {path} is not UTF-8 text; save it as UTF-8") from error
    if "\0" in text:
        raise Refusal(f"the list {path} is not UTF-8 text; save it as UTF-8")
    lines = (_COMMENT.sub("", line).strip() for line in text.splitlines())
    return [line for line in lines if line]


def parse_entries(texts: Iterable[str]) -> list[Entry]:
    """One entry for each repository, however often and however it is spelled."""
    entries: dict[str, Entry] = {}
    for entry in map(_parse, texts):
        entries.setdefault(entry.name, entry)
    return list(entries.values())


def _parse(text: str) -> Entry:
    if not text.strip():
        raise Refusal("a repository's name is empty; write . for the current folder")
    source = without_credentials(text)
    try:
        os.fsencode(text)
    except UnicodeError as error:
        raise Refusal(f"this locale cannot spell {source}; use a UTF-8 locale") from error
    if _URL.match(text):
        identity = source.rstrip("/").removesuffix(".git").rstrip("/")
        return Entry(source, _name(identity), text, is_url=True)
    location = os.path.realpath(os.path.expanduser(text))
    identity = location if source == text else source
    return Entry(source, _name(identity), location, is_url=False)


def _name(identity: str) -> str:
    owner_and_name = "-".join(re.split("[/:]", identity)[-2:])
    readable = re.sub(r"[^\w.]+", "-", owner_and_name, flags=re.ASCII)[-60:].strip("-.")
    digest = hashlib.sha256(os.fsencode(identity)).hexdigest()[:10]
    return f"{readable or 'repository'}-{digest}"
