import sys
from types import SimpleNamespace

import pytest
from support import toy_engine
from support.repositories import make_repository

from torchmigrate.cli import main


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TORCHMIGRATE_DEBUG", "1")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def toy(monkeypatch):
    monkeypatch.setitem(sys.modules, "torchmigrate.engine.planner", toy_engine)


@pytest.fixture
def repo(tmp_path):
    files = {"a.py": "x = OLD\ny = DRIFT\n", "pkg/b.py": "z = OLD\n", "notes.txt": "notes\n"}
    return make_repository(tmp_path / "repo", files)


@pytest.fixture
def cli(capsysbinary):
    """Runs the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        out, err = capsysbinary.readouterr()
        text = out.decode(errors="replace")
        return SimpleNamespace(code=stop.value.code, raw=out, out=text, err=err.decode())

    return run
