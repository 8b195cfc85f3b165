"""Runs the user's script under the tracer, in a child process and a fresh copy of the files."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from torchmigrate.compare import tracer
from torchmigrate.compare.copies import WorkTree
from torchmigrate.compare.tracer.records import Job, Log
from torchmigrate.errors import Refusal

_PACKAGE = "_torchmigrate_tracer"
_LINES_SHOWN = 20
# Python 2 must be able to answer this too.
_QUESTION = """import sys
if sys.version_info < (3, 6): sys.exit(3)
import importlib.util
sys.exit(0 if importlib.util.find_spec("torch") else 4)"""


@dataclass(frozen=True)
class Side:
    python: str
    changes: Path | None = None
    """The files that this side has in the place of the work tree's."""


@dataclass(frozen=True)
class Run:
    log: Log
    log_path: Path
    failure: str
    """How the script failed, or ""."""
    timed_out: bool
    output: list[str]
    """The last lines that it printed."""

    @property
    def reached_its_end(self) -> bool:
        return not self.failure and "stopped" not in self.log.facts


def usable_python(name: str, remedy: str) -> str:
    """The path of an interpreter that can run the tracer. `remedy` says how to give it torch."""
    found = shutil.which(os.path.expanduser(name))
    if not found:
        raise Refusal(f"{name} is no program; name an interpreter, such as old-env/bin/python")
    python = os.path.abspath(found)  # Following a link would leave its virtual environment.
    asked = subprocess.run([python, "-c", _QUESTION], stdin=subprocess.DEVNULL, capture_output=True)
    if asked.returncode == 4:
        raise Refusal(f"{name} has no torch; {remedy}")
    if asked.returncode:
        raise Refusal(f"{name} is not Python 3.6 or later, which compare needs")
    return python


class Runner:
    def __init__(
        self, tree: WorkTree, scratch: Path, command: Sequence[str], steps: int, timeout: float
    ) -> None:
        self._tree = tree
        self._scratch = scratch
        self._command = command
        self._steps = steps
        self._timeout = timeout
        self.claim_cuda = False
        # A copy, since the folder around ours holds a torch that the old side must not see.
        shutil.copytree(Path(tracer.__file__).parent, scratch / "lib" / _PACKAGE)
        (scratch / "blobs").mkdir()

    def run(
        self,
        side: Side,
        recording: Run | None = None,
        withheld: Sequence[str] = (),
        hash_seed: int = 0,
    ) -> Run:
        """Record a run; or, given a recording, replay all of it but the keys in `withheld`."""
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        # One path for every run, as scripts may seed from or sort by their files' names.
        copy = self._tree.copy_into(self._scratch / "files", side.changes)
        cwd = Path.cwd().resolve()
        job = Job(
            command=[self._tree.moved_argument(word, cwd, copy) for word in self._command],
            repository=str(self._tree.top),
            copy=str(copy),
            cwd=str(self._tree.moved(cwd, copy)),
            blobs=str(self._scratch / "blobs"),
            log=str(folder / "log"),
            steps=self._steps,
            claim_cuda=self.claim_cuda,
            recording=str(recording.log_path) if recording else None,
            cut_short=bool(recording and not recording.reached_its_end),
            withheld=list(withheld),
        )
        (folder / "job").write_text(json.dumps(job), encoding="utf-8")
        status = self._wait(side.python, folder, hash_seed)
        shutil.rmtree(copy.parent)
        with (folder / "output").open(encoding="utf-8", errors="replace") as lines:
            output = [
                line.rstrip().replace(f"{copy}{os.sep}", "") for line in deque(lines, _LINES_SHOWN)
            ]
        return Run(Log(job.log), Path(job.log), self._failure(status), status is None, output)

    def _wait(self, python: str, folder: Path, hash_seed: int) -> int | None:
        """The exit status, or None past the time limit."""
        with (folder / "output").open("wb") as output:
            child = subprocess.Popen(
                [python, "-m", _PACKAGE, folder / "job"],
                cwd=self._scratch / "lib",
                env=_environment(hash_seed),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        try:
            return child.wait(self._timeout)
        except subprocess.TimeoutExpired:
            return None
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)  # With any process that the script started.
            child.wait()

    def _failure(self, status: int | None) -> str:
        if status is None:
            return f"was still running after {self._timeout:g} seconds (--timeout)"
        if status < 0:
            return f"was killed by signal {-status}"
        return f"failed with exit code {status}" if status else ""


def _environment(hash_seed: int) -> dict[str, str]:
    search_path = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, search_path)),
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONHASHSEED": str(hash_seed),
        "PYTHONIOENCODING": "utf-8",
        "PYTHONSAFEPATH": "",
        "PYTHONUNBUFFERED": "1",
        "TORCHDYNAMO_DISABLE": "1",  # Compiled code would call no wrapper.
    }
