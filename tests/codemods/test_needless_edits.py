"""Code that resembles a fault, works as it is, and draws no finding."""

import pytest
from support.migrating import migrate

CASES = {
    "a script that trains on the CPU alone": (
        "cpu-tensor",
        "class Net(torch.nn.Linear):\n    def forward(self, x):\n"
        "        return x * self.bias + torch.ones(2)\n"
        "for net in load():\n    net(torch.ones(2)).sum().backward()",
    ),
    "an iterator of weights": (
        "lazy-iterators",
        "for i in xrange(1):\n    torch.optim.SGD(filter(None, net.parameters()), lr=1)",
    ),
    "a move whose result is dropped": (
        "cuda-only-following",
        "def f(x):\n    mask = torch.ones(2)\n    if x.is_cuda:\n        mask.cuda()",
    ),
    "batch norm weights that are set": (
        "norm-layers",
        "m = torch.nn.BatchNorm1d(2)\nif isinstance(m, torch.nn.BatchNorm1d):\n"
        "    m.weight.data.fill_(1)",
    ),
}


@pytest.mark.parametrize(("codemod", "code"), CASES.values(), ids=CASES)
def test_is_left_alone(codemod, code):
    assert not migrate(f"import torch\n{code}\n", codemod, torch="0.4").plan.findings


def test_a_second_run_leaves_the_helpers_of_the_first():
    code = "import torch\ndef f(x, half):\n    return torch.irfft(x, 2, onesided=half)\n"
    first = migrate(code, torch="0.4").files
    assert b"def legacy_irfft" in first["main.py"]
    assert migrate(first, torch="0.4").files == first
