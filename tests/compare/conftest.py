import os
import sys
from pathlib import Path

import pytest
from support.repositories import git, write_files

from torchmigrate.cli import main
from torchmigrate.git.listing import TRAILER


class Project:
    """A repository that is the current folder, and `compare` run in it."""

    def __init__(self, top, capsys):
        self.top = top
        self._capsys = capsys
        self.git("init", "-q", "-b", "main")

    def git(self, *arguments):
        return git(self.top, *arguments)

    def write(self, files):
        write_files(self.top, files)

    def commit(self, files, message="Work"):
        self.write(files)
        self.git("add", *files)
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def migrate(self, name, source, replacements=()):
        """Commit `source`, then the replacements in it as `apply` would."""
        self.commit({name: source})
        for old, new in dict(replacements).items():
            assert old in source
            source = source.replace(old, new)
        self.git("switch", "-q", "-c", "torchmigrate")
        self.commit({name: source}, f"Migrate\n\n{TRAILER} 1.0")

    def place(self, name, text):
        lines = (self.top / name).read_text().splitlines()
        return f"{name}:{next(n for n, line in enumerate(lines, 1) if text in line)}"

    def compare(self, *arguments, python=sys.executable):
        """The exit code, and the lines of the report or of the refusal."""
        with pytest.raises(SystemExit) as stop:
            main(["compare", "--old-python", python, *arguments])
        printed = self._capsys.readouterr()
        return stop.value.code, (printed.out or printed.err).splitlines()


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    top = tmp_path.resolve() / "project"
    top.mkdir()
    monkeypatch.chdir(top)
    return Project(top, capsys)


@pytest.fixture
def script():
    return lambda name: (Path(__file__).parent / "scripts" / name).read_text()


@pytest.fixture
def old_python():
    if not os.environ.get("TORCHMIGRATE_OLD_PYTHON"):
        pytest.skip("TORCHMIGRATE_OLD_PYTHON names no interpreter with torch 1.0 to 1.2")
    return os.environ["TORCHMIGRATE_OLD_PYTHON"]
