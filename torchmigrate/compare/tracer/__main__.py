"""Runs the user's script under the tracer. The one argument is a file that holds the job."""

import json
import os
import runpy
import sys
import traceback

import torch

from . import chance, cpu, eager
from .calls import Tracer
from .patching import Places
from .records import Job, Log
from .tape import Recorder, Replayer


def _enter_copy(job: Job) -> None:
    """Import the repository from the copy, even where the original is installed or on the path."""
    prefix = job.repository + os.sep
    for index, entry in enumerate(sys.path):
        real = os.path.realpath(entry) + os.sep
        moved = os.path.join(job.copy, real[len(prefix) :])
        if real.startswith(prefix) and os.path.isdir(moved):  # Environments are not copied.
            sys.path[index] = moved
    os.chdir(job.cwd)
    first = job.cwd if job.command[0] == "-m" else os.path.dirname(os.path.abspath(job.command[0]))
    sys.path[0] = first
    if not (first + os.sep).startswith(job.copy + os.sep):  # A script from elsewhere.
        sys.path[1:1] = [job.cwd, job.copy]


def _run(job: Job) -> None:
    if job.command[0] == "-m":
        sys.argv = job.command[1:]
        runpy.run_module(job.command[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = job.command
        runpy.run_path(os.path.abspath(job.command[0]), run_name="__main__")


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        job = Job(*json.load(file))
    tape = Replayer(job, Log(job.recording)) if job.recording else Recorder(job)
    tape.write("torch", str(torch.__version__))
    places = Places(job.copy)
    eager.install()
    cpu.install(tape, job.claim_cuda)
    chance.install(tape, places, seed_shift=int(bool(job.recording)))
    Tracer(tape, places, job.steps).install()
    _enter_copy(job)
    try:
        _run(job)
    except Exception as error:
        ours = (os.path.dirname(__file__), runpy.run_path.__code__.co_filename)
        frames = traceback.extract_tb(error.__traceback__)
        lines = traceback.format_list([f for f in frames if not f.filename.startswith(ours)])
        sys.exit("".join(lines + traceback.format_exception_only(type(error), error)).rstrip())


if __name__ == "__main__":
    main()
