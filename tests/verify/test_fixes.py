"""A fault names a codemod only if the engine would mend its lines."""

import runpy

import pytest
from support.repositories import files_in, write_files

from torchmigrate.verify.faults import DeviceError
from torchmigrate.verify.fixes import Fixes
from torchmigrate.verify.simulation import simulate

MODEL_ON_CPU = """\
class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.head = torch.nn.Linear(2, 2)

    def forward(self, x):
        shift = torch.ones(2, device="cuda")
        return self.head(x + shift)

Net()(torch.ones(2))
"""


@pytest.mark.parametrize(
    ("machine", "source", "codemods"),
    [
        ("cpu", "torch.ones(1).cuda()", ["cuda-calls"]),
        ("cpu", "torch.ones(1).cuda()  # torchmigrate: ignore[cuda-calls]", []),
        ("cpu", "where = torch.device('cuda')\ntorch.ones(1).to(where)", ["cuda-literals"]),
        ("cpu", "torch.ones(1).to('adu'[::-1].rjust(4, 'c'))", []),
        ("cuda", MODEL_ON_CPU, ["cuda-literals"]),
        ("cuda", "x = torch.ones(1).cuda()\ngetattr(x, 'num' + 'py')()", []),
        ("mps", "import numpy as np\ntorch.ones(1).to('mps').double() or np.float(1)", []),
    ],
)
def test_codemods_named(project, machine, source, codemods):
    before = files_in(write_files(project, {"job.py": f"import torch\n{source}\n"}))
    with simulate(machine), pytest.raises(DeviceError) as raised:
        runpy.run_path(str(project / "job.py"))
    assert [fix.codemod for fix in Fixes().find(raised.value.fault)] == codemods
    assert files_in(project) == before
