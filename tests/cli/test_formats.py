import json
import re

import pytest
from support.repositories import state_of

from torchmigrate.plan import Effect, Finding, Plan, Position, Skipped
from torchmigrate.release import SourceRelease
from torchmigrate.reports.github import render_github
from torchmigrate.reports.text import render_text

FINDING = Finding(
    "a.py", Position(12, 8), Position(12, 11), "\t模型 = f(x)", "old", Effect.CRASH, "Gone", True
)


def unstyle(text):
    return re.sub(r"\x1b\[\d+m", "", text)


@pytest.fixture
def plans(tmp_path):
    def build(skipped=(), **changes):
        findings = [FINDING._replace(**changes)]
        return [Plan(tmp_path, SourceRelease(None, ""), {}, [], findings, skipped)]

    return build


def test_text_marks_the_place_past_tabs_and_wide_characters(plans):
    assert unstyle(render_text(plans(remedy="Mend it"))).splitlines() == [
        "a.py:12:8: old (crash) [*] Gone",
        "12 |     模型 = f(x)",
        "   |             ^^^",
        "   = help: Mend it",
        "",
    ]


def test_text_names_a_notebooks_cell(plans):
    start = Position(40, 9, cell=3, cell_line=2)
    text = render_text(plans(path="n.ipynb", start=start, source_line="f(x)", fixed=False))
    assert unstyle(text) == "n.ipynb:cell 3:2: old (crash) Gone\n2 | f(x)\n\n"


def test_text_clips_a_huge_line(plans):
    line = "a" * 5000 + "OLD" + "b" * 5000
    found = plans(source_line=line, start=Position(1, 5001), end=Position(1, 5004))
    _, shown, marks, _ = unstyle(render_text(found)).splitlines()
    assert len(shown) < 220
    assert shown.index("OLD") == marks.index("^^^")


def test_annotations_escape_the_users_text(plans):
    skipped = [Skipped("bad.py", "cannot parse it"), Skipped("env", "a link", needs_person=False)]
    found = plans(skipped, path="a,b:c.py", message="5%\n::error::x", effect=Effect.SILENT)
    assert render_github(found).splitlines() == [
        "::warning title=torchmigrate old (silent numeric change),file=a%2Cb%3Ac.py,line=12,"
        "endLine=12,col=8,endColumn=11::5%25%0A::error::x. `torchmigrate apply` fixes this.",
        "::error title=torchmigrate skipped this file,file=bad.py::cannot parse it",
    ]


def test_annotation_over_several_lines_has_no_columns(plans):
    assert "line=12,endLine=14::" in render_github(plans(end=Position(14, 2)))


@pytest.mark.usefixtures("toy")
def test_paths_count_from_here_but_annotations_from_the_root(cli, repo, monkeypatch):
    monkeypatch.chdir(repo / "pkg")
    before = state_of(repo)
    assert cli("check").out.startswith("b.py:1:5: ")
    assert "file=pkg/b.py," in cli("check", "--format", "github").out
    done = cli("check", "b.py", "--format", "json")
    assert (done.code, state_of(repo)) == (1, before)
    assert json.loads(done.out) == {
        "version": 1,
        "projects": [{"root": "..", "from_torch": "0.4.1", "evidence": "README.md:3"}],
        "findings": [
            {"path": "b.py", "line": 1, "column": 5, "end_line": 1, "end_column": 8}
            | {"cell": None, "cell_line": None, "codemod": "rename", "effect": "crash"}
            | {"fixable": True, "message": "`OLD` is gone", "remedy": "", "source_line": "z = OLD"}
        ],
        "skipped": [],
    }
