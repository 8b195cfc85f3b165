import pytest
from support.migrating import project_of

from torchmigrate.analysis.packages import is_imported_as_package

FILES = {"lib/__init__.py": "", "lib/models/__init__.py": "", "lib/models/net.py": "size = 1\n"}


@pytest.mark.parametrize(
    ("path", "code", "expected"),
    [
        ("main.py", "from lib.models import net", True),
        ("main.py", "from lib import models", True),
        ("lib/train.py", "from .models.net import size", True),
        ("main.py", "from torchvision import models", False),
        ("lib/models/other.py", "from . import net", False),
    ],
)
def test_a_folder_is_a_package_if_a_file_outside_imports_it(tmp_path, path, code, expected):
    project = project_of(FILES | {path: code}, tmp_path)
    assert is_imported_as_package(project, "lib/models") is expected
