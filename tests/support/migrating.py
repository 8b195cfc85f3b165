"""Migrates small projects that are given as text."""

import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

from support.repositories import write_files

from torchmigrate.engine.planner import plan_migration
from torchmigrate.options import Options
from torchmigrate.plan import Plan
from torchmigrate.release import parse_release
from torchmigrate.sources.project import Project
from torchmigrate.sources.workspace import Workspace


@dataclass
class Migrated:
    plan: Plan
    files: dict

    @property
    def code(self):
        return self.files["main.py"].decode()

    @property
    def reported(self):
        return [finding for finding in self.plan.findings if not finding.fixed]


def as_files(code):
    """One program as `main.py`, or a mapping from paths to text or bytes."""
    files = code if isinstance(code, dict) else {"main.py": code}
    return {
        path: text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode()
        for path, text in files.items()
    }


def lay_out(code, root):
    files = as_files(code)
    write_files(root, files)
    return Workspace(root, sorted(files), sorted(files))


def project_of(code, root):
    return Project(lay_out(code, root))


def migrate(code, *select, torch=None, **how):
    options = Options(select=select, from_torch=parse_release(torch) if torch else None)
    with tempfile.TemporaryDirectory() as folder:
        plan = plan_migration(lay_out(code, Path(folder)), options, **how)
    return Migrated(plan, as_files(code) | plan.results)
