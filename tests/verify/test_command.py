"""`torchmigrate verify`, from the command line to the report."""

import shlex
from importlib import metadata
from types import SimpleNamespace

import pytest
from support.repositories import write_files

from torchmigrate.cli import main

TRAIN = """\
import torch
from model import Tagger

device = torch.accelerator.current_accelerator() or "cpu"
Tagger().to(device)(torch.ones(4, 1, 2, device=device))
"""


@pytest.fixture
def verify(project, capfd):
    def run(*arguments, **scripts):
        write_files(project, {f"{name}.py": source for name, source in scripts.items()})
        with pytest.raises(SystemExit) as stop:
            main(["verify", *arguments])
        out, err = capfd.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, err=err, lines=out.splitlines())

    return run


def test_every_machine_is_tried_and_a_fault_names_both_lines(verify):
    result = verify("--", "train.py", train=TRAIN)
    assert result.code == 1
    assert result.lines[:9] == [
        "cuda: device fault at model.py:12",
        "    | return self.rnn(words, state)[0]",
        "  gru: tensors are on different devices",
        "    float32 tensor [4, 1, 2] on cuda:0, from train.py:5",
        "    float32 tensor [1, 1, 3] on cpu (stray), from model.py:11",
        "    float32 parameter [9, 2] on cuda:0, from train.py:5",
        "  the stray one was made at model.py:11",
        "    | state = torch.zeros(1, 1, 3)",
        "  fixed by the codemod cpu-hidden-state: torchmigrate apply .",
    ]
    assert "mps: device fault at model.py:12" in result.lines
    assert result.lines[-1] == "cpu: ran clean; layers computed on cpu"
    assert "simulation" not in result.err


def test_the_named_codemod_makes_the_program_run_clean(verify):
    with pytest.raises(SystemExit):
        main(["apply", "--no-commit", "--select", "cpu-hidden-state", "."])
    result = verify("--machine", "mps", "train.py", train=TRAIN)
    assert (result.code, result.out) == (0, "mps: ran clean; layers computed on mps:0\n")


def test_a_module_runs_as_under_python(verify):
    source = """\
import atexit, sys, torch
atexit.register(lambda: print(torch.ones(1).cuda(2).device))
print(__name__, sys.argv[1:], sys.argv[0] == __file__)
sys.exit(0)
"""
    arguments = shlex.split("--machine cuda --gpus 3 -- -m job --machine x -h")
    result = verify(*arguments, job=source)
    assert result.code == 0
    assert result.lines == [
        "__main__ ['--machine', 'x', '-h'] True",
        "cuda:2",
        "cuda: ran clean; no layer computed",
    ]


def test_the_programs_own_failure_is_told_apart(verify):
    source = """\
import torch
try:
    torch.ones(1).cuda()
except AssertionError:
    pass
raise ValueError("\\x1b[2Jno data")
"""
    result = verify("--machine", "cpu", "job.py", job=source)
    assert result.code == 1
    assert result.lines[0] == "cpu: no device fault, but the program failed at job.py:6"
    assert result.lines[2:4] == [
        r"  ValueError: \x1b[2Jno data",
        "  earlier, it caught a fault at job.py:3",
    ]
    assert "Traceback" in result.err


def test_a_killed_program_is_not_clean(verify):
    result = verify("--machine", "cpu", "job.py", job="import os\nos.kill(os.getpid(), 9)\n")
    assert result.code == 1
    assert "killed by a signal" in result.out


@pytest.mark.parametrize(
    "worker", ["threading.Thread", "get_context('fork').Process", "get_context('spawn').Process"]
)
def test_a_fault_counts_though_only_a_worker_dies_of_it(verify, worker):
    source = f"""\
import threading, torch
from multiprocessing import get_context

def work():
    torch.ones(2).to("mps") + torch.ones(2)

if __name__ == "__main__":
    {worker}(target=work).start()
"""
    result = verify("--machine", "mps", "job.py", job=source)
    assert (result.code, result.lines[0]) == (1, "mps: device fault at job.py:5")


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([], "nothing to run"),
        (["--", "-m"], "nothing to run"),
        (["--", "python", "model.py"], "there is no script python"),
        (["--", "."], ". is not a Python script"),
        (["--machine", "tpu", "model.py"], "'tpu' is not one of"),
    ],
)
def test_wrong_usage_is_refused(verify, arguments, reason):
    result = verify(*arguments)
    assert (result.code, result.out) == (2, "")
    assert reason in result.err


@pytest.mark.parametrize(("installed", "reason"), [(None, "has none"), ("1.4.0", "has 1.4.0")])
def test_a_missing_or_old_torch_is_refused(verify, monkeypatch, installed, reason):
    def version(name):
        if installed is None:
            raise metadata.PackageNotFoundError(name)
        return installed

    monkeypatch.setattr(metadata, "version", version)
    result = verify("model.py")
    assert result.code == 2
    assert reason in result.err
