import json
from datetime import date

import pytest
from support.migrating import lay_out, migrate, project_of

from torchmigrate.analysis.dialect import is_python_2, never_ran_on_python_3
from torchmigrate.engine.planner import plan_migration
from torchmigrate.era import infer_source_release
from torchmigrate.options import Options
from torchmigrate.release import format_release
from torchmigrate.sources.project import Project


@pytest.fixture
def inferred(tmp_path):
    def infer(files, edited=None):
        workspace = lay_out(files, tmp_path)._replace(last_edited=lambda: edited)
        release = infer_source_release(Project(workspace)).release
        return release and format_release(release)

    return infer


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("requirements.txt", "numpy==1.14\r\ntorch==0.4.1.post2\r\n", "0.4.1"),
        ("requirements.txt", "torch>=1.0,<1.2", "1.0"),
        ("requirements.txt", "pytorch-transformers==1.2.0\n# torch==0.3", None),
        ("requirements.txt", "torchvision==0.3.0", "1.1"),
        ("requirements.txt", "https://example.org/whl/torch-0.3.1-cp36-linux_x86_64.whl", "0.3.1"),
        ("package_versions.txt", "torch==0.4.1", "0.4.1"),
        ("environment.yml", "dependencies:\n  - pytorch=1.1.0=py3.7_cuda9", "1.1"),
        ("setup.py", "setup(install_requires=['torch >= 0.4.0'])", "0.4"),
        ("pyproject.toml", '[tool.poetry.dependencies]\ntorch = "^1.6"', "1.6"),
        ("Dockerfile", "FROM pytorch/pytorch:1.3-cuda10.1-cudnn7-devel", "1.3"),
        ("README.md", "Requires Python 3.6 and PyTorch 0.3.0.", "0.3"),
        ("README.md", "* [PyTorch](http://pytorch.org/) (version >= 1.0)", "1.0"),
        ("README.md", "**PyTorch** v0.4.1, CUDA 9.0", "0.4.1"),
        ("README.md", "Needs PyTorch 1.1.\nFor PyTorch 0.3, use the old branch.", "1.1"),
        ("README.md", "A rewrite. The original was written for PyTorch 0.4.1.", None),
        ("README.md", "Ported from PyTorch 0.3.", None),
        ("README.md", "A port of the original code to PyTorch 0.3.", "0.3"),
        ("README.md", "- Pytorch before 0.4", "0.3.1"),
        ("README.md", "- PyTorch <= 1.1.0", "1.1"),
        ("README.md", "PyTorch, Python 2.7, torchtext 0.2.3", None),
    ],
)
def test_stated_release(inferred, path, text, expected):
    assert inferred({path: text}) == expected


def test_a_release_from_years_after_the_code_is_a_slip(inferred):
    assert inferred({"README.md": "Needs PyTorch 2.7"}, date(2018, 4, 5)) == "0.3.1"
    assert inferred({"README.md": "Needs PyTorch 0.4"}, date(2018, 4, 5)) == "0.4"


@pytest.mark.parametrize(
    ("code", "is_rewritten"),
    [("y = torch.sum(x, 1)", False), ("y = torch.sum(x, 1).expand_as(x)", True)],
)
def test_code_from_just_after_0_2_keeps_dimensions_only_if_it_needs_them(
    tmp_path, code, is_rewritten
):
    files = lay_out(f"import torch\n{code}\n", tmp_path)
    plan = plan_migration(files._replace(last_edited=lambda: date(2017, 8, 28)), Options())
    assert (b"keepdim=True" in plan.results.get("main.py", b"")) is is_rewritten


def test_an_early_torchvision_pin_yields_to_the_date(inferred):
    pinned = {"requirements.txt": "torchvision==0.1.8"}
    assert inferred(pinned, date(2018, 2, 28)) == "0.3"
    assert inferred(pinned) == "0.1.12"


def test_a_dependency_file_outranks_the_readme(inferred):
    assert inferred({"README.md": "PyTorch 0.3", "requirements.txt": "torch==1.4.0"}) == "1.4"


def test_code_that_needs_a_newer_release_outranks_the_readme(inferred):
    assert inferred({"README.md": "PyTorch 0.4", "a.py": "model = torch.compile(model)"}) == "2.0"


def test_old_apis_date_code_but_not_from_strings(inferred):
    assert (
        inferred({"a.py": "x = autograd.Variable(x, volatile=True)"}, date(2020, 1, 1)) == "0.3.1"
    )
    assert inferred({"a.py": "hint = 'autograd.Variable(x, volatile=True)'"}) is None


@pytest.mark.parametrize(
    "code",
    [
        "class Variable: pass\nsetting = Variable('x', volatile=True)",
        "total += pixel_loss.data[0]",
        "version = parse(torch.__version__)\nif version < (1, 8):\n    y = torch.rfft(x, 1)",
        "def backward(retain_variables=False): pass",
        "loss = mse_loss(a, b, reduction='none')\nprint(loss.data[0])",
    ],
)
def test_what_only_looks_like_an_old_api_dates_nothing(inferred, code):
    assert inferred({"a.py": code}) is None


@pytest.mark.parametrize("sign", ["from torch._six import inf", "for i in xrange(2): pass"])
def test_a_ceiling_leaves_earlier_changes_in_doubt(sign):
    code = f"""
        import torch
        {sign}
        def step(optimizer, x, grid):
            optimizer.zero_grad()
            return torch.nn.functional.grid_sample(x, grid)
    """
    found = migrate(code, "defaults").plan.findings
    assert {(each.codemod, each.fixed) for each in found} == {
        ("zero-grad-to-none", True),
        ("grid-corners", False),
    }


def test_only_an_old_commit_dates_code(inferred):
    assert inferred({"a.py": "import torch"}, date(2019, 9, 1)) == "1.1"
    assert inferred({"a.py": "import torch"}, date(2026, 9, 1)) is None


def test_a_stale_example_notebook_does_not_date_the_modules(inferred):
    code = "loss.backward(); print(loss.data[0])"
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "source": code}
    notebook = json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 0})
    files = {"a.py": "import torch", "b.py": "import a", "example.ipynb": notebook}
    assert inferred(files, date(2019, 3, 19)) == "1.0"
    assert inferred({"example.ipynb": notebook}, date(2019, 3, 19)) == "0.3.1"


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ({"README.md": "Python 2.7"}, True),
        ({"README.md": "Python 2/3"}, False),
        ({"README.md": "Python 2.7", "pytorch/README.md": "Python3"}, False),
        ({"pytorch/data.py": "for i in xrange(3): pass"}, True),
        ({"tensorflow/data.py": "for i in xrange(3): pass"}, False),
    ],
)
def test_python_2_is_judged_for_the_part_that_a_file_is_in(tmp_path, others, expected):
    project = project_of({"pytorch/net.py": "import torch", **others}, tmp_path)
    assert is_python_2(project.sources["pytorch/net.py"]) is expected


def test_code_that_names_0_1_keeps_dimensions_whenever_it_was_edited(tmp_path):
    code = {"main.py": "import torch\ny = torch.sum(x, 1)\n", "README.md": "PyTorch 0.1.12"}
    files = lay_out(code, tmp_path)._replace(last_edited=lambda: date(2018, 3, 1))
    assert b"keepdim=True" in plan_migration(files, Options()).results["main.py"]


def test_a_rewritten_sign_of_a_release_still_shows_it(inferred):
    code = "import torch\nscaler = torch.cuda.amp.GradScaler()\n"
    migrated = migrate({"main.py": code, "requirements.txt": "torch>=1.0"}).files
    assert b"torch.amp.GradScaler(" in migrated["main.py"]
    assert inferred(migrated) == "1.6"


def test_a_readme_line_about_another_port_says_nothing(inferred, tmp_path):
    readme = "Ports:\n- https://github.com/someone/port (Python 3, PyTorch 1.0)\n"
    files = {"README.md": readme, "a.py": "import torch\nfor k in xrange(2): pass\n"}
    assert inferred(files, date(2018, 10, 1)) == "0.4.1"
    assert never_ran_on_python_3(project_of(files, tmp_path).sources["a.py"])
