"""Writes a plan's files all or not at all.

New contents and copies of the old ones go into a journal folder first. Only when they are all
there does each file get renamed into place. The next run undoes a journal that a killed one left.
"""

import json
import os
import shutil
import stat
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from torchmigrate.errors import Refusal
from torchmigrate.plan import JOURNAL, Plan


@contextmanager
def exclusive(root: Path) -> Iterator[None]:
    """Keep other runs out of a project. The system lifts the lock when its holder dies."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    handle = os.open(root, os.O_RDONLY)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refusal(f"another torchmigrate is changing {root}; wait for it to end") from None
        except OSError:
            pass  # NFS and Lustre may not lock folders; creating the journal still excludes.
        yield
    finally:
        os.close(handle)


class _Manifest(NamedTuple):
    digests: dict[str, str]
    """The digest of each file's new content. A file's place here numbers its copies."""
    added: list[str]
    note: Any = None


class Journal:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = root / JOURNAL

    def exists(self) -> bool:
        return os.path.lexists(self._folder)

    @property
    def note(self) -> Any:
        """What the run that wrote this journal was doing besides writing files."""
        return self._manifest().note

    def prepare(self, plan: Plan, note: Any = None) -> None:
        """Take all the disk space that the change needs, and touch none of the user's files."""
        results = plan.results
        for path in results:
            self._check_writable(path, plan.originals[path])
        self._folder.mkdir()
        try:
            (self._folder / ".gitignore").write_text("*\n")
            for number, (path, content) in enumerate(results.items()):
                self._stage(number, self._root / path, content)
            digests = {path: sha256(content).hexdigest() for path, content in results.items()}
            added = [path for path in results if plan.originals[path] is None]
            draft = self._folder / "draft"
            draft.write_text(json.dumps(_Manifest(digests, added, note)._asdict()))
            draft.replace(self._folder / "manifest.json")
        except BaseException:
            self.close()
            raise

    def install(self) -> None:
        for number, path in enumerate(self._manifest().digests):
            target = self._root / path
            target.parent.mkdir(parents=True, exist_ok=True)
            os.replace(self._folder / f"{number}.new", target)

    def restore(self, keep: Collection[str] = ()) -> None:
        """Put back each file that still holds what was installed. Later edits stay."""
        manifest = self._manifest()
        for number, (path, digest) in enumerate(manifest.digests.items()):
            target = self._root / path
            if path in keep or not self._is_inside(path) or not target.is_file():
                continue
            if sha256(target.read_bytes()).hexdigest() != digest:
                continue
            if path in manifest.added:
                target.unlink()
            else:
                with suppress(FileNotFoundError):
                    os.replace(self._folder / f"{number}.old", target)

    def close(self) -> None:
        (self._folder / "manifest.json").unlink(missing_ok=True)
        shutil.rmtree(self._folder)

    def _manifest(self) -> _Manifest:
        damaged = Refusal(f"{self._folder} is not a journal that torchmigrate wrote; remove it")
        if self._folder.is_symlink():
            raise damaged
        try:
            return _Manifest(**json.loads((self._folder / "manifest.json").read_bytes()))
        except FileNotFoundError:
            return _Manifest({}, [])
        except (ValueError, TypeError) as error:
            raise damaged from error

    def _is_inside(self, path: str) -> bool:
        target = self._root.resolve() / path
        parts = Path(path.lower()).parts
        return not Path(path).anchor and ".git" not in parts and target.resolve() == target

    def _check_writable(self, path: str, original: bytes | None) -> None:
        target = self._root / path
        if not self._is_inside(path):
            raise Refusal(f"{path} leads through a symbolic link; leave it out with --exclude")
        if original is None:
            if os.path.lexists(target):
                raise Refusal(f"{path} is in the way of a file that migration adds; move it away")
            return
        if not target.is_file() or target.read_bytes() != original:
            raise Refusal(f"{path} changed while it was being migrated; run the command again")
        for place in (target, target.parent):
            if not (place.stat().st_mode & 0o222 and os.access(place, os.W_OK)):
                raise Refusal(f"{place} is read-only; make it writable or use --exclude")

    def _stage(self, number: int, target: Path, content: bytes) -> None:
        new = self._folder / f"{number}.new"
        new.write_bytes(content)
        if not target.exists():
            return
        shutil.copy2(target, self._folder / f"{number}.old")
        before = target.stat()
        for copy in (new, self._folder / f"{number}.old"):
            if sys.platform != "win32":
                with suppress(PermissionError):
                    os.chown(copy, before.st_uid, before.st_gid)
            copy.chmod(stat.S_IMODE(before.st_mode))


def write_plan(plan: Plan) -> None:
    """Edit the files in place, leaving git alone."""
    if not plan.steps:
        return
    journal = Journal(plan.root)
    journal.prepare(plan)
    try:
        journal.install()
    except BaseException:
        journal.restore()
        journal.close()
        raise
    journal.close()
