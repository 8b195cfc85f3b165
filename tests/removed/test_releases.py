"""Code that supports several releases, and targets other than the newest."""

import textwrap

import pytest
from support.migrating import lay_out, migrate

from torchmigrate.engine.planner import plan_migration
from torchmigrate.options import Options
from torchmigrate.plan import Effect
from torchmigrate.release import parse_release


def is_rewritten(body, release="1.4"):
    code = "import torch\n\ndef f(x):\n" + textwrap.indent(body, "    ") + "\n"
    return migrate(code, "removed", torch=release).code != code


@pytest.mark.parametrize(
    ("test", "is_taken"),
    [
        ("torch.__version__ >= '0.4'", True),
        ("torch.__version__ < '1.8.0'", False),
        ("not torch.__version__.startswith('0.3')", True),
        ("torch.__version__.startswith('1.')", False),
        ("Version(torch.__version__) <= Version('1.7.1') and x.is_cuda", False),
        ("hasattr(torch, 'rfft')", False),
        ("hasattr(torch, 'symeig')", True),
    ],
)
def test_only_the_branch_that_the_target_takes_is_rewritten(test, is_taken):
    assert is_rewritten(f"if {test}:\n    return torch.rfft(x, 1)") == is_taken
    assert is_rewritten(f"return x if {test} else torch.rfft(x, 1)") != is_taken


@pytest.mark.parametrize(("release", "expected"), [("1.0", True), ("1.12", False)])
def test_an_unreadable_guard_excuses_only_code_that_knew_of_the_removal(release, expected):
    assert is_rewritten("if TORCH_VERSION_OK:\n    return torch.rfft(x, 1)", release) == expected


@pytest.mark.parametrize(("caught", "expected"), [("AttributeError", False), ("TypeError", True)])
def test_a_fallback_for_a_missing_function_is_respected(caught, expected):
    body = f"try:\n    return torch.potrf(x)\nexcept {caught}:\n    return x"
    assert is_rewritten(body) == expected


@pytest.mark.parametrize(
    ("target", "effects"), [("1.7", []), ("2.13", [Effect.ADVICE]), ("2.14", [Effect.CRASH])]
)
def test_the_target_decides_whether_qr_is_a_fault(target, effects, tmp_path):
    workspace = lay_out("import torch\nq, r = torch.qr(torch.eye(2))\n", tmp_path)
    plan = plan_migration(workspace, Options(select=("removed",), to_torch=parse_release(target)))
    assert [finding.effect for finding in plan.findings] == effects


def test_a_call_repeated_for_releases_without_an_option_stays():
    code = """
    import torch
    try:
        grid = torch.meshgrid(a, b, indexing="ij")
    except TypeError:
        grid = torch.meshgrid(a, b)
    """
    assert not migrate(code).plan.findings
