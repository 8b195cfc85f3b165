"""Migrates public repositories, runs a probe on each, and counts those that print what they did.

python -m benchmarks.revival --clones 'DIR/{owner}/{name}' [--tool COMMAND] [--controls] [PROBE ...]

A probe is a folder under benchmarks/probes; docs/benchmarks.md describes its files.
"""

import argparse
import contextlib
import io
import json
import multiprocessing
import os
import runpy
import shlex
import subprocess
import sys
import tempfile
import traceback
import warnings
from multiprocessing.connection import Connection
from pathlib import Path

import torch

from benchmarks.outputs import same_output
from benchmarks.trees import check_out
from torchmigrate.verify.simulation import simulate

PROBES = Path(__file__).parent / "probes"
CONTROLS = PROBES.with_name("controls")
SECONDS_PER_STEP = 300


def first_fault(probe: Path, tool: str, clones: str) -> str | None:
    described = json.loads((probe / "probe.json").read_text())
    owner, name = described["repo"].split("/")
    clone = Path(clones.format(owner=owner, name=name))
    if not clone.is_dir():
        return f"not run: no clone of {described['repo']} at {clone}"
    with tempfile.TemporaryDirectory() as scratch:
        check_out(clone, described["commit"], Path(scratch))
        if tool:
            command = [*shlex.split(tool), scratch]
            subprocess.run(command, capture_output=True, timeout=SECONDS_PER_STEP)
        runs = probe / "runs.txt"
        for run in runs.read_text().splitlines() if runs.exists() else ["cpu cpu"]:
            if fault := in_child(probe, scratch, run):
                return f"[{run}] {fault}"
    return None


def in_child(probe: Path, work: str, run: str) -> str | None:
    answer, reply = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(
        target=execute, args=(probe, work, run, reply)
    )
    child.start()
    child.join(SECONDS_PER_STEP)
    child.kill()
    fault: str | None = answer.recv() if answer.poll() else "it died or never finished"
    return fault


def execute(probe: Path, work: str, run: str, reply: Connection) -> None:
    kind, must_compute_on, *arguments = run.split()
    script = str(probe / "probe.py")
    os.chdir(work)
    sys.path[:1], sys.argv = [work, str(PROBES)], [script, *arguments]
    sys.dont_write_bytecode = True
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    printed = io.StringIO()
    try:
        with (
            simulate(kind) as machine,
            contextlib.redirect_stdout(printed),
            contextlib.redirect_stderr(io.StringIO()),
        ):
            runpy.run_path(script, run_name="__main__")
    except BaseException as error:
        frames = [
            frame for frame in traceback.extract_tb(error.__traceback__) if work in frame.filename
        ]
        place = (
            f"{os.path.relpath(frames[-1].filename, work)}:{frames[-1].lineno}: " if frames else ""
        )
        return reply.send(f"{place}{type(error).__name__}: {error}"[:300])
    if not same_output(printed.getvalue(), (probe / "expected.txt").read_text()):
        return reply.send(f"wrong output: {printed.getvalue()[:200]!r}")
    if kind != "cpu" and machine.computed_on != set(must_compute_on.split(",")) - {"none"}:
        return reply.send(f"computed on {sorted(machine.computed_on)}, not {must_compute_on}")
    return reply.send(None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("probes", nargs="*", help="the default is all of them")
    parser.add_argument("--clones", required=True, help="where the repositories' clones lie")
    parser.add_argument("--tool", default="torchmigrate apply", help="'' runs them unmigrated")
    parser.add_argument("--controls", action="store_true", help="those that work unmigrated")
    options = parser.parse_args()
    folder, passed = (CONTROLS, "unharmed") if options.controls else (PROBES, "revived")
    probes = [folder / name for name in options.probes]
    probes = probes or sorted(path.parent for path in folder.glob("*/probe.json"))
    torch.optim.SGD([torch.zeros(1)], lr=1)  # Pays for torch's lazy imports once, before forking.
    revived = 0
    for probe in probes:
        fault = first_fault(probe, options.tool, options.clones)
        revived += fault is None
        print(f"{probe.name}: {fault or passed}", flush=True)
    print(f"{revived} of {len(probes)} {passed}")
    sys.exit(revived < len(probes))


if __name__ == "__main__":
    main()
