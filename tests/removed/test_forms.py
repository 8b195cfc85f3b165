"""One old call in the spellings that real code has."""

import pytest
from support.migrating import migrate
from support.running import assert_same_output, run

START = """
import torch
import torch as th
A, b = torch.tensor([[2.0, 1.0], [0.0, 4.0]]), torch.tensor([[4.0], [8.0]])
"""
FORMS = [
    "x = th.gesv(b, A)[0]",
    "from torch import gesv\nx, _ = gesv(b, A)",
    "from torch import gesv as solve\n(x, unused) = solve(b, A)",
    "from torch import *\nx = gesv(b, A)[0]",
    "x = torch.Tensor.solve(b, A).solution",
    "solver = torch.solve\nx = solver(b, A)[0]",
    "x = torch.solve(*(b, A))[0]",
    "x = torch.solve(b, **{'A': A})[0]",
    "x = torch.solve(A=A, input=b)[0]",
    "x = torch.gesv(b,  # right side\n               A)[0]",
    "x = b.gesv(  # right side\n    A)[0]",
    "x = [torch.gesv(each, A)[0] for each in [b]][0]",
    "x = (lambda rhs: rhs.gesv(A))(b)[0]",
    "[x, _] = torch.gesv(b, A)",
    "x, _ = pair = torch.gesv(b, A)",
    "x, *_ = torch.gesv(b, A)",
    "x, _ = torch.gesv(torch.gesv(A.mm(b), A)[0], A)",
    "def f(rhs):\n    return rhs.solve(A)[0]\nx = globals()['f'](b)",
    "x = torch.trtrs(b, A)[0]",
    "x = b.lstsq(A)[0][:2]",
    "x = b[None].btrisolve(*A[None].btrifact())[0]",
    "x = torch.potrs(A.t().mm(b), torch.potrf(A.t().mm(A)))",
]


@pytest.mark.parametrize("form", FORMS)
def test_solves_the_same_system(form):
    once = migrate(f"{START}{form}\nprint(x.tolist())\n", "removed", torch="1.1")
    assert not once.reported
    assert_same_output(run(once.files), "[[1.0], [2.0]]")
    assert migrate(once.files, "removed", torch="1.1").files == once.files


@pytest.mark.parametrize(
    "code",
    [
        "import scipy.linalg\nx, _ = scipy.linalg.eig(A)",
        "def f(problem, start):\n    x, cost = problem.solve(start)",
        "def f(xp):\n    return xp.fft.rfft(A, 2)",
        "import torch.fft\nx = torch.fft.rfft(A, 2), hasattr(torch.fft, 'rfft')",
        "import tarfile\nfirst = tarfile.open('a.tar').next()",
        "x = torch.stft(b, 2, return_complex=True)",
        "x = torch.optim.lr_scheduler.ReduceLROnPlateau(None, 'min', 0.1, 10, 1e-4)",
    ],
)
def test_leaves_look_alikes(code):
    migrated = migrate(f"{START}{code}\n", "removed", torch="1.1")
    assert not migrated.plan.findings
