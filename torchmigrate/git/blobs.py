"""What git would store for a file's bytes, given its line-end rules and clean filters."""

import hashlib
import os
from collections.abc import Iterable, Mapping

from torchmigrate.git.checkout import Checkout
from torchmigrate.git.listing import Entry
from torchmigrate.git.process import query, records

_CONVERTING = ("filter", "ident", "working-tree-encoding")


def quoted(path: str) -> bytes:
    """A path in the C-style quotes that git's line-based inputs accept."""
    raw = os.fsencode(path)
    return b'"%s"' % raw.replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")


def nul_terminated(items: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(item) + b"\0" for item in items)


class Blobs:
    """Learns from each committed file how git converts it, so that few need a process."""

    def __init__(
        self,
        checkout: Checkout,
        originals: Mapping[str, bytes | None],
        committed: Mapping[str, Entry],
    ) -> None:
        self._checkout = checkout
        self._verbatim: set[str] = set()
        self._normalised: set[str] = set()
        known = {p: old for p, old in originals.items() if old is not None and p in committed}
        for path, content in known.items():
            if self.id_of(content) == committed[path].blob:
                self._verbatim.add(path)
            elif self.id_of(content.replace(b"\r\n", b"\n")) == committed[path].blob:
                self._normalised.add(path)
        converted = self._ids_on_disk([path for path in known if path not in self._verbatim])
        self.modified = {path for path, blob in converted.items() if blob != committed[path].blob}
        """The committed files whose working copy git would store differently."""
        filtered = self._filtered(originals)
        self._unfiltered = originals.keys() - filtered
        self._verbatim -= filtered
        self._normalised -= filtered

    def id_of(self, stored: bytes) -> str:
        algorithm = "sha1" if len(self._checkout.head) == 40 else "sha256"
        blob = b"blob %d\0%s" % (len(stored), stored)
        return hashlib.new(algorithm, blob, usedforsecurity=False).hexdigest()

    def stored(self, path: str, content: bytes) -> bytes:
        if path in self._verbatim or (path in self._unfiltered and b"\r" not in content):
            return content
        if path in self._normalised:
            return content.replace(b"\r\n", b"\n")
        blob = self._checkout.run("hash-object", "-w", "--stdin", f"--path={path}", stdin=content)
        return query(self._checkout.top, "cat-file", "blob", blob.decode().strip())

    def _ids_on_disk(self, paths: list[str]) -> dict[str, str]:
        if not paths:
            return {}
        listed = b"".join(quoted(path) + b"\n" for path in paths)
        ids = self._checkout.run("hash-object", "--stdin-paths", stdin=listed)
        return dict(zip(paths, ids.decode().split(), strict=True))

    def _filtered(self, paths: Iterable[str]) -> set[str]:
        asked = nul_terminated(paths)
        fields = records(
            self._checkout.run("check-attr", "-z", "--stdin", *_CONVERTING, stdin=asked)
        )
        values = zip(fields[::3], fields[2::3], strict=True)
        return {path for path, value in values if value not in ("unspecified", "unset")}
