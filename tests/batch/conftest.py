import json

import pytest
from support.repositories import commit_files, make_repository

from torchmigrate.cli import main

LEGACY = "import numpy as np\n\nx = np.zeros(3, dtype=np.float)\n"


class Lab:
    """A folder of forks, and `batch` run on them in this process."""

    def __init__(self, root):
        self.root = root
        self.out = root / "out"

    def fork(self, name, code=LEGACY):
        return make_repository(self.root / name, {"model.py": code})

    def commit(self, folder, name, code=LEGACY):
        commit_files(folder, {name: code}, f"Write {name}")

    def batch(self, *arguments):
        with pytest.raises(SystemExit) as stop:
            main(["batch", "--out", str(self.out), *map(str, arguments)])
        return stop.value.code

    @property
    def report(self):
        return json.loads((self.out / "report.json").read_text())["repositories"]

    @property
    def statuses(self):
        return [repository["status"] for repository in self.report]


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    return Lab(tmp_path)
