import pytest
from support.repositories import commit_files, git, make_repository, write_files

from torchmigrate.errors import Refusal
from torchmigrate.git.changes import touched_since

TEN = [f"line {number}\n" for number in range(1, 11)]


@pytest.fixture
def request_branch(tmp_path):
    repo = make_repository(tmp_path / "repo", {"a.py": "".join(TEN), "é b.py": "x\n"})
    git(repo, "switch", "-c", "feature")
    return repo


def lines(repo, path):
    touched = touched_since(repo, "main")
    return [line for line in range(1, 12) if touched(path, line, line)]


def test_committed_uncommitted_and_new_lines(request_branch):
    commit_files(request_branch, {"a.py": "".join([*TEN[:2], "++ a.py\n", *TEN[3:]])})
    write_files(request_branch, {"é b.py": "x\ny\nz\n", "new.py": "n\n"})
    assert lines(request_branch, "a.py") == [3]
    assert lines(request_branch, "é b.py") == [2, 3]
    assert 1 in lines(request_branch, "new.py")


def test_later_work_on_the_base_branch_is_not_counted(request_branch):
    git(request_branch, "switch", "main")
    commit_files(request_branch, {"a.py": "other\n"})
    git(request_branch, "switch", "feature")
    assert lines(request_branch, "a.py") == []


def test_moved_file_counts_only_its_edits(request_branch):
    git(request_branch, "mv", "a.py", "moved.py")
    commit_files(request_branch, {"moved.py": "".join([*TEN, "more\n"])})
    assert lines(request_branch, "moved.py") == [11]


def test_deletion_touches_the_code_around_it(request_branch):
    commit_files(request_branch, {"a.py": "".join(TEN[:4] + TEN[5:])})
    assert lines(request_branch, "a.py") == []
    assert touched_since(request_branch, "main")("a.py", 4, 5)


def test_notebook_that_attributes_call_binary(request_branch):
    commit_files(request_branch, {".gitattributes": "*.ipynb -diff\n", "n.ipynb": "{}\n"})
    assert lines(request_branch, "n.ipynb") == [1]


@pytest.mark.parametrize("ref", ["nowhere", "--output=x"])
def test_unknown_ref(request_branch, ref):
    with pytest.raises(Refusal, match="names no commit"):
        touched_since(request_branch, ref)


def test_shallow_clone_without_the_base(request_branch, tmp_path):
    commit_files(request_branch, {"a.py": "new\n"})
    git(tmp_path, "clone", "--depth=1", "--no-single-branch", request_branch.as_uri(), "shallow")
    with pytest.raises(Refusal, match="--unshallow"):
        touched_since(tmp_path / "shallow", "origin/main")
