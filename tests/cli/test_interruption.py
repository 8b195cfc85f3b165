"""Stops `apply` before each of its writes in turn, in a child process."""

import errno
import itertools
import os
import resource
import shutil
import signal
import sys

import pytest
from support.repositories import files_in, git, state_of, write_files

from torchmigrate.cli import main
from torchmigrate.plan import JOURNAL

pytestmark = [
    pytest.mark.usefixtures("toy"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]

GIT_WRITES = {"fast-import", "update-ref", "update-index", "symbolic-ref"}


def in_child(arguments, prepare):
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        prepare()
        main(list(map(str, arguments)))
    except SystemExit as stop:
        os._exit(stop.code)
    finally:
        os._exit(99)


def is_write(event, arguments):
    if event == "subprocess.Popen":
        return bool(GIT_WRITES.intersection(arguments[1]))
    changes = ("os.rename", "os.mkdir", "shutil.copyfile", "shutil.rmtree")
    return event in changes and JOURNAL in str(arguments)


def stopping_at(stage, stop, counts=is_write):
    writes = itertools.count()

    def hook(event, arguments):
        if counts(event, arguments) and next(writes) == stage:
            stop()

    return lambda: sys.addaudithook(hook)


def kill():
    signal.raise_signal(signal.SIGKILL)


def fill_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


STOPS = {
    "SIGKILL": (kill, -signal.SIGKILL),
    "SIGINT": (lambda: signal.raise_signal(signal.SIGINT), 130),
    "full disk": (fill_disk, 2),
}


def outcome(repo):
    return files_in(repo), git(repo, "log", "--format=%T %s%d"), git(repo, "status", "--porcelain")


@pytest.mark.parametrize("mode", [(), ("--no-commit",)], ids=["branch", "in place"])
@pytest.mark.parametrize("how", STOPS)
def test_stopped_at_every_stage(cli, repo, tmp_path, mode, how):
    write_files(repo, {"notes.txt": "staged\n"})
    git(repo, "add", "-A")
    write_files(repo, {"notes.txt": "dirty\n", "untracked.txt": "mine\n"})
    before, base = state_of(repo), git(repo, "rev-parse", "main")
    finished = shutil.copytree(repo, tmp_path / "finished")
    cli("apply", finished, *mode)
    expected = outcome(finished)

    stop, stopped_code = STOPS[how]
    for stage in itertools.count():
        work = shutil.copytree(repo, tmp_path / str(stage))
        code = in_child(["apply", work, *mode], stopping_at(stage, stop))
        if code == 0 and outcome(work) == expected and not (work / JOURNAL).exists():
            break
        assert git(work, "rev-parse", "main") == base
        left = files_in(work)
        assert all(left[path] in (old, expected[0][path]) for path, old in before[0].items())
        if how != "SIGKILL" and not (work / JOURNAL).exists():
            assert (code, state_of(work)) == (stopped_code, before)
        assert cli("apply", work, *mode).code == 0
        assert outcome(work) == expected
    assert stage >= 7


def killed_after_installing_a_file(repo, *mode):
    def installs(event, arguments):
        return event == "os.rename" and str(arguments[0]).endswith(".new")

    assert in_child(["apply", repo, *mode], stopping_at(1, kill, installs)) == -signal.SIGKILL


def test_edit_made_after_a_kill_is_kept(cli, repo):
    killed_after_installing_a_file(repo, "--no-commit")
    write_files(repo, {"a.py": "mine\n"})
    assert cli("apply", repo, "--no-commit").code == 0
    assert (repo / "a.py").read_text() == "mine\n"
    assert (repo / "pkg/b.py").read_text() == "z = new\n"


def test_half_migrated_tree_is_not_reported_on(cli, repo):
    killed_after_installing_a_file(repo)
    assert "run apply to finish it" in cli("check", repo).err


@pytest.mark.parametrize("mode", [(), ("--no-commit",)], ids=["branch", "in place"])
def test_file_that_does_not_fit(repo, mode):
    write_files(repo, {"pkg/b.py": "z = OLD\n" * 1000})
    git(repo, "commit", "-qam", "Grow")
    before = state_of(repo)
    limit = (resource.RLIMIT_FSIZE, (4096, 4096))
    assert in_child(["apply", repo, *mode], lambda: resource.setrlimit(*limit)) == 2
    assert state_of(repo) == before
