from datetime import date

import pytest
from support.repositories import commit_files, git, make_repository, write_files

from torchmigrate.discovery import find_scopes, open_workspace
from torchmigrate.git.listing import TRAILER


def workspace(*paths, exclude=()):
    [scope] = find_scopes(paths)
    return open_workspace(scope, exclude)


def reasons(found):
    return {skipped.path: skipped.reason for skipped in found.skipped}


def test_a_few_files_get_the_whole_projects_facts(repo):
    write_files(repo, {"pkg/new.py": ""})
    found = workspace(repo / "pkg/b.py", repo / "pkg/new.py")
    assert (found.root, found.targets) == (repo, ["pkg/b.py", "pkg/new.py"])
    assert found.files == ["a.py", "notes.txt", "pkg/b.py", "pkg/new.py"]


def test_file_in_a_new_folder_belongs_to_the_project(repo):
    write_files(repo, {"fresh/c.py": ""})
    found = workspace(repo / "fresh/c.py")
    assert (found.root, found.targets) == (repo, ["fresh/c.py"])


@pytest.mark.parametrize("make", [make_repository, write_files])
def test_only_the_projects_own_files(tmp_path, make):
    outside = write_files(tmp_path / "outside", {"o.py": ""})
    foreign = ["env/pyvenv.cfg", "env/e.py", "lib/site-packages/s.py", "conda/conda-meta/history"]
    root = write_files(tmp_path / "project", dict.fromkeys(["a.py", *foreign], ""))
    (root / "link.py").symlink_to(outside / "o.py")
    (root / "linked").symlink_to(outside)
    make(root, {})
    make_repository(root / "nested", {"n.py": ""})
    found = workspace(root)
    assert found.files == found.targets == ["a.py"]
    assert set(reasons(found)) == {
        "conda",
        "env",
        "lib/site-packages",
        "link.py",
        "linked",
        "nested",
    }
    assert not any(skipped.needs_person for skipped in found.skipped)
    assert workspace(root / "link.py").targets == []


def test_tracked_folder_that_became_a_link(repo, tmp_path):
    (repo / "pkg").rename(tmp_path / "moved")
    (repo / "pkg").symlink_to(tmp_path / "moved")
    assert workspace(repo).files == ["a.py", "notes.txt"]


def test_ignored_and_deleted_files(repo):
    write_files(repo, {".gitignore": "gen.py\nbuild/\n", "gen.py": "", "build/x.py": ""})
    (repo / "a.py").unlink()
    assert workspace(repo).files == [".gitignore", "notes.txt", "pkg/b.py"]
    assert reasons(workspace(repo / "gen.py")) == {"gen.py": "ignored by git"}


@pytest.mark.parametrize(
    "pattern", ["pkg", "pkg/", "./pkg", "/pkg", "b.py", "pkg/*.py", "**/b.py", "pkg/**", "repo/pkg"]
)
def test_excluded_files_give_facts_but_are_no_targets(repo, pattern):
    found = workspace(repo, exclude=[pattern])
    assert found.targets == ["a.py", "notes.txt"]
    assert "pkg/b.py" in found.files
    assert list(reasons(found).values()) == ["excluded"]


@pytest.mark.parametrize("pattern", ["kg", "pk", "/b.py", "**/kg", "r*"])
def test_exclusion_matches_whole_names_inside_the_project(repo, pattern):
    assert "pkg/b.py" in workspace(repo, exclude=[pattern]).targets


def test_plain_project_is_found_by_its_files(tmp_path):
    root = write_files(tmp_path / "plain", {"setup.py": "", "src/deep/a.py": ""})
    found = workspace(root / "src/deep")
    assert (found.root, found.files) == (root, ["setup.py", "src/deep/a.py"])


def test_loose_file_does_not_pull_in_all_that_lies_beside_it(tmp_path):
    files = ["pkg/__init__.py", "pkg/a.py", "models/m.py", "photos/2019/tool.py"]
    root = write_files(tmp_path / "home", dict.fromkeys(files, ""))
    found = workspace(root / "pkg/a.py")
    assert (found.root, found.files) == (root, sorted(files[:3]))


def test_paths_in_two_projects(repo, tmp_path):
    other = make_repository(tmp_path / "other", {"o.py": ""})
    assert [scope.root for scope in find_scopes([repo / "a.py", other])] == [repo, other]


def test_last_edit_is_not_ours_and_not_to_a_readme(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2018-03-04T12:00:00Z")
    repo = make_repository(tmp_path / "old", {"src/a.py": "1"})
    monkeypatch.delenv("GIT_AUTHOR_DATE")
    commit_files(repo, {"README.md": "news"})
    commit_files(repo, {"src/a.py": "2"}, f"Migrate\n\n{TRAILER} 0.1.0")
    assert workspace(repo).last_edited() == date(2018, 3, 4)
    git(repo, "checkout", "--orphan", "fresh")
    assert workspace(repo).last_edited() is None
