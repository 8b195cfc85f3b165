"""The README's demo, the docs and the built package."""

import re
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from support.migrating import migrate
from support.running import assert_same_output, run

ROOT = Path(__file__).parents[1]
DEMO = {path.name: path.read_bytes() for path in (ROOT / "fixtures/legacy_project").glob("*.*")}
# Printed on torch 1.0.1, with the one device='cuda' read as the CPU.
DEMO_OUTPUT = "loss 1.55916, gradient on the images 0.56811"


@pytest.mark.parametrize(
    ("machine", "device"),
    [("cpu", "cpu"), ("cuda=cuda:1", "cuda:1"), ("cuda=cpu", "cpu"), ("mps=mps:0", "mps")],
)
def test_the_demo_project_prints_its_old_numbers(machine, device):
    printed = run(migrate(DEMO).files, machine, ["--device", device], script="train.py")
    assert_same_output(printed, DEMO_OUTPUT)


def test_the_readme_shows_the_demos_real_diff():
    diff = re.search(r"```diff\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]
    sides = {"-": DEMO, "+": migrate(DEMO).files, " ": DEMO}
    for line in filter(None, diff.splitlines()):
        assert any(line[1:].strip().encode() in text for text in sides[line[0]].values()), line


def test_the_catalogue_pages_are_current():
    pages = runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]()
    written = {page.name: page.read_text() for page in (ROOT / "docs/codemods").iterdir()}
    assert written == pages, "run python docs/generate.py"


def test_links_in_the_docs_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_wheel_holds_the_whole_package_and_nothing_else(tmp_path):
    for name in ("torchmigrate", "codemods"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    expected = {
        re.sub("^codemods", "torchmigrate/codemods", path.relative_to(tmp_path).as_posix())
        for path in tmp_path.glob("*/**/*.*")
    }
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=tmp_path, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("dist/*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected
