"""Runs small programs on real torch and compares what they print."""

import contextlib
import io
import multiprocessing
import os
import runpy
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

import torch
from support.migrating import lay_out

from benchmarks.outputs import same_output
from torchmigrate.verify.simulation import simulate


def run(code, machine="cpu", args=(), script="main.py"):
    """What the program prints. It runs in a fork, so it can leave nothing behind.

    `machine` may also say where layers must compute: `cuda=cuda:1`.
    """
    torch.optim.SGD([torch.zeros(1)], lr=1)  # Pays for torch's lazy imports once, before forking.
    with tempfile.TemporaryDirectory() as folder:
        lay_out(code, Path(folder))
        answer, reply = multiprocessing.Pipe(duplex=False)
        work = (Path(folder), script, machine, args, reply)
        child = multiprocessing.get_context("fork").Process(target=_execute, args=work)
        child.start()
        reply.close()
        printed, failure = answer.recv()
        child.join()
    assert not failure, f"on {machine}:\n{failure}"
    return printed


def _execute(folder, script, machine, args, reply):
    os.chdir(folder)
    sys.path.insert(0, str((folder / script).parent))
    sys.argv = [script, *args]
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    printed = io.StringIO()
    kind, _, devices = machine.partition("=")
    simulation = contextlib.nullcontext() if kind == "cpu" else simulate(kind)
    try:
        with simulation as simulated, contextlib.redirect_stdout(printed):
            runpy.run_path(script, run_name="__main__")
        assert not devices or simulated.computed_on == set(devices.split(","))
    except BaseException:
        reply.send((printed.getvalue(), traceback.format_exc()))
    else:
        reply.send((printed.getvalue(), None))


def assert_same_output(got, expected):
    assert same_output(got, expected), f"{got}\n--- expected ---\n{expected}"
