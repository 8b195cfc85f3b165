import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.repositories import files_in, git, make_repository, state_of, write_files

from torchmigrate.plan import Plan, Step
from torchmigrate.release import SourceRelease
from torchmigrate.reports.patch import render_patch

pytestmark = pytest.mark.usefixtures("toy")

NAMES = ["a b.py", "é 模型.py", 'q"uo\\te.py', "t\tab.py", "new\nline.py", "-f.py", "[x]*.py"]
AWKWARD = {
    "crlf.py": b"a\r\nOLD\r\n\r\nb\r\n",
    "mixed.py": b"a\nOLD\r\nb\rOLD\x0c\n",
    "tabs.py": b"if a:\n\tOLD \n",
    "latin.py": b"# coding: latin-1\nOLD  # \xe9\n",
    "bom.py": b"\xef\xbb\xbfOLD\n",
    "open.py": b"DRIFT\nOLD",
    ":(top)/diff.py": b"diff --git b/x b/x\n++ OLD\n",
    **dict.fromkeys(NAMES, b"OLD\n"),
    **({os.fsdecode(b"\xe9.py"): b"OLD\n"} if sys.platform == "linux" else {}),
}


def test_patch_gives_exactly_the_branchs_tree(cli, tmp_path):
    write_files(tmp_path / "repo", {"run.py": "OLD\n"}).joinpath("run.py").chmod(0o755)
    repo = make_repository(tmp_path / "repo", AWKWARD)
    write_files(repo, {"untracked.py": "OLD\n"})
    copy = shutil.copytree(repo, tmp_path / "copy")
    before = state_of(repo)
    patch = cli("apply", repo, "--dry-run").raw
    assert state_of(repo) == before

    assert cli("apply", repo).code == 0
    git(copy, "update-index", "--refresh")
    git(copy, "apply", "--index", stdin=patch)
    assert git(copy, "write-tree") == git(repo, "rev-parse", "HEAD^{tree}")
    assert files_in(copy) == files_in(repo)
    assert [path for path, content in files_in(repo).items() if b"OLD" in content] == [
        "untracked.py"
    ]


def test_users_diff_settings_do_not_reach_the_patch(cli, repo, tmp_path, monkeypatch):
    plain = cli("apply", repo, "--dry-run").raw
    config = "[diff]\nnoprefix=true\ncontext=0\nexternal=false\n[color]\nui=always\n"
    write_files(tmp_path, {"config": config})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    assert cli("apply", repo, "--dry-run").raw == plain
    assert b"\x1b" not in plain


def test_from_a_subfolder_of_a_dirty_tree(cli, repo, monkeypatch):
    write_files(repo, {"pkg/b.py": "z = OLD + 1\n"})
    monkeypatch.chdir(repo / "pkg")
    git(".", "apply", stdin=cli("apply", ".", "--dry-run").raw)
    assert (repo / "pkg/b.py").read_text() == "z = new + 1\n"


@pytest.mark.parametrize("place", ["plain", "repo/download"])
def test_folder_that_git_does_not_track(cli, repo, tmp_path, place):
    folder = write_files(tmp_path / place, AWKWARD)
    twin = write_files(tmp_path / "twin", AWKWARD)
    git(folder, "apply", stdin=cli("apply", folder, "--dry-run").raw)
    cli("apply", twin, "--no-commit")
    assert files_in(folder) == files_in(twin) != AWKWARD


def test_repository_that_tracks_no_source_yet(cli, tmp_path):
    repo = make_repository(tmp_path / "young", {"README.md": ""})
    write_files(repo, {"a.py": "OLD\n"})
    assert "+new" in cli("apply", repo, "--dry-run").out
    assert "uncommitted changes in a.py" in cli("apply", repo).err


def test_long_file_with_thousands_of_edits(cli, tmp_path):
    folder = write_files(tmp_path / "long", {"a.py": ("x = OLD\n" + "pass\n" * 9) * 5000})
    git(folder, "apply", stdin=cli("apply", folder, "--dry-run").raw)
    assert (folder / "a.py").read_text() == ("x = new\n" + "pass\n" * 9) * 5000


def test_terminal_gets_colour_and_no_control_characters(cli, tmp_path, monkeypatch):
    folder = write_files(tmp_path / "plain", {"a.py": "OLD  # \x1b[2J\r\n"})
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "\x1b[32m+new  # \\x1b[2J\x1b[0m\n" in cli("apply", folder, "--dry-run").out


PIECES = [b"a", b"\n", b"\r\n", b"\r", b"\t", b" ", b"\xff", b"-- a/x", b"@@ -1 +1 @@", b"\\"]
contents = st.lists(st.sampled_from(PIECES), min_size=1, max_size=20).map(b"".join)


@settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))
@given(old=st.none() | contents, new=contents, name=st.sampled_from(NAMES))
def test_any_change_applies(old, new, name):
    with tempfile.TemporaryDirectory() as scratch:
        root = write_files(Path(scratch), {} if old is None else {name: old})
        steps = [Step("any", "Change", "", {name: new})]
        patch = render_patch(Plan(root, SourceRelease(None, ""), {name: old}, steps, [], []))
        if old != new:
            git(root, "apply", stdin=patch)
        assert files_in(root) == {name: new}
