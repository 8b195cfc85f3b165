"""Runs small programs on real torch and compares what they print."""

import contextlib
import io
import math
import multiprocessing
import os
import re
import runpy
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

import torch
from support.migrating import lay_out

from torchmigrate.verify.simulation import simulate

NUMBER = re.compile(r"(-?\d+\.?\d*(?:e[-+]?\d+)?)")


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
    """Text must match exactly, numbers within float32 noise."""
    ours, theirs = NUMBER.split(got.strip()), NUMBER.split(expected.strip())
    assert ours[::2] == theirs[::2], f"{got}\n--- expected ---\n{expected}"
    for a, b in zip(ours[1::2], theirs[1::2], strict=True):
        close = math.isclose(float(a), float(b), rel_tol=1e-3, abs_tol=1e-5)
        assert close, f"{a} is not {b}:\n{got}\n--- expected ---\n{expected}"
