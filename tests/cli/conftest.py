import os
import sys
from types import SimpleNamespace

import pytest
from support import toy_engine
from support.repositories import make_repository

from torchmigrate.cli import main


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No configuration, identity or repository of the developer's reaches a test."""
    for name in [name for name in os.environ if name.startswith("GIT_") or name == "EMAIL"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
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
