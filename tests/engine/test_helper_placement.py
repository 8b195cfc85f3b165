"""A helper can be imported in every way that its user could be before."""

import subprocess
import sys

import pytest
from support.migrating import lay_out, migrate

USER = "def first(loss):\n    return loss.data[0]\n"
MAIN = 'if __name__ == "__main__":\n    pass\n'
PYTHON_2 = {"README.md": "Needs Python 2.7.\n"}

LAYOUTS = {
    "scripts beside an empty initialiser": (
        {"code/__init__.py": "", "code/net.py": USER, "code/train.py": f"import net\n{USER}{MAIN}"},
        ["code/train.py"],
    ),
    "the same with no main guard": (
        {"src/__init__.py": "", "src/net.py": USER, "src/train.py": f"import net\n{USER}"},
        ["src/train.py"],
    ),
    "a package put on the path": (
        {
            "lib/__init__.py": "",
            "lib/net.py": USER,
            "lib/loss.py": USER,
            "train.py": "import sys\nsys.path.append('lib')\nimport net, loss\n",
        },
        ["train.py"],
    ),
    "self-testing modules with no initialiser": (
        {"nets/a.py": USER + MAIN, "nets/b.py": USER + MAIN, "train.py": "import nets.a, nets.b\n"},
        ["train.py", "nets/a.py"],
    ),
    "a Python 2 package with a script inside": (
        {
            **PYTHON_2,
            "nets/__init__.py": "",
            "nets/a.py": USER,
            "nets/b.py": f"import a\n{USER}{MAIN}",
            "train.py": "import nets.b\n",
        },
        ["train.py", "nets/b.py"],
    ),
    "a Python 2 package that is also put on the path": (
        {
            **PYTHON_2,
            "nets/__init__.py": "",
            "nets/a.py": USER,
            "nets/b.py": f"import a\n{USER}",
            "train.py": "import nets.b\n",
            "demo.py": "import sys\nsys.path.append('nets')\nimport b\n",
        },
        ["train.py", "demo.py"],
    ),
    "a Python 2 library with no user": (
        {**PYTHON_2, "nets/__init__.py": "", "nets/a.py": USER, "nets/b.py": f"import a\n{USER}"},
        ["-cimport nets.b", "nets/b.py"],
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_entry_point_still_starts(layout, tmp_path):
    files, entries = LAYOUTS[layout]
    migrated = migrate(files, "scalar-index", "implicit-relative-imports", torch="0.3")
    assert any(b"first_entry(" in content for content in migrated.plan.results.values())
    lay_out(migrated.files, tmp_path)
    for entry in entries:
        subprocess.run([sys.executable, "-S", entry], cwd=tmp_path, check=True)


def test_modules_deep_in_one_package_share_a_helper(tmp_path):
    files = {f"lib/model/{folder}__init__.py": "" for folder in ("", "align/", "pool/")}
    files |= {f"lib/model/{folder}/ops.py": "" for folder in ("align", "pool")}
    files |= {f"lib/model/{it}/net.py": f"from . import ops\n{USER}" for it in ("align", "pool")}
    files["train.py"] = "import sys\nsys.path += ['lib']\nimport model.align.net, model.pool.net"
    migrated = migrate(files, "scalar-index", torch="0.3")
    homes = [path for path, code in migrated.files.items() if b"def first_entry" in code]
    assert homes == ["lib/model/torch_compat.py"]
    lay_out(migrated.files, tmp_path)
    subprocess.run([sys.executable, "-S", "train.py"], cwd=tmp_path, check=True)
