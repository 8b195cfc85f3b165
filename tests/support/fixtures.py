"""The before-and-after pairs in fixtures/codemods; docs/adding-a-codemod.md gives their format."""

import re
from dataclasses import dataclass
from pathlib import Path

from support.migrating import migrate

ROOT = Path(__file__).parents[2] / "fixtures" / "codemods"


@dataclass(frozen=True)
class Fixture:
    codemod: str
    name: str

    def __str__(self):
        return f"{self.codemod}/{self.name}"

    def path(self, suffix):
        return ROOT / self.codemod / f"{self.name}.{suffix}"

    def _read(self, side):
        if self.path(f"{side}.py").exists():
            return {"main.py": self.path(f"{side}.py").read_bytes()}
        folder = self.path(side)
        files = [file for file in sorted(folder.rglob("*")) if file.is_file()]
        return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}

    @property
    def before(self):
        return self._read("before")

    @property
    def after(self):
        """Only changed files are stored."""
        return self.before | self._read("after")

    def settings(self, key):
        return re.findall(rf"^# {key}: (.*?)\s*$", self.before["main.py"].decode("latin-1"), re.M)

    @property
    def runs(self):
        """Each run's machine and arguments."""
        return [(run.split()[0], run.split()[1:]) for run in self.settings("run") or ["cpu"]]

    @property
    def marked_lines(self):
        return {
            (path, number)
            for path, content in self.before.items()
            for number, line in enumerate(content.splitlines(), start=1)
            if line.rstrip().endswith(b"# reported")
        }

    def migrate(self, files, everything=False):
        also = [name for names in self.settings("with") for name in names.split()]
        select = () if everything else (self.codemod, *also)
        return migrate(files, *select, torch=next(iter(self.settings("torch")), None))


def all_fixtures():
    befores = sorted([*ROOT.glob("*/*.before.py"), *ROOT.glob("*/*.before")])
    return [Fixture(path.parent.name, path.name.partition(".")[0]) for path in befores]
