"""Programs that work today and resemble a fault. Migrated, they print the same."""

import pytest
from support.migrating import as_files, migrate
from support.running import run

HEADER = "import numpy as np\nimport torch\nimport torch.nn.functional as F\n"
PROGRAMS = {
    "true division under a lower bound": (
        "torch>=0.4.1",
        "counts = torch.tensor([1, 3])\nprint(counts / counts.sum())",
    ),
    "an accuracy that was rounded to 0": (
        "torch==1.0",
        """
hits = 0
for guess in torch.tensor([[1, 0], [1, 1]]):
    hits += (guess == torch.ones(2).long()).sum()
print(hits / 4 * 100)
""",
    ),
    "shapes whose refusal is caught": (
        "numpy",
        """
try:
    F.binary_cross_entropy(torch.ones(2, 1), torch.ones(2))
except ValueError:
    print("refused")
""",
    ),
    "a Function that is looked up": (
        "numpy",
        """
class Square(torch.autograd.Function):
    def forward(self, x):
        return x * x
known = {cls.__name__: cls for cls in torch.autograd.Function.__subclasses__()}
print(known["Square"].apply(torch.ones(1)))
""",
    ),
    "a flag cleared on what was never volatile": (
        "torch==0.3.1",
        """
w = torch.ones(2, requires_grad=True)
h = w * 2
h.volatile = False
h.sum().backward()
print(w.grad)
""",
    ),
    "an index that is a list of slices or a number": (
        "torch==1.0",
        """
def pick(data, at):
    return [data[i] for i in at] if isinstance(at, list) else data[at]
print(pick(eval("'abc'"), [slice(1), slice(2)]), pick(eval("'abc'"), 1))
""",
    ),
}


@pytest.mark.parametrize(("requirement", "code"), PROGRAMS.values(), ids=PROGRAMS)
def test_prints_the_same(requirement, code):
    files = as_files({"main.py": f"{HEADER}{code}\n", "requirements.txt": requirement})
    migrated = migrate(files).files
    assert run(migrated, "cpu", []) == run(files, "cpu", [])
    assert migrate(migrated).files == migrated
