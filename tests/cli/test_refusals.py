import pytest
from support import toy_engine
from support.repositories import commit_files, git, state_of, write_files

from torchmigrate.plan import JOURNAL
from torchmigrate.writing import exclusive

pytestmark = pytest.mark.usefixtures("toy")


@pytest.fixture
def refused(cli, repo):
    """The one line with which `apply` refuses, having changed nothing."""

    def run(*arguments, path=repo):
        before = state_of(repo)
        done = cli("apply", path, *arguments)
        assert (done.code, done.out, state_of(repo)) == (2, "", before)
        [line] = done.err.splitlines()
        return line

    return run


@pytest.mark.parametrize("command", ["merge", "rebase", "cherry-pick", "revert"])
def test_operation_in_progress(refused, repo, command):
    git(repo, "switch", "-c", "side")
    commit_files(repo, {"notes.txt": "theirs\n"})
    git(repo, "switch", "main")
    commit_files(repo, {"notes.txt": "ours\n"})
    git(repo, command, "side", check=False)
    assert f"git {command} --abort" in refused()


def test_no_commit_yet(refused, repo):
    git(repo, "checkout", "--orphan", "fresh")
    assert "no commit yet" in refused()


@pytest.mark.parametrize("lock", ["index.lock", "HEAD.lock", "refs/heads/torchmigrate.lock"])
def test_lock_of_another_git(refused, repo, lock):
    (repo / ".git" / lock).touch()
    assert f"{lock} exists; wait" in refused()


@pytest.mark.parametrize("flag", ["--no-assume-unchanged", "--assume-unchanged", "--skip-worktree"])
def test_uncommitted_change_however_hidden(refused, repo, flag):
    git(repo, "update-index", flag, "a.py")
    write_files(repo, {"a.py": "x = OLD  # mine\n"})
    assert "uncommitted changes in a.py" in refused()


def test_change_that_only_the_index_holds(refused, repo):
    write_files(repo, {"pkg/b.py": "staged\n"})
    git(repo, "add", "-A")
    write_files(repo, {"pkg/b.py": "z = OLD\n"})
    assert "uncommitted changes in pkg/b.py" in refused()


def test_untracked_file_that_was_named(refused, repo):
    write_files(repo, {"c.py": "OLD\n"})
    assert "uncommitted changes in c.py" in refused(path=repo / "c.py")


def test_file_in_the_way_of_a_new_one(refused, repo):
    write_files(repo, {"helper.py": "mine\n"})
    assert "helper.py is in the way" in refused()


@pytest.mark.parametrize("existing", ["torchmigrate", "torchmigrate/old"])
def test_branch_exists(refused, repo, existing):
    git(repo, "branch", existing)
    assert f"the branch {existing} " in refused()


def test_branch_that_the_user_started_on_never_moves(refused):
    assert "--branch" in refused("--branch", "main")


@pytest.mark.parametrize("name", ["", "a b", "-f", "HEAD", "a..b", "@{-1}", "/a", "a\nb"])
def test_bad_branch_name(refused, name):
    assert "not a valid branch name" in refused(f"--branch={name}")


def test_untracked_folder_inside_a_repository(refused, repo):
    write_files(repo / "download", {"d.py": "OLD\n"})
    assert "--no-commit" in refused(path=repo / "download")


def test_missing_path(refused, repo):
    assert "does not exist" in refused(path=repo / "nowhere")


@pytest.mark.parametrize("arguments", [(), ("--no-commit",)])
@pytest.mark.parametrize(("place", "mode"), [("pkg/b.py", 0o444), ("pkg", 0o555)])
def test_read_only(refused, repo, arguments, place, mode):
    (repo / place).chmod(mode)
    assert f"{place} is read-only" in refused(*arguments)


def test_second_apply_at_once(refused, repo):
    with exclusive(repo):
        assert "another torchmigrate" in refused()


def test_file_saved_during_the_run(cli, repo, monkeypatch):
    plan_migration = toy_engine.plan_migration

    def plan_then_save(*arguments, **keywords):
        plan = plan_migration(*arguments, **keywords)
        write_files(repo, {"a.py": "saved\n"})
        return plan

    monkeypatch.setattr(toy_engine, "plan_migration", plan_then_save)
    assert "a.py changed while" in cli("apply", repo, "--no-commit").err
    assert git(repo, "status", "--porcelain") == " M a.py"


def test_journal_that_is_not_ours(refused, repo):
    write_files(repo / JOURNAL, {"manifest.json": "[1]"})
    assert "remove it" in refused()


def test_releases(refused):
    assert "not a PyTorch release" in refused("--from-torch", "old")
    assert "only goes forward" in refused("--from-torch", "2.1", "--to-torch", "1.4")


def test_a_bug_shows_no_traceback(refused, monkeypatch):
    monkeypatch.delenv("TORCHMIGRATE_DEBUG")
    monkeypatch.setattr(toy_engine, "RULES", None)
    assert "a bug in torchmigrate: TypeError" in refused()
