import json
import os
import shutil
import signal
import subprocess
import sys
import time

import nbformat
import pytest
from support.notebooks import notebook
from support.repositories import git

from torchmigrate.batch import repository
from torchmigrate.batch.repository import Repository


def test_folders_and_urls_are_migrated_whatever_fails(lab, capfd):
    folder, first, second = lab.fork("here"), lab.fork("a/net"), lab.fork("b/net")
    modern = lab.fork("modern", "x = 1\n")
    (lab.root / "plain").mkdir()
    git(lab.root, "init", "-q", "--bare", "empty.git")
    broken = [(lab.root / "gone").as_uri(), (lab.root / "empty.git").as_uri(), "plain", "--help"]
    listed = [first.as_uri(), *broken, second.as_uri(), modern.as_uri()]
    (lab.root / "list").write_text("\n".join(listed))

    assert lab.batch("here", "--from-file", "list") == 1
    assert lab.statuses == ["migrated"] * 2 + ["failed"] * 4 + ["migrated", "unchanged"]
    assert [each["source"] for each in lab.report] == ["here", *listed]
    causes = ["does not appear to be", "no commit", "git does not track", "neither a folder"]
    assert all(cause in each["error"] for cause, each in zip(causes, lab.report[2:], strict=False))
    migrated = [each for each in lab.report if each["status"] == "migrated"]
    assert len({each["folder"] for each in migrated}) == 3
    for each in migrated:
        subjects = git(lab.out / each["folder"], "log", "--format=%s", "main..torchmigrate")
        assert len(subjects.splitlines()) == len(each["commits"]) == 1
        assert "dtype=float" in (lab.out / each["folder"] / "model.py").read_text()
    assert git(folder, "branch", "--show-current") == "torchmigrate"
    assert git(first, "branch") == "* main"
    assert json.loads((lab.out / "report.json").read_text())["version"] == 1
    assert "3 migrated, 1 unchanged, 4 failed" in capfd.readouterr().err


def test_a_dry_run_leaves_patches_and_a_real_run_may_follow(lab):
    folder, remote = lab.fork("here"), lab.fork("there")
    assert lab.batch(folder, remote.as_uri(), "--dry-run") == 0
    for each in lab.report:
        assert git(lab.out / each["folder"], "branch") == "* main"
        git(lab.out / each["folder"], "apply", "--check", lab.out / each["patch"])
    assert lab.batch(folder, remote.as_uri()) == 0
    assert [each["branch"] for each in lab.report] == ["torchmigrate"] * 2


def test_a_notebook_changes_in_its_own_lines_only(lab):
    cells = ["%matplotlib inline\nimport numpy as np", "model.(", "!ls\nx = np.ones(1, np.float)"]
    folder = lab.fork("here", "")
    lab.commit(folder, "a.ipynb", notebook(*cells).decode())
    lab.batch(folder)
    cells[-1] = "!ls\nx = np.ones(1, float)"
    assert (folder / "a.ipynb").read_bytes() == notebook(*cells)
    nbformat.validate(json.loads((folder / "a.ipynb").read_bytes()))
    assert "cell 3 is not valid Python" in lab.report[0]["skipped"][0]["reason"]


def test_python_2_cells_and_timed_lines_are_migrated(lab):
    folder = lab.fork("here", "")
    before = notebook("import numpy as np", "!ls\nprint 1", "%time x = np.float(2)")
    lab.commit(folder, "a.ipynb", before.decode())
    assert lab.batch(folder) == 0
    cells = json.loads((folder / "a.ipynb").read_bytes())["cells"]
    assert [cell["source"] for cell in cells[2:]] == [["!ls\n", "print(1)"], ["%time x = float(2)"]]


def test_a_second_run_does_only_what_failed_or_changed(lab, capfd):
    done, edited = lab.fork("done"), lab.fork("edited")
    sources = (done.as_uri(), edited, (lab.root / "late").as_uri())
    assert lab.batch(*sources) == 1
    first = lab.report[0]
    shutil.rmtree(done)
    lab.fork("late")
    lab.commit(edited, "more.py")
    assert lab.batch(*sources) == 0
    assert "1 of 3 already done" in capfd.readouterr().err
    assert lab.report[0] == first
    assert [len(each["commits"]) for each in lab.report] == [1, 2, 1]
    git(edited, "apply", "--reverse", "--check", lab.out / lab.report[1]["patch"])


def test_an_unreadable_file_needs_a_person_until_it_is_mended(lab):
    folder = lab.fork("here", "def f(:\n")
    assert lab.batch(folder) == 1
    assert (lab.statuses, lab.report[0]["needs_person"]) == (["unchanged"], True)
    assert "left 1 place for a person" in (lab.out / "report.html").read_text()
    (folder / "model.py").write_text("def f(): ...\n")
    assert lab.batch(folder) == 0


@pytest.mark.parametrize("as_url", [False, True])
def test_a_kill_just_after_committing_loses_nothing(lab, monkeypatch, as_url):
    folder = lab.fork("here")
    source = folder.as_uri() if as_url else folder
    with monkeypatch.context() as patch:
        patch.setattr(Repository, "_stamp", lambda _: os.kill(os.getpid(), signal.SIGKILL))
        assert lab.batch(source) == 1
    assert "ended early (Killed" in lab.report[0]["error"]
    assert lab.batch(source) == 0
    assert (lab.statuses, len(lab.report[0]["commits"])) == (["migrated"], 1)
    assert "+x = np.zeros(3, dtype=float)" in (lab.out / lab.report[0]["patch"]).read_text()


def test_commits_that_were_refused_are_not_reported_later(lab):
    folder = lab.fork("here")
    (folder / "model.py").write_text("import numpy as np\nmine = np.float(1)\n")
    assert lab.batch(folder) == 1
    assert "uncommitted changes" in lab.report[0]["error"]
    git(folder, "switch", "-qc", "torchmigrate")
    lab.commit(folder, "model.py", "mine = 1.0\n")
    assert (lab.batch(folder), lab.statuses) == (0, ["unchanged"])


def test_killed_halfway_and_run_again_gives_the_same_report(lab):
    sources = [lab.fork(f"{number}/net").as_uri() for number in range(6)]
    lab.batch(*sources)
    whole, lab.out = lab.out, lab.root / "resumed"
    command = [sys.executable, "-m", "torchmigrate", "batch", "-j2", "--out", lab.out, *sources]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as run:
        assert run.stderr.readline().startswith(b"[1/6] migrated")
        run.kill()
    assert lab.batch(*sources) == 0
    for name in ("report.json", "report.html"):
        assert (lab.out / name).read_bytes() == (whole / name).read_bytes()


def test_a_hang_or_a_fault_fails_one_repository(lab, monkeypatch):
    def misbehave(folder, request):
        if folder.name == "slow":
            time.sleep(600)
        raise KeyError("unexpected")

    monkeypatch.setattr(repository, "preview", misbehave)
    lab.batch(lab.fork("slow"), "--dry-run", "--timeout", 0.2)
    assert "not finished after 0.2 seconds" in lab.report[0]["error"]
    lab.batch(lab.fork("odd"), "--dry-run")
    assert "KeyError" in lab.report[0]["error"]


def test_a_push_is_never_forced_and_is_retried(lab):
    remote = lab.fork("there")
    git(remote, "switch", "-qc", "torchmigrate")
    lab.commit(remote, "theirs.py")
    git(remote, "switch", "-q", "main")
    assert lab.batch(remote.as_uri(), "--push") == 1
    assert "rejected" in lab.report[0]["error"]
    assert git(remote, "log", "-1", "--format=%s", "torchmigrate") == "Write theirs.py"
    git(remote, "branch", "-qD", "torchmigrate")
    assert lab.batch(remote.as_uri(), "--push") == 0
    assert (lab.statuses, lab.report[0]["pushed"]) == (["migrated"], True)
    assert "dtype=float" in git(remote, "show", "torchmigrate:model.py")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "no repositories"),
        (("",), "is empty"),
        (("--from-file", "absent"), "cannot read the list"),
        (("x", "--push", "--dry-run"), "no branch to push"),
        (("x", "--timeout", 0), "--timeout"),
        (("x", "--select", "no-such"), "no-such"),
        (("x", "--branch", "a b"), "not a valid branch"),
    ],
)
def test_wrong_usage_writes_nothing(lab, capfd, arguments, cause):
    assert lab.batch(*arguments) == 2
    assert cause in capfd.readouterr().err
    assert not lab.out.exists()


def test_somebody_elses_report_is_not_overwritten(lab):
    lab.out.mkdir()
    (lab.out / "report.html").write_text("mine")
    assert lab.batch("x") == 2
    assert (lab.out / "report.html").read_text() == "mine"
