import pytest
from support.migrating import migrate

from torchmigrate.errors import Refusal


@pytest.mark.parametrize(
    ("code", "is_spared"),
    [
        ("x = np.float(1)  # torchmigrate: ignore[numpy-aliases]", True),
        ("x = np.float(1)  # noqa # torchmigrate: ignore[device, numpy]", True),
        ("# torchmigrate: ignore\nx = np.float(1)", True),
        ("x = [np.float(1),\n     2]  # torchmigrate: ignore", True),
        ("x = np.float(1)  # torchmigrate: ignore[device]", False),
        ("x = np.float(1), '# torchmigrate: ignore'", False),
        ("if np:  # torchmigrate: ignore\n    x = np.float(1)", False),
    ],
)
def test_ignore_comment(code, is_spared):
    plan = migrate(f"import numpy as np\n{code}\n").plan
    assert (bool(plan.steps), bool(plan.findings)) == (not is_spared, not is_spared)


def test_an_unknown_name_suggests_the_nearest():
    with pytest.raises(Refusal, match=r"main\.py:1: .* did you mean 'numpy-aliases'"):
        migrate("x = 1  # torchmigrate: ignore[numpy-alias]\n")
