import sys
import time

import pytest
from support.repositories import commit_files, git, write_files

from torchmigrate.cli import terminal
from torchmigrate.plan import Effect, Finding, Plan, Position, Step
from torchmigrate.release import SourceRelease
from torchmigrate.reports.relocation import relocated

pytestmark = pytest.mark.usefixtures("toy")


def test_summary_of_a_run_that_leaves_work(cli, repo, monkeypatch):
    commit_files(repo, {"pkg/c.py": "\nSTUCK\n", "bad.py": "???"})
    monkeypatch.chdir(repo)
    done = cli("apply", ".")
    second, first = (sha[:7] for sha in git(repo, "rev-list", "-2", "HEAD").split())
    assert (done.code, done.out) == (1, "")
    assert done.err.splitlines() == [
        "Source release: torch 0.4.1 (README.md:3)",
        "Made 2 commits on the branch torchmigrate, now checked out:",
        f"  {first} rename        Replace OLD (2 places in 2 files)",
        f"  {second} keep-numbers  Replace DRIFT (1 place in 2 files)",
        "",
        "Silent numeric changes, rewritten to keep the old numbers (1):",
        "  keep-numbers: `DRIFT` is gone",
        "      a.py:2",
        "",
        "Breakage left for a person (1):",
        "  report: `STUCK` is gone",
        "      pkg/c.py:2",
        "    To do: Rewrite it",
        "",
        "Skipped (1):",
        "  bad.py: cannot parse it",
        "",
        "`git log -p -2` shows the commits.",
        "`torchmigrate check` lists every place that is left.",
    ]


def test_many_places_are_no_flood(cli, tmp_path):
    done = cli("apply", write_files(tmp_path / "many", {"a.py": "STUCK\n" * 2000}), "--dry-run")
    assert "and 1,994 more places" in done.err
    assert len(done.err.splitlines()) < 20


def test_places_on_one_line_are_listed_once_and_all_counted(cli, tmp_path):
    folder = write_files(tmp_path / "twice", {"a.py": "STUCK, STUCK\n" * 8})
    lines = [line.strip() for line in cli("apply", folder, "--dry-run").err.splitlines()]
    start = lines.index("Breakage left for a person (16):") + 2
    shown = [line.rpartition("/")[2] for line in lines[start : start + 7]]
    assert shown == [*(f"a.py:{line}" for line in range(1, 7)), "and 4 more places"]


def test_file_names_stay_text(cli, tmp_path):
    folder = write_files(tmp_path / "odd", {"a\x1b[2J\n.py": "STUCK\n"})
    assert "odd/a\\x1b[2J\\n.py:1" in cli("apply", folder, "--dry-run").err


def test_places_follow_the_lines_that_migration_moved(tmp_path):
    old, new = b"a\nb\nc\nd\ne\nf\n", b"import x\nimport y\na\nb\nd\n# why\nE\nf\n"
    findings = [
        Finding("a b.py", Position(n, 1), Position(n, 2), "", "any", Effect.CRASH, "", False)
        for n in (1, 2, 4, 5, 6)
    ]
    steps = [Step("any", "", "", {"a b.py": new})]
    plan = Plan(tmp_path, SourceRelease(None, ""), {"a b.py": old}, steps, findings, [])
    assert [finding.start.line for finding in relocated(plan).findings] == [3, 4, 5, 7, 8]


@pytest.mark.parametrize(("watched", "ending"), [(True, " \r"), (False, "50%\n")])
def test_progress_shows_only_on_a_long_run(capsys, monkeypatch, watched, ending):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: watched)
    monkeypatch.setattr(time, "monotonic", lambda: 0)
    with terminal.progress() as report:
        report(1, 4)
        monkeypatch.setattr(time, "monotonic", lambda: 60)
        report(2, 4)
    shown = capsys.readouterr().err
    assert "25%" not in shown and "50%" in shown and shown.endswith(ending)
