"""Which commit is the old code, and what the command refuses."""

import sys
import venv

import pytest

from torchmigrate.compare.base import Base, find_base
from torchmigrate.errors import Refusal
from torchmigrate.git.listing import TRAILER


def test_the_base_is_before_the_first_migration_commit(project):
    project.commit({"a.py": "0"})
    legacy = project.commit({"a.py": "1"})
    project.commit({"a.py": "2"}, f"One\n\n{TRAILER} 1.0")
    project.commit({"a.py": "3"})
    project.commit({"a.py": "4"}, f"Two\n\n{TRAILER} 1.0")
    assert find_base(project.top, None) == Base(legacy, "before the migration", 1)
    assert find_base(project.top, "HEAD~1").commit == project.git("rev-parse", "HEAD~1")


def test_a_merged_migration_is_found(project):
    project.migrate("a.py", "1", {"1": "2"})
    legacy = project.git("rev-parse", "main")
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", "Merge", "torchmigrate")
    assert find_base(project.top, None) == Base(legacy, "before the migration", 0)


def test_a_branch_made_by_hand_is_compared_with_its_start(project):
    legacy = project.commit({"a.py": "1"})
    project.git("switch", "-q", "-c", "port")
    project.commit({"a.py": "2"})
    project.commit({"a.py": "3"})
    assert find_base(project.top, None).commit == legacy


def test_uncommitted_edits_are_compared_with_head(project):
    legacy = project.commit({"a.py": "1"})
    with pytest.raises(Refusal, match="found no migration"):
        find_base(project.top, None)
    project.write({"a.py": "2"})
    assert find_base(project.top, None).commit == legacy


@pytest.mark.parametrize(
    ("arguments", "python", "cause"),
    [
        ([], sys.executable, "nothing to run"),
        (["--", "python", "a.py"], sys.executable, "there is no script python"),
        (["--base", "nowhere", "--", "a.py"], sys.executable, "names no commit"),
        (["--link", "..", "--", "a.py"], sys.executable, "inside the repository"),
        (["--", "a.py"], "absent/python", "is no program"),
        (["--", "a.py"], "false", "is not Python 3.6 or later"),
    ],
)
def test_wrong_usage_is_refused(project, arguments, python, cause):
    project.migrate("a.py", "1")
    code, [line] = project.compare(*arguments, python=python)
    assert code == 2
    assert cause in line


def test_an_interpreter_without_torch_is_refused(project, tmp_path):
    project.migrate("a.py", "1")
    venv.create(tmp_path / "bare", symlinks=True)
    code, [line] = project.compare("--", "a.py", python=str(tmp_path / "bare/bin/python"))
    assert code == 2
    assert "has no torch" in line
