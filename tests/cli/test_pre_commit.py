"""Real pre-commit installs the hook from a local clone of this project."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.notebooks import notebook
from support.repositories import git, make_repository, write_files

pytest.importorskip("pre_commit")
pytest.importorskip("setuptools", minversion="77")

PROJECT = Path(__file__).parents[2]
LEGACY = "import numpy as np\nx = np.float\n"
CONFIG = "repos:\n- repo: {}\n  rev: {}\n  hooks:\n  - id: torchmigrate\n"


def test_hook_stops_a_commit_until_the_code_is_migrated(tmp_path, monkeypatch):
    source = tmp_path / "source"
    for folder in ("torchmigrate", "codemods"):
        shutil.copytree(PROJECT / folder, source / folder, ignore=shutil.ignore_patterns("*.pyc"))
    names = (".pre-commit-hooks.yaml", "pyproject.toml", "README.md")
    make_repository(source, {name: (PROJECT / name).read_bytes() for name in names})

    # The hook's environment borrows our dependencies, so that the test needs no network.
    borrowed = os.pathsep.join(path for path in sys.path if path.endswith("-packages"))
    monkeypatch.setenv("PYTHONPATH", borrowed)
    for name in ("PIP_NO_INDEX", "PIP_NO_DEPS", "PIP_IGNORE_INSTALLED"):
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("PIP_NO_BUILD_ISOLATION", "0")  # pip reads this one backwards.
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))

    config = CONFIG.format(source, git(source, "rev-parse", "HEAD"))
    repo = make_repository(tmp_path / "repo", {".pre-commit-config.yaml": config, "old.py": LEGACY})

    def run_hook(files):
        write_files(repo, files)
        git(repo, "add", "-A")
        command = [sys.executable, "-m", "pre_commit", "run"]
        return subprocess.run(command, cwd=repo, capture_output=True, text=True)

    stopped = run_hook({"a.py": LEGACY, "n.ipynb": notebook(LEGACY)})
    assert stopped.returncode == 1, stopped.stdout
    assert "a.py:2:5: numpy-aliases" in stopped.stdout
    assert "n.ipynb:cell 2:2: numpy-aliases" in stopped.stdout
    assert "old.py" not in stopped.stdout
    assert run_hook({"a.py": "x = float\n", "n.ipynb": notebook("x = float\n")}).returncode == 0
