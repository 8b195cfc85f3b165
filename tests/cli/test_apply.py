import json
import os
import sys

import pytest
from support.repositories import commit_files, files_in, git, make_repository, state_of, write_files

pytestmark = pytest.mark.usefixtures("toy")


def test_one_commit_for_each_codemod_on_a_new_branch(cli, repo):
    base = git(repo, "rev-parse", "main")
    assert cli("apply", repo).code == 0
    assert git(repo, "branch", "--show-current") == "torchmigrate"
    assert git(repo, "rev-parse", "main") == base
    assert git(repo, "log", "--format=%s", "main..") == "Replace DRIFT\nReplace OLD"
    assert git(repo, "show", "HEAD~:a.py") == "x = new\ny = DRIFT"
    assert (repo / "a.py").read_text() == "import helper; x = new\ny = kept\n"
    assert git(repo, "diff-files") == git(repo, "status", "--porcelain", "--ignored") == ""
    refs = git(repo, "for-each-ref", "--format=%(refname)").split()
    assert refs == ["refs/heads/main", "refs/heads/torchmigrate"]
    git(repo, "fsck", "--strict")


def test_message_says_what_changed_and_why(cli, repo):
    cli("apply", repo)
    assert git(repo, "log", "-1", "--format=%b").startswith(
        "It is gone.\n\nThis keeps the numbers of torch 0.4.1 (README.md:3).\n\n"
        "- a.py (1 place)\n- helper.py (new)\n\nCodemod: keep-numbers\nMigrated-with: torchmigrate"
    )


def test_git_finds_the_way_back(cli, repo):
    before = files_in(repo)
    cli("apply", repo, "--branch", "fix/torch")
    git(repo, "switch", "-")
    assert git(repo, "branch", "--show-current") == "main"
    assert files_in(repo) == before


def test_second_run_changes_nothing_and_a_later_one_adds_commits(cli, repo):
    cli("apply", repo)
    before = state_of(repo)
    again = cli("apply", repo)
    assert (again.code, state_of(repo)) == (0, before)
    assert "Nothing to change" in again.err
    commit_files(repo, {"c.py": "OLD\n"})
    assert cli("apply", repo).code == 0
    assert git(repo, "show", "torchmigrate:c.py") == "new"


def test_nothing_to_change_makes_no_branch(cli, tmp_path):
    repo = make_repository(tmp_path / "fine", {"a.py": "x = 1\n"})
    assert cli("apply", repo).code == 0
    assert git(repo, "branch") == "* main"


def test_unrelated_work_stays_as_it_was_and_out_of_the_commits(cli, repo):
    write_files(repo, {"notes.txt": "staged\n", "added.txt": "added\n"})
    git(repo, "add", "-A")
    write_files(repo, {"notes.txt": "dirty\n", "scratch.py": "OLD\n", "later.txt": "x"})
    git(repo, "add", "-N", "later.txt")
    status = git(repo, "status", "--porcelain")
    done = cli("apply", repo)
    assert git(repo, "status", "--porcelain") == status
    assert git(repo, "diff", "--name-only", "main", "HEAD") == "a.py\nhelper.py\npkg/b.py"
    assert git(repo, "show", ":notes.txt") == "staged"
    assert (repo / "scratch.py").read_text() == "OLD\n"
    assert "scratch.py: not tracked by git" in done.err


@pytest.mark.parametrize("part", ["pkg", "pkg/b.py"])
def test_part_of_a_repository(cli, repo, part):
    assert cli("apply", repo / part).code == 0
    assert git(repo, "diff", "--name-only", "main") == "pkg/b.py"


@pytest.mark.parametrize("kind", ["linked", "detached", "shallow", "sha256", "sparse"])
def test_kinds_of_checkout(cli, repo, tmp_path, kind):
    commit_files(repo, {"far/c.py": "OLD\n"})
    work = tmp_path / "work"
    if kind == "linked":
        git(repo, "worktree", "add", "-b", "side", work)
    elif kind == "sha256":
        make_repository(work, files_in(repo), "--object-format=sha256")
    else:
        git(repo, "clone", *(["--depth=1"] * (kind == "shallow")), repo.as_uri(), work)
    if kind == "detached":
        git(work, "checkout", "--detach")
    if kind == "sparse":
        git(work, "sparse-checkout", "set", "--cone", "--sparse-index", "pkg")
    assert cli("apply", work).code == 0
    assert git(work, "branch", "--show-current") == "torchmigrate"
    assert git(work, "show", "HEAD:pkg/b.py") == "z = new"
    assert git(work, "show", "HEAD:far/c.py") == ("OLD" if kind == "sparse" else "new")
    assert git(work, "status", "--porcelain") == git(repo, "status", "--porcelain") == ""


def test_submodule_is_kept_and_not_entered(cli, repo):
    make_repository(repo / "vendor", {"v.py": "OLD\n"})
    commit_files(repo, {})
    entry = git(repo, "ls-tree", "HEAD", "vendor")
    assert "vendor: a submodule" in cli("apply", repo).err
    assert git(repo, "ls-tree", "HEAD", "vendor") == entry
    assert (repo / "vendor/v.py").read_text() == "OLD\n"


def test_environment_of_another_repositorys_hook(cli, repo, tmp_path, monkeypatch):
    other = make_repository(tmp_path / "other", {"o.py": "OLD\n"})
    before = state_of(other)
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other / ".git/index"))
    assert cli("apply", repo).code == 0
    assert state_of(other) == before
    assert git(repo, "show", "torchmigrate:pkg/b.py") == "z = new"


def test_identity_is_the_users_or_else_torchmigrate(cli, repo):
    cli("apply", repo / "pkg")
    git(repo, "config", "user.name", "Zoë")
    git(repo, "config", "user.email", "zoe@example.org")
    cli("apply", repo)
    assert git(repo, "log", "-1", "--format=%an %ce") == "Zoë zoe@example.org"
    assert git(repo, "log", "-1", "--format=%an %cn", "HEAD~2") == "torchmigrate torchmigrate"


def test_no_hook_runs(cli, repo, tmp_path):
    hooks = ("pre-commit", "post-checkout", "reference-transaction", "post-index-change", "watch")
    for name in hooks:
        write_files(repo / ".git/hooks", {name: f"#!/bin/sh\ntouch {tmp_path}/ran\n"})
        (repo / ".git/hooks" / name).chmod(0o755)
    git(repo, "config", "core.fsmonitor", repo / ".git/hooks/watch")
    assert cli("apply", repo).code == 0
    assert not (tmp_path / "ran").exists()


def test_modes_and_index_flags_survive(cli, repo):
    (repo / "a.py").chmod(0o750)
    commit_files(repo, {})
    git(repo, "update-index", "--assume-unchanged", "a.py")
    git(repo, "update-index", "--skip-worktree", "pkg/b.py")
    assert cli("apply", repo).code == 0
    assert os.stat(repo / "a.py").st_mode & 0o777 == 0o750
    assert git(repo, "ls-tree", "HEAD", "a.py").startswith("100755")
    assert git(repo, "ls-files", "-v", "a.py", "pkg") == "h a.py\nS pkg/b.py"


@pytest.mark.parametrize("stored", [b"\n", b"\r\n"])
def test_autocrlf_keeps_the_line_ends_of_both_copies(cli, tmp_path, stored):
    repo = make_repository(tmp_path / "crlf", {"a.py": b"OLD" + stored + b"rest" + stored})
    git(repo, "config", "core.autocrlf", "true")
    (repo / "a.py").unlink()
    git(repo, "checkout", "a.py")
    assert cli("apply", repo).code == 0
    assert (repo / "a.py").read_bytes() == b"new\r\nrest\r\n"
    assert git(repo, "diff", "--numstat", "main", "HEAD") == "1\t1\ta.py"
    assert git(repo, "status", "--porcelain") == ""


def test_clean_filter_applies_to_a_new_file(cli, repo):
    git(repo, "config", "filter.shout.clean", "tr a-z A-Z")
    commit_files(repo, {".gitattributes": "helper.py filter=shout\n"})
    assert cli("apply", repo).code == 0
    assert git(repo, "show", "HEAD:helper.py") == "KEPT = 1"
    assert git(repo, "status", "--porcelain") == ""


def test_clean_filter_applies_to_commits_and_spares_the_working_copy(cli, repo):
    strip = "import json; print(json.dumps(json.load(open(0)) | dict(outputs=[])))"
    git(repo, "config", "filter.strip.clean", f"'{sys.executable}' -Sc '{strip}'")
    book = json.dumps({"source": "OLD", "outputs": ["precious"]})
    commit_files(repo, {".gitattributes": "*.ipynb filter=strip\n", "n.ipynb": book})
    assert cli("apply", repo).code == 0
    assert json.loads((repo / "n.ipynb").read_text()) == {"source": "new", "outputs": ["precious"]}
    assert json.loads(git(repo, "show", "HEAD:n.ipynb")) == {"source": "new", "outputs": []}
    assert git(repo, "status", "--porcelain") == ""


def test_no_commit_edits_a_dirty_tree_and_leaves_git_alone(cli, repo):
    write_files(repo, {"pkg/b.py": "z = OLD + 1\n"})
    before = state_of(repo)
    assert cli("apply", repo, "--no-commit").code == 0
    assert (repo / "pkg/b.py").read_text() == "z = new + 1\n"
    assert state_of(repo)[1:] == before[1:]


def test_no_commit_migrates_a_plain_folder_without_git(cli, tmp_path, monkeypatch):
    folder = write_files(tmp_path / "plain", {"a.py": "OLD\nSTUCK\n"})
    monkeypatch.setenv("PATH", "")
    assert cli("apply", folder, "--no-commit").code == 1
    assert files_in(folder) == {"a.py": b"new\nSTUCK\n"}
