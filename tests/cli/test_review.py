"""`check`, `list` and `explain` on the real engine."""

import json
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest
from support.notebooks import notebook
from support.repositories import commit_files, files_in, git, make_repository, write_files

import torchmigrate
from torchmigrate.engine.catalogue import all_codemods
from torchmigrate.sources.lines import line_starts

LEGACY = "import numpy as np\n\nx = np.zeros(3, dtype=np.float)\n"
SCHEMA = Path(__file__).parent / "data/sarif-schema-2.1.0.json"


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(make_repository(tmp_path / "project", {"a.py": LEGACY, "fine.py": "x = 1\n"}))
    return Path.cwd()


def places(done):
    return [(found["path"], found["line"]) for found in json.loads(done.out)["findings"]]


def test_exit_codes(cli, project):
    assert cli("check", "a.py").code == 1
    assert cli("check", "fine.py").code == 0
    write_files(project, {"broken.py": "def (:\n"})
    broken = cli("check", "broken.py", "fine.py")
    assert (broken.code, broken.out) == (1, "")
    assert "broken.py: " in broken.err
    assert cli("check", "missing.py").code == cli("check", "--format", "xml").code == 2


def test_named_file_uses_facts_from_the_others(cli, project):
    write_files(project, {"common.py": LEGACY, "b.py": "from common import *\ny = np.int\n"})
    assert places(cli("check", "b.py", "--format", "json")) == [("b.py", 2)]


def test_since_limits_findings_and_the_patch(cli, project):
    git(project, "switch", "-c", "feature")
    commit_files(project, {"a.py": LEGACY + "y = np.int(2)\n"})
    assert places(cli("check", "--since", "main", "--format", "json")) == [("a.py", 4)]
    git(project, "apply", stdin=cli("apply", ".", "--dry-run", "--since", "main").raw)
    assert (project / "a.py").read_text() == LEGACY + "y = int(2)\n"


@pytest.mark.parametrize("command", [("check",), ("apply", ".", "--dry-run"), ("apply", ".")])
@pytest.mark.parametrize(
    "files",
    [
        {"pyproject.toml": '[tool.torchmigrate]\nignore = ["numpy-aliases"]\n'},
        {"pyproject.toml": '[tool.torchmigrate]\nignore = ["numpy"]\n'},
        {"pyproject.toml": '[tool.torchmigrate]\nexclude = ["a.py"]\n'},
        {"a.py": LEGACY.rstrip() + "  # torchmigrate: ignore[numpy-aliases]\n"},
    ],
)
def test_configuration_and_comments_count_in_every_command(cli, project, command, files):
    commit_files(project, files)
    done = cli(*command)
    assert (done.code, done.out, git(project, "branch")) == (0, "", "* main")


@pytest.mark.parametrize(
    "command", [("check", "--select"), ("apply", ".", "--ignore"), ("explain",)]
)
def test_unknown_codemod_suggests_the_nearest(cli, project, command):
    done = cli(*command, "numpy-alias")
    assert done.code == 2
    assert "did you mean 'numpy-aliases'" in done.err


def with_fixes(text, fixes):
    starts = line_starts(text)
    splices = []
    for fix in fixes:
        region = fix["deletedRegion"]
        span = (starts[region[f"{e}Line"] - 1] + region[f"{e}Column"] - 1 for e in ("start", "end"))
        splices.append((*span, fix["insertedContent"]["text"]))
    for start, end, new in sorted(splices, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def test_sarif_is_valid_and_its_fixes_are_what_apply_does(cli, project):
    wide = "import numpy as np\r\nx = np.array(['𝑥é'], np.str)\r\n"
    commit_files(project, {"é #1.py": wide, "broken.py": "def (:\n"})
    log = json.loads(cli("check", "--format", "sarif").out)
    jsonschema.validate(log, json.loads(SCHEMA.read_bytes()))
    [run] = log["runs"]
    assert len(run["results"]) == 2
    assert len(run["invocations"][0]["toolExecutionNotifications"]) == 1

    fixed = files_in(project)
    for result in run["results"]:
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
        [change] = result["fixes"][0]["artifactChanges"]
        path = unquote(change["artifactLocation"]["uri"])
        fixed[path] = with_fixes(fixed[path].decode(), change["replacements"]).encode()
    cli("apply", ".")
    assert fixed == files_in(project)


def test_sarif_points_into_a_notebooks_json(cli, project):
    write_files(project, {"n.ipynb": notebook(LEGACY)})
    [result] = json.loads(cli("check", "n.ipynb", "--format", "sarif").out)["runs"][0]["results"]
    region = result["locations"][0]["physicalLocation"]["region"]
    line = (project / "n.ipynb").read_text().splitlines()[region["startLine"] - 1]
    assert line[region["startColumn"] - 1 : region["endColumn"] - 1] == "np.float"


def test_sarif_without_findings_is_valid(cli, project):
    log = json.loads(cli("check", "fine.py", "--format", "sarif").out)
    jsonschema.validate(log, json.loads(SCHEMA.read_bytes()))
    assert log["runs"][0]["results"] == []


def test_list_explain_and_version(cli):
    listed = [line.split()[0] for line in cli("list").out.splitlines() if line.startswith(" ")]
    assert sorted(listed) == sorted(codemod.name for codemod in all_codemods())
    assert "+weights = np.zeros(3, dtype=float)" in cli("explain", "numpy-aliases").out
    assert cli("--version").out == f"torchmigrate {torchmigrate.__version__}\n"


@pytest.mark.parametrize("arguments", [["--help"], ["check", "fine.py"]])
def test_start_up_imports_nothing_heavy(project, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "torchmigrate", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert imported.isdisjoint({"torch", "libcst", "git", "rich"})
