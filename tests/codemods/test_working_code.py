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
    "casts that look like moves": (
        "numpy",
        """
def by_variable(w):
    coarse = torch.float16
    return w.to(coarse) * torch.arange(2.0).exp()
def by_parameter(w, dtype):
    return w.to(dtype) * torch.arange(2.0).exp()
def by_anything(w, precision):
    return w.to(precision) * torch.arange(2.0).exp()
print(by_variable(torch.ones(1)), by_parameter(torch.ones(1), torch.half))
print(by_anything(torch.ones(1), eval("torch.half")))
""",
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
    "sizes whose refusal is caught among other work": (
        "torch==1.4",
        """
try:
    scores = torch.ones(2, 3)
    print(F.binary_cross_entropy(scores, torch.ones(2)))
except ValueError:
    print("refused")
""",
    ),
    "sizes whose refusal a caller catches": (
        "torch==1.4",
        """
def loss(scores, labels):
    return F.binary_cross_entropy(scores, labels)
try:
    print(loss(torch.ones(2, 3), torch.ones(2)))
except ValueError:
    print("refused")
""",
    ),
    "a number that a module only computes with": (
        "numpy",
        """
class Drift(torch.nn.Module):
    def forward(self, time):
        return time * torch.ones(2)
print(eval("Drift()(0.5)"))
""",
    ),
    "an optimiser, a total and a position that unseen callers pass": (
        "torch==1.1",
        """
from types import SimpleNamespace
def step(optimizer, total, amount, rows, back):
    optimizer.zero_grad()
    total.add_(2, amount)
    return rows[~back]
own = SimpleNamespace(zero_grad=lambda: print("cleared"), add_=lambda a, b: print(a, b))
print(eval("step(own, own, 3, torch.arange(3), 1)"))
""",
    ),
    "a device that is only printed": (
        "numpy",
        'gpu = torch.device("cuda:1")\nprint(f"{gpu}", gpu.index + 1)',
    ),
    "floor division under a lower bound": (
        "torch>=1.7",
        "print(torch.tensor([-7, 7]) // 2)",
    ),
    "an integer fill beside an API that is newer than the bound": (
        "torch>=0.4.1",
        "print(torch.maximum(torch.full((1,), 7), torch.tensor([1])))",
    ),
    "a Function without static methods that unseen code applies": (
        "torch==1.4",
        """
class Triple(torch.autograd.Function):
    def forward(self, x):
        return x * 3
    def backward(self, grad):
        return grad * 7
x = torch.ones(1, requires_grad=True)
exec("Triple.apply(x).backward()")
print(x.grad)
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
    "a flag cleared on what is only sometimes volatile": (
        "torch==0.3.1",
        """
net = torch.nn.Linear(1, 1)
def score(x, evaluation=False):
    y = net(torch.autograd.Variable(x, volatile=evaluation))
    y.volatile = False
    return y
def cleared(x):
    y = net(x)
    y.volatile = False
    return y
cleared(torch.autograd.Variable(torch.ones(1), volatile=True))
(score(torch.ones(1)) * 2 + cleared(torch.ones(1))).backward()
print(net.weight.grad)
""",
    ),
    "a linear layer on images before a batch norm": (
        "torch==0.3.1",
        """
block = torch.nn.Sequential(torch.nn.Linear(3, 4), torch.nn.BatchNorm2d(4))
print(block(torch.ones(2, 4, 2, 3)).shape)
""",
    ),
    "a number as a module's first input": (
        "numpy",
        """
class Steps(torch.nn.Module):
    def forward(self, count):
        return torch.arange(count) / count
print(eval("Steps()(2)"))
""",
    ),
    "a recurrent layer that is quantised": (
        "numpy",
        """
class Reader(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.gru = torch.nn.GRU(2, 3)
    def init_hidden(self):
        return torch.zeros(1, 1, 3)
    def forward(self, x):
        return self.gru(x, self.init_hidden())[0]
print(torch.quantization.quantize_dynamic(Reader(), {torch.nn.GRU})(torch.ones(1, 1, 2)).shape)
""",
    ),
    "a class with tensors' methods, whose callers are unseen": (
        "torch==1.1",
        """
class Log:
    def add_(self, first, second):
        print(first, second)
    def masked_fill(self, first, second):
        print(first, second)
def write(log, flags, value):
    log.add_(value, flags)
    log.masked_fill(flags, value)
eval("write(Log(), [1, 0], 2)")
""",
    ),
    "a lazy matrix that is used like a tensor": (
        "numpy",
        """
from types import SimpleNamespace
def mean(matrix, rhs):
    return matrix.solve(rhs).sum() / matrix.size(0)
lazy = SimpleNamespace(solve=abs, size=lambda dim: 2)
print(eval("mean(lazy, -torch.ones(2))"))
""",
    ),
    "a dictionary whose tensors become arrays": (
        "torch==1.3",
        """
def explain(x):
    found = {}
    found[len(x)] = x.cuda() if torch.cuda.is_available() else x
    return found
masks = explain(torch.ones(2))
for step, mask in masks.items():
    masks[step] = np.array(mask.tolist())
print([np.vstack([mask, mask]) for mask in masks.values()])
""",
    ),
    "a device that is only compared": (
        "numpy",
        'print(torch.ones(1).device.type == torch.device("cuda").type)',
    ),
    "a branch for releases after the pinned one": (
        "torch==1.4",
        "if torch.__version__ >= '1.7':\n    print(torch.tensor([1]) / 2, torch.full((1,), 1))",
    ),
    "a removed name that the file supplies": (
        "torch==1.4",
        "np.float = np.float32\nprint(np.float(1).dtype)",
    ),
    "an index that is filled with an integer": (
        "torch==1.4",
        "rows = torch.full((2,), 1)\nprint(torch.arange(3.0)[rows])",
    ),
    "a dictionary with a uint8 key": (
        "torch==1.0",
        "seen, key = {}, torch.ones(2).byte()\nseen[key] = 1\nprint(seen[key])",
    ),
    "losses that are given a dimension before they are joined": (
        "torch==0.4",
        """
terms = [torch.ones(2).sum() for _ in range(2)]
for i in range(2):
    terms[i] = terms[i].view(1)
print(torch.cat(terms).shape)
""",
    ),
    "a model that is handed to TorchScript": (
        "torch==1.4",
        """
class Windows(torch.nn.Module):
    def forward(self, lengths, width: int):
        return (lengths + width - 1) / width
print(torch.jit.script(Windows())(torch.ones(1), 2))
""",
    ),
    "a trial of CUDA that catches several errors": (
        "torch==1.0",
        """
try:
    print(torch.zeros(1, device="cuda"))
except (RuntimeError, AssertionError):
    print("no CUDA")
""",
    ),
    "a weight that may be a list or a number": (
        "torch==1.0",
        """
class Weighted(torch.nn.Module):
    def __init__(self, alpha):
        super().__init__()
        self.alpha = torch.Tensor(alpha) if isinstance(alpha, list) else alpha
    def forward(self, x):
        return self.alpha * x
print(globals()["Weighted"](0.5)(torch.ones(1)))
""",
    ),
    "a field that is a tensor in one record and a number in another": (
        "torch==1.9",
        """
from typing import NamedTuple
class Lif(NamedTuple):
    limit: torch.Tensor
class Izhikevich(NamedTuple):
    limit: float
class Cell(torch.nn.Module):
    def forward(self, v, p):
        return v - p.limit
Cell()(torch.ones(1), Lif(torch.ones(1)))
print(Cell()(torch.ones(1), eval("Izhikevich(0.5)")))
""",
    ),
    "a count that is kept above zero": (
        "torch==1.4",
        "print(torch.ones(2) / torch.tensor([0, 2]).clamp(min=1e-9))",
    ),
    "a Function whose `apply` is fetched by name": (
        "torch==1.0",
        """
class Twice(torch.autograd.Function):
    def forward(self, x):
        return x * 2
print(getattr(Twice, "apply")(torch.ones(1)))
""",
    ),
    "a quotient that may be whole, of an array or a complex number": (
        "torch==1.4",
        """
def windows(n, k):
    return (n + k - 1) / k
for n, k in [(torch.ones(1), np.ones(1)), (torch.tensor([1j]), 2)]:
    print(globals()["windows"](n, k))
""",
    ),
    "an optimiser whose `zero_grad` is replaced": (
        "torch==1.4",
        """
weight = torch.ones(1, requires_grad=True)
optimizer = torch.optim.Adam([weight])
optimizer.zero_grad = lambda: print("replaced")
optimizer.zero_grad()
print(weight.grad)
""",
    ),
    "labels that are tensors for one caller and arrays for another": (
        "torch==1.4",
        """
class Groups(torch.nn.Module):
    def forward(self, labels):
        return np.where(labels == 1)[0]
Groups().to("cpu:0")(torch.ones(2).to(torch.ones(1).device))
print(globals()["Groups"]()(np.ones(2)))
""",
    ),
    "a Function that writes to the chart that it is given": (
        "torch==1.4",
        """
class Put(torch.autograd.Function):
    @staticmethod
    def forward(ctx, chart):
        chart[0] = 1
        return chart
chart = torch.zeros(2)
same = Put.apply(chart)
same[1] = 5
print(chart)
""",
    ),
    "statements that share a line, where a comment would end it": (
        "torch==1.4",
        """
class Wrapper(torch.optim.Optimizer):
    def __init__(self, inner):
        self.inner = inner; self.steps = 0
print(Wrapper(None).steps)
""",
    ),
    "an optional weight that follows a tensor to CUDA": (
        "torch==1.0",
        """
def weigh(x, weight=None):
    if x.is_cuda:
        weight = weight.cuda()
    return weight
print(weigh(torch.ones(1)))
""",
    ),
}


@pytest.mark.parametrize(("requirement", "code"), PROGRAMS.values(), ids=PROGRAMS)
def test_prints_the_same(requirement, code):
    files = as_files({"main.py": f"{HEADER}{code}\n", "requirements.txt": requirement})
    migrated = migrate(files).files
    assert run(migrated, "cpu", []) == run(files, "cpu", [])
    assert migrate(migrated).files == migrated


def test_unpacked_arguments_of_a_cuda_type_may_be_data():
    code = (
        HEADER + "def make(*given):\n    return torch.cuda.LongTensor(*given)\nprint(make([5]))\n"
    )
    assert run(migrate(code).files) == "tensor([5])\n"


def test_a_test_with_cpu_tensors_moves_nothing_in_the_library():
    holder = "class Held:\n    def __init__(self, x):\n        self.x = x\n"
    holder += "    def times(self, y):\n        return self.x * y.to('cuda')\n"
    test = "import torch\nfrom held import Held\ndef make():\n    return Held(torch.ones(2))\n"
    files = {"held.py": f"import torch\n{holder}", "tests/common.py": test}
    assert not migrate(files, "cpu-tensor", torch="1.0").plan.steps


def test_a_leftover_of_python_2_does_not_round_a_ported_file():
    files = {
        "main.py": "import stats\nprint(f'{stats.mean([1, 2])}')\n",
        "stats.py": "def mean(xs):\n    return sum(xs) / len(xs) + round(0.5)\n"
        "def unused():\n    for i in xrange(2):\n        pass\n",
    }
    assert run(migrate(files).files) == "1.5\n"


def test_a_function_that_records_its_arguments_gets_no_new_one():
    code = """
def make(size):
    print(sorted(locals()))
    return torch.zeros(size, device="cuda")
make(1)
"""
    assert run(migrate(HEADER + code).files) == "['size']\n"


def test_what_is_no_tensor_gives_no_device():
    code = (
        "def made(data):\n    return data if torch.is_tensor(data) else torch.tensor(data).cuda()\n"
    )
    code = f"{HEADER}{code}print(made(torch.ones(1)), eval('made([1])'))\n"
    assert run(migrate(code).files) == "tensor([1.]) tensor([1])\n"


def test_float64_does_not_follow_a_tensor_to_mps():
    code = """
def weigh(x):
    weights = torch.from_numpy(np.linspace(0, 1, 2))
    if x.is_cuda:
        weights = weights.cuda()
    return x * weights.type_as(x)
print(weigh(torch.ones(2, device="mps")).tolist())
"""
    assert run(migrate(HEADER + code).files, "mps", []) == "[0.0, 1.0]\n"


def test_a_package_that_is_also_on_the_path_is_loaded_once():
    files = {
        "main.py": "import sys\nsys.path.append('shop')\nimport stock\nfrom shop import till\n"
        "print(till.stock is stock)\n",
        "shop/__init__.py": "",
        "shop/stock.py": "",
        "shop/till.py": "import stock\n",
    }
    migrated = migrate(files).files
    assert run(migrated) == "True\n"
    assert (
        run(migrated | {"main.py": b"from shop import till\nprint(till.stock.__name__)\n"})
        == "shop.stock\n"
    )
    assert migrate(migrated).files == migrated


def test_a_number_on_the_cpu_pulls_no_tensor_off_its_device():
    code = """
def advance(field, x):
    force = field() if field else torch.zeros(2)
    return force * x
print(eval("advance(lambda: torch.ones(2).cuda(), torch.tensor(0.5))").is_cuda)
"""
    assert run(migrate(HEADER + code, torch="1.4").files, "cuda", []) == "True\n"


def test_a_device_that_falls_back_to_the_cpu_stays():
    code = """
device = "cuda"
if device == "cuda" and not torch.cuda.is_available():
    device = "cpu"
print(torch.ones(1).to(device))
"""
    assert not migrate(HEADER + code, "device").plan.steps
