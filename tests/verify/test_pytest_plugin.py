import subprocess
import sys

from support.repositories import write_files

SUITE = {
    "conftest.py": """\
import pytest, torch
DEVICE = "cuda:2" if torch.cuda.is_available() else "cpu"

@pytest.fixture
def device():
    return DEVICE
""",
    "test_model.py": """\
import pytest, torch
from model import Tagger

@pytest.mark.parametrize("length", [4, 5])
def test_tagger(device, length):
    Tagger().to(device)(torch.ones(length, 1, 2, device=device))

def test_sound(device):
    assert torch.ones(1, device=device).get_device() == 2

def test_wrong():
    assert 1 == 2
""",
    "test_import.py": "import torch\ntorch.ones(1).to('gpu')\n",
}


def run_pytest(*arguments):
    command = [sys.executable, "-m", "pytest", "--continue-on-collection-errors", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_suite_runs_on_the_machine_and_each_fault_is_named_once(project):
    write_files(project, SUITE)
    result = run_pytest("--torchmigrate-machine", "cuda", "--torchmigrate-gpus", "3")
    assert "3 failed, 1 passed, 1 error" in result.stdout
    assert "mixing.py" not in result.stdout
    faults = result.stdout.split("device faults on the simulated cuda machine")[1]
    assert faults.count("device fault at model.py:12") == 1
    assert "the stray one was made at model.py:11" in faults
    assert "in test_model.py::test_tagger[4] and 1 more" in faults
    assert "device fault at test_import.py:2" in faults


def test_without_its_option_the_plugin_imports_nothing_heavy(project):
    test = """\
import sys

def test_light():
    assert "torchmigrate.pytest_plugin" in sys.modules
    assert not {"torch", "libcst", "git", "typer"} & set(sys.modules)
"""
    write_files(project, {"test_light.py": test})
    assert "1 passed" in run_pytest().stdout
