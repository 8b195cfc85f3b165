"""The copies of the work tree in which scripts run."""

import os
from pathlib import Path

import pytest
from support.repositories import files_in, state_of

from torchmigrate.compare.base import export_changed
from torchmigrate.compare.copies import WorkTree
from torchmigrate.errors import Refusal


@pytest.fixture
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("scratch").resolve()


def test_the_old_side_has_the_old_code_and_todays_data(project, scratch):
    base = project.commit({"pkg/net.py": "old", "gone.py": "old", "data.txt": "large"})
    project.git("rm", "-q", "gone.py")
    project.commit({"pkg/net.py": "new", "probe.py": "new"})
    project.write({"data.txt": "tiny", "more/x.bin": "x", "env/pyvenv.cfg": "", "env/big": ""})
    before = state_of(project.top)

    export_changed(project.top, base, scratch / "base")
    copy = WorkTree(project.top, []).copy_into(scratch / "files", scratch / "base")

    assert files_in(copy) == {
        "pkg/net.py": b"old",
        "gone.py": b"old",
        "probe.py": b"new",
        "data.txt": b"tiny",
        "more/x.bin": b"x",
    }
    assert state_of(project.top) == before


def test_links_lead_out_of_the_copy_but_never_into_the_work_tree(project, scratch):
    project.write({"runs/best.pt": "kept", "../data/x": "outside"})
    (project.top / "latest").symlink_to(project.top / "runs")
    (project.top / "images").symlink_to("../data")
    copy = WorkTree(project.top, []).copy_into(scratch / "files", None)
    (copy / "latest/best.pt").write_text("overwritten")
    assert (project.top / "runs/best.pt").read_text() == "kept"
    assert (copy / "images/x").read_text() == (copy / "../data/x").read_text() == "outside"


def test_large_data_is_refused_until_it_is_linked(project, scratch):
    project.write({"data/huge.bin": "", "data/load.py": "new"})
    os.truncate(project.top / "data/huge.bin", 3 * 1024**3)
    with pytest.raises(Refusal, match=r"--link data$"):
        WorkTree(project.top, [])
    (scratch / "base/data").mkdir(parents=True)
    (scratch / "base/data/load.py").write_text("old")
    copy = WorkTree(project.top, [Path("data")]).copy_into(scratch / "files", scratch / "base")
    assert (copy / "data").resolve() == project.top / "data"
    assert (project.top / "data/load.py").read_text() == "new"


def test_paths_among_the_arguments_follow_the_copy(project, scratch):
    top = project.top
    meant = {
        f"--out={top}/runs/": f"--out={scratch}/runs/",
        f"../{top.name}/a.py": f"{scratch}/a.py",
        "../../far": f"{top.parent.parent}/far",
        "/no/such/place": "/no/such/place",
        "lr=0.1": "lr=0.1",
    }
    tree = WorkTree(top, [])
    assert {word: tree.moved_argument(word, top, scratch) for word in meant} == meant
