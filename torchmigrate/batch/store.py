"""The output folder: clones, patches, reports, and the records that let a run resume."""

import fcntl
import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from torchmigrate.batch.entries import Entry
from torchmigrate.batch.outcome import Outcome
from torchmigrate.errors import Refusal


@dataclass(frozen=True)
class Record:
    outcome: Outcome
    stamp: str = ""
    """Stands for everything that the outcome depends on."""


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.json_report = self.root / "report.json"
        self.html_report = self.root / "report.html"
        self._state = self.root / ".torchmigrate-batch"

    @contextmanager
    def held(self, on_wait: Callable[[], None]) -> Iterator[None]:
        """Workers inherit the lock, so those of a killed run end before the next run starts."""
        if not self._state.is_dir():
            for report in filter(Path.exists, (self.json_report, self.html_report)):
                raise Refusal(f"{report} would be overwritten; move it or give another --out")
            try:
                self._state.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise Refusal(f"cannot write to --out {self.root}: {error.strerror}") from error
        with (self._state / "lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                on_wait()
                fcntl.flock(lock, fcntl.LOCK_EX)
            except OSError:
                pass  # Some cluster file systems have no locks.
            yield

    def folder(self, entry: Entry) -> Path:
        return self.root / "repos" / entry.name if entry.is_url else Path(entry.location)

    def patch(self, entry: Entry) -> Path:
        return self.root / "patches" / f"{entry.name}.patch"

    def scratch(self, entry: Entry) -> Path:
        """Where a clone lies until it is migrated. Nobody else works there."""
        return self._state / entry.name

    def clear_scratch(self, entry: Entry) -> None:
        shutil.rmtree(self.scratch(entry), ignore_errors=True)

    def result(self, entry: Entry) -> Path:
        return self._state / f"{entry.name}.result.json"

    def intent(self, entry: Entry) -> Path:
        """Written before committing, since a plan cannot be made again once it is applied."""
        return self._state / f"{entry.name}.intent.json"

    def outcome(self, entry: Entry) -> Outcome:
        record = load(self.result(entry))
        return record.outcome if record else Outcome(entry.source, "its result was not saved")


def load(file: Path) -> Record | None:
    """None also for a damaged record, whose work is then done again."""
    with suppress(OSError, ValueError, TypeError, KeyError):
        stored = json.loads(file.read_bytes())
        return Record(Outcome(**stored["outcome"]), stored["stamp"])
    return None


def save(file: Path, record: Record) -> None:
    stored = {"outcome": vars(record.outcome), "stamp": record.stamp}
    write_whole(file, [json.dumps(stored).encode()])


def write_whole(file: Path, chunks: Iterable[bytes]) -> None:
    """An interruption leaves the old file or the new, never a part."""
    file.parent.mkdir(exist_ok=True)
    draft = file.with_name(f".{file.name}.draft")
    with draft.open("wb") as stream:
        stream.writelines(chunks)
    draft.replace(file)
