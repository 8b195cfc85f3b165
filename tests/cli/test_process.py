"""The command as a process of its own, which forks others and ends without cleaning up."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from support.repositories import git, make_repository

from torchmigrate.sources.project import LEAST_FILES_FOR_INDEXER

OLD = "import numpy as np\nx = np.float(1)\n"
COMMAND = [sys.executable, "-m", "torchmigrate"]


@pytest.fixture
def repo(tmp_path):
    files = {f"old{number}.py": OLD for number in range(LEAST_FILES_FOR_INDEXER)}
    return make_repository(tmp_path / "repo", files | {"new.py": "x = 1\n"})


def run(repo, *arguments, python=()):
    command = [sys.executable, *python, *COMMAND[1:], *arguments]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    return subprocess.run(command, cwd=repo, env=buffered, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["check", "new.py"], 0, "No findings"),
        (["check", "old0.py"], 1, "old0.py:2"),
        (["check", "missing.py"], 2, "missing.py"),
        (["check", "--nothing"], 2, "No such option"),
        (["apply", "--help"], 0, "--dry-run"),
        (["apply", "."], 0, "Made 1 commit"),
    ],
)
def test_exit_code_and_last_words_arrive(repo, arguments, code, said):
    done = run(repo, *arguments)
    assert done.returncode == code
    assert said in done.stdout + done.stderr


def test_output_arrives_whole(repo):
    assert json.loads(run(repo, "check", "--format", "sarif").stdout)["runs"][0]["results"]
    git(repo, "apply", stdin=run(repo, "apply", ".", "--dry-run").stdout.encode())
    assert len(git(repo, "diff", "--name-only").split()) == LEAST_FILES_FOR_INDEXER


def test_a_reader_that_leaves_early_gets_no_traceback(repo):
    process = subprocess.Popen(
        [*COMMAND, "check"], cwd=repo, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    process.stdout.close()
    assert b"Traceback" not in process.stderr.read()
    assert process.wait() == 1


def group_ends(group):
    with suppress(ProcessLookupError):
        for _ in range(600):
            os.killpg(group, 0)
            time.sleep(0.05)
        return False
    return True


@pytest.mark.parametrize("command", ["check", "apply"])
def test_no_process_is_left_behind(repo, command):
    process = subprocess.Popen([*COMMAND, command, "."], cwd=repo, start_new_session=True)
    assert process.wait() in (0, 1)
    assert group_ends(process.pid)


@pytest.mark.parametrize("arguments", [["--help"], ["check", "new.py"]])
def test_start_up_imports_no_heavy_library(repo, arguments):
    rows = run(repo, *arguments, python=["-X", "importtime"]).stderr.splitlines()
    imported = {row.rpartition("|")[2].strip() for row in rows}
    assert "typer" in imported
    assert not imported & {"torch", "git", "rich", "jinja2"}
