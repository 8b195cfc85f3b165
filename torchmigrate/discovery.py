"""From the paths that a user names to the project around them."""

import os
import tempfile
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path

from torchmigrate.errors import Refusal
from torchmigrate.git import listing
from torchmigrate.plan import Skipped
from torchmigrate.sources.selection import INSTALLED, Exclusions, Sieve
from torchmigrate.sources.workspace import SOURCE_SUFFIXES, Workspace

_PROJECT_MARKS = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt")


@dataclass(frozen=True)
class Scope:
    """A project, and the part of it that the user named."""

    root: Path
    named: Sequence[str]
    """Files and folders relative to `root`, which itself is "."."""
    tracked: Collection[str] | None
    """The files in git's index, or None if the project is a plain folder."""

    def holds(self, path: str) -> bool:
        while path and path not in self._names:
            path = path.rpartition("/")[0]
        return bool(path) or "." in self._names

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(self.named)


def find_scopes(paths: Sequence[Path]) -> list[Scope]:
    """One scope for each project that the paths lie in."""
    tops: dict[Path, Path | None] = {}
    tracked: dict[Path, set[str]] = {}
    named: dict[Path, list[str]] = {}
    for path in map(_located, paths):
        folder = path if path.is_dir() else path.parent
        if folder not in tops:
            tops[folder] = listing.top_level(folder)
        top = tops[folder]
        if top and top not in tracked:
            tracked[top] = listing.tracked_files(top)
        root = top if top and _belongs(path, top, tracked[top]) else _plain_root(path, top)
        named.setdefault(root, []).append(path.relative_to(root).as_posix())
    return [Scope(root, names, tracked.get(root)) for root, names in named.items()]


def open_workspace(
    scope: Scope, exclude: Sequence[str] = (), *, tracked_only: bool = False
) -> Workspace:
    """List a project's files. `tracked_only` spares untracked ones, unless they were named."""
    sieve = Sieve(scope.root)
    if scope.tracked is None:
        files = sieve.plain_files(sieve.walk(importable_only=_is_loose(scope)))
    else:
        files = sieve.plain_files({*scope.tracked, *listing.untracked_files(scope.root)})
    skipped = {entry for entry in sieve.skipped if _concerns(scope, entry.path)}
    skipped.update(_ignored(scope, files, skipped))

    exclusions = Exclusions(scope.root, exclude)
    skipped = {entry for entry in skipped if not exclusions.covering(entry.path)}
    targets = []
    asked = list(filter(scope.holds, files))
    strays = _strays(scope, asked) if tracked_only else set()
    for path in asked:
        if covering := exclusions.covering(path):
            spared = Skipped(covering, "excluded", needs_person=False)
        elif path in strays:
            spared = Skipped(path, "not tracked by git; commit it to have it migrated", False)
        else:
            targets.append(path)
            continue
        if path.endswith(SOURCE_SUFFIXES):
            skipped.add(spared)

    if scope.tracked is None:
        return Workspace(scope.root, files, targets, sorted(skipped))
    last_edited = cache(partial(listing.last_edited, scope.root))
    was_applied = cache(partial(listing.has_commit_by, scope.root))
    return Workspace(scope.root, files, targets, sorted(skipped), last_edited, was_applied)


def _located(path: Path) -> Path:
    """An absolute path. A link to a file stays a link, so that it is not written through."""
    if not os.path.lexists(path):
        raise Refusal(f"{path} does not exist")
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _belongs(path: Path, top: Path, tracked: Collection[str]) -> bool:
    """Whether a path is part of its repository, and not merely stored inside it."""
    folder = path if path.is_dir() else path.parent
    prefix = f"{folder.relative_to(top).as_posix()}/"
    if folder == top or any(name.startswith(prefix) for name in tracked):
        return True
    # A file in a new folder of a Python project is that project's work in progress.
    return path != folder and _has_sources(tracked) and not _is_marked(_plain_root(path, top))


def _has_sources(paths: Iterable[str]) -> bool:
    return any(path.endswith(SOURCE_SUFFIXES) for path in paths)


def _plain_root(path: Path, foreign_top: Path | None) -> Path:
    """The nearest folder with a project's files; else the one named, or a file's import root."""
    folder = path if path.is_dir() else path.parent
    shared = (foreign_top, Path.home(), Path(tempfile.gettempdir()).resolve(), Path(path.anchor))
    candidates = [folder]
    for parent in folder.parents:
        if folder in shared or parent in shared or parent.name in INSTALLED:
            break
        candidates.append(parent)
    if marked := next(filter(_is_marked, candidates), None):
        return marked
    if path.is_dir():
        return path
    return next((c for c in candidates if not (c / "__init__.py").exists()), candidates[-1])


def _is_marked(folder: Path) -> bool:
    return any(os.path.isfile(folder / mark) for mark in _PROJECT_MARKS)


def _is_loose(scope: Scope) -> bool:
    """Whether only files were named, in a folder that may hold anything, such as a home."""
    return not _is_marked(scope.root) and all((scope.root / n).is_file() for n in scope.named)


def _strays(scope: Scope, asked: Sequence[str]) -> set[str]:
    """Untracked files beside tracked sources. Where there are no others, they are what is meant."""
    untracked = set(asked).difference(scope.tracked or ())
    return untracked.difference(scope.named) if _has_sources(set(asked) - untracked) else set()


def _concerns(scope: Scope, path: str) -> bool:
    return scope.holds(path) or any(name.startswith(f"{path}/") for name in scope.named)


def _ignored(scope: Scope, files: Sequence[str], skipped: Collection[Skipped]) -> list[Skipped]:
    """The files that were named, yet are neither listed nor explained."""
    explained = tuple(f"{entry.path}/" for entry in skipped)
    return [
        Skipped(name, "ignored by git", needs_person=False)
        for name in set(scope.named).difference(files)
        if (scope.root / name).is_file() and not f"{name}/".startswith(explained)
    ]
