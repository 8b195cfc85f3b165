"""Takes one repository from its entry to its saved result."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

from torchmigrate import __version__
from torchmigrate.applying import DEFAULT_BRANCH, migrate_on_branch
from torchmigrate.batch import remote
from torchmigrate.batch.credentials import scrub
from torchmigrate.batch.entries import Entry
from torchmigrate.batch.outcome import Outcome
from torchmigrate.batch.store import Record, Store, load, save
from torchmigrate.config import Settings
from torchmigrate.discovery import find_scopes, open_workspace
from torchmigrate.errors import Refusal
from torchmigrate.git.listing import TRAILER, commit_named, current_ref
from torchmigrate.git.process import query_line
from torchmigrate.migration import Request, preview
from torchmigrate.plan import Plan
from torchmigrate.sources.workspace import SOURCE_SUFFIXES


@dataclass(frozen=True)
class Order:
    """What to do with every repository."""

    settings: Settings
    branch: str = DEFAULT_BRANCH
    dry_run: bool = False
    push: bool = False


@dataclass(frozen=True)
class Repository:
    entry: Entry
    order: Order
    store: Store

    def is_done(self) -> bool:
        """Whether an earlier run did the same to the same files, and succeeded."""
        record = load(self.store.result(self.entry))
        try:
            return bool(record and record.stamp and record.stamp == self._stamp())
        except (Refusal, OSError):
            return False

    def process(self) -> None:
        outcome = Outcome(self.entry.source)
        try:
            outcome = self._fetch_and_migrate()
            folder = self.store.folder(self.entry)
            if self.order.push and self._is_on_branch(folder):
                remote.push(self.entry, folder, self.order.branch)
                outcome = replace(outcome, pushed=True)
            save(self.store.result(self.entry), Record(outcome, self._stamp()))
        except (Refusal, OSError) as error:
            self.fail(str(error), outcome)
        except Exception as error:
            self.fail(f"a fault in torchmigrate ({type(error).__name__}: {error})", outcome)

    def fail(self, reason: str, so_far: Outcome | None = None) -> None:
        error = scrub(reason, self.entry.location)
        outcome = replace(so_far or Outcome(self.entry.source), error=error)
        save(self.store.result(self.entry), Record(outcome))

    def _fetch_and_migrate(self) -> Outcome:
        folder = self.store.folder(self.entry)
        if folder.exists():
            outcome = self._migrate(folder)
        elif self.entry.is_url:
            self.store.clear_scratch(self.entry)
            scratch = self.store.scratch(self.entry)
            remote.clone(self.entry, scratch)
            outcome = self._migrate(scratch)
            folder.parent.mkdir(exist_ok=True)
            scratch.rename(folder)
        else:
            raise Refusal("it is neither a folder nor a git URL (https, ssh, git or file)")
        shown = folder.relative_to(self.store.root) if self.entry.is_url else folder
        return replace(outcome, folder=str(shown))

    def _migrate(self, folder: Path) -> Outcome:
        request = Request(self.order.settings)
        head = _head(folder)
        if self.order.dry_run:
            return replace(Outcome.of(self.entry.source, preview(folder, request)), base=head)

        earlier = self._committed_earlier(folder) if head else None
        asked = _digest(__version__, self.order.settings)
        outcome = Outcome(self.entry.source)

        def note(plan: Plan) -> None:
            nonlocal outcome
            outcome = replace(Outcome.of(self.entry.source, plan), base=head)
            if earlier:
                outcome = outcome.after(earlier.outcome)
            if plan.steps:
                outcome = replace(outcome, branch=self.order.branch)
                save(self.store.intent(self.entry), Record(outcome, asked))

        plan, _ = migrate_on_branch(folder, request, self.order.branch, before_commit=note)
        if earlier and earlier.stamp == asked and not plan.steps:
            untouched = _commits_since(folder, earlier.outcome) == len(earlier.outcome.commits)
            return earlier.outcome if untouched else outcome
        return outcome

    def _committed_earlier(self, folder: Path) -> Record | None:
        """The work of an earlier run, if it reached the branch that is checked out."""
        record = load(self.store.intent(self.entry))
        if not record or record.outcome.branch != self.order.branch:
            return None
        if not self._is_on_branch(folder) or not commit_named(folder, str(record.outcome.base)):
            return None
        ours = _commits_since(folder, record.outcome, f"--grep=^{TRAILER}")
        return record if ours >= len(record.outcome.commits) else None

    def _is_on_branch(self, folder: Path) -> bool:
        return current_ref(folder) == f"refs/heads/{self.order.branch}"

    def _stamp(self) -> str:
        folder = self.store.folder(self.entry)
        [scope] = find_scopes([folder])
        sources = [path for path in open_workspace(scope).files if path.endswith(SOURCE_SUFFIXES)]
        edited = [(path, (scope.root / path).stat().st_mtime_ns) for path in sources]
        head = scope.tracked is not None and commit_named(scope.root, "HEAD")
        return _digest(__version__, self.order, head, edited)


def _head(folder: Path) -> str | None:
    if not folder.is_dir():
        raise Refusal("it is a file, not a folder; give a list of repositories with --from-file")
    if (
        not (folder / ".git").exists()
        and (folder / "objects").is_dir()
        and (folder / "HEAD").is_file()
    ):
        raise Refusal(f"it is a bare repository; write it as {folder.as_uri()} to have it cloned")
    [scope] = find_scopes([folder])
    return None if scope.tracked is None else commit_named(scope.root, "HEAD") or None


def _commits_since(folder: Path, outcome: Outcome, *limits: str) -> int:
    return int(query_line(folder, "rev-list", "--count", *limits, f"{outcome.base}..HEAD", "--"))


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()
