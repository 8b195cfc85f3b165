"""Runs a program on a simulated machine, in a process of its own."""

import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from torchmigrate.errors import Refusal
from torchmigrate.verify.machines import MachineKind
from torchmigrate.verify.outcome import Failure, Outcome

_OLDEST_TORCH = (2, 13)


def require_torch() -> None:
    needed = "torch {}.{} or later".format(*_OLDEST_TORCH)
    remedy = "run pip install 'torchmigrate[torch]' where the program's other packages are"
    try:
        version = metadata.version("torch")
    except metadata.PackageNotFoundError:
        raise Refusal(f"verify needs {needed}, and {sys.executable} has none; {remedy}") from None
    if tuple(map(int, version.split(".")[:2])) < _OLDEST_TORCH:
        raise Refusal(f"verify needs {needed}, and {sys.executable} has {version}; {remedy}")


def run_on(machine: MachineKind, gpus: int, command: Sequence[str]) -> Outcome:
    """The program keeps this process's input, output and folder."""
    with tempfile.TemporaryDirectory(prefix="torchmigrate-") as folder:
        # -P: none of the user's files may stand in for a module that the simulation imports.
        host = [sys.executable, "-P", "-m", "torchmigrate.verify.host", folder, machine, str(gpus)]
        status = subprocess.run([*host, *command], check=False).returncode
        processes = [Outcome.load(path) for path in sorted(Path(folder).iterdir())]
    computed_on = frozenset().union(*(process.computed_on for process in processes))
    fault = next((process.fault for process in processes if process.fault), None)
    failure = next((process.failure for process in processes if process.failure), None)
    if status and not fault and not failure:
        killed = status < 0 and signal.strsignal(-status)
        failure = Failure(f"killed by a signal: {killed}" if killed else f"exit status {status}")
    return Outcome(machine, computed_on, fault, failure)
