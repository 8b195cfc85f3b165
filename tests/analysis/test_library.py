"""What the analysis claims about an expression is compared with what real torch gives."""

import ast
import warnings

import numpy as np
import pytest
import torch
from support.migrating import project_of

from torchmigrate.analysis.kinds import UNKNOWN, Array, Items, Made, Scalar, Tensor
from torchmigrate.analysis.library import methods
from torchmigrate.analysis.values import value_of
from torchmigrate.release import SourceRelease, parse_release

SETUP = """
import math, numpy as np, torch, torch.nn as nn, torch.nn.functional as F
from torch.autograd import Variable
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
x = torch.rand(3, 3)
v = torch.rand(3)
n = torch.LongTensor([0, 2, 1])
b = torch.ByteTensor([1, 0, 1])
m = v > 0.5
image = torch.rand(2, 3, 4, 4)
steps = torch.rand(4, 2, 3)
a = np.ones((3, 3))
k = np.arange(3)
hidden = eval("x")
from torch.utils.data import DataLoader, TensorDataset
from collections import namedtuple
Pair = namedtuple("Pair", "scores, ids")
class Rows:
    def __len__(self): return 2
    def __getitem__(self, i): return a[0], 3
"""

# The analysis must know all of these in full: type, dtype and rank.
KNOWN = """
next(iter(DataLoader(TensorDataset(x, n))))[1]; next(iter(DataLoader(Rows())))[1]
next(iter(DataLoader(Rows(), 2)))[0]; next(iter(DataLoader(Rows(), collate_fn=lambda _: b)))
{"x": x, "n": n}["n"]; Pair(x, ids=n).ids; Pair(x, n)[0]
torch.zeros(2, 3); torch.ones((2,), dtype=torch.uint8); torch.zeros(x.size()); torch.eye(2)
torch.zeros([2, 3], dtype=n.dtype); torch.empty(x.shape); torch.randperm(3); torch.tensor(1)
torch.tensor([[1.0]]); torch.tensor([True]); torch.from_numpy(k); torch.from_numpy(a > 0)
torch.Tensor(2, 3); torch.Tensor(2); torch.IntTensor([[1]]); torch.zeros_like(n); torch.arange(3)
torch.arange(0, 1, 0.5); torch.full((2,), 1); torch.full((2,), 1.0); torch.randint(3, (2, 2))
torch.linspace(0, 1, 3); torch.cat([x, x]); torch.stack((n, n)); Variable(n); nn.Parameter(x)
x.new(2); n.new_zeros(2, 2); n.new_full((1,), 2); n.new_tensor([1]); b.new_ones(1, dtype=torch.long)
x.long(); x.byte(); x.type(torch.LongTensor); x.type("torch.ByteTensor"); n.type(x.type())
n.type_as(x); n.to("cpu"); n.to(x.device); n.to(x); n.to(torch.float); n.to("cpu", torch.half)
x.to(dtype=torch.bool); x.data; x.T; x.t(); x.clone().zero_(); x.view(-1); x.view(1, 3, 3)
x.reshape((9, 1)); v.expand_as(x); v.repeat(2, 1); v.unsqueeze(0); image.flatten(1); x.select(0, 1)
x.sum(); m.sum(); b.sum(0); x.sum(1, keepdim=True); x.sum(1, True); image.mean((2, 3)); x.std(0)
x.norm(); x.norm(2); x.norm(2, 1); x.norm(dim=1, keepdim=True); torch.sum(x, dim=0); x.std(False)
x.max(); x.max(1); torch.min(x, 1, True); torch.max(x, x); x.max(1).indices; x.topk(2); n.sort()
x.argmax(); x.argmax(1); m.any(); b.all(); m.nonzero(); m.cumsum(0); n.clamp(0, 1); x.mm(x)
v.dot(v)
x.eq(1); torch.gt(x, v); m & m; m & b; ~m; m + m; m * 2; b + 1; b * n; n + 1; n * v; n * 0.5; n / 2
n // 2; n % 2; -n; n.div(2); n.div(2, rounding_mode="floor"); x @ x; x.add(1); n.sqrt(); 1 - x
x[0]; x[0, 1]; x[:, None]; x[..., 0]; x[n]; x[m]; x[x > 0]; x[:, n]; x[n[0]]; x.masked_select(m)
x.chunk(3); x.unbind(0); x.size(); x.size(0); x.dim(); n[0].item(); x.tolist(); n.numpy(); x.type()
F.relu(x); F.softmax(x, 1); F.pad(n, (1, 1)); F.max_pool2d(image, 2); F.one_hot(n)
F.mse_loss(x, x); F.cross_entropy(x, n, None, True); F.nll_loss(x, n, reduction="sum")
nn.MSELoss()(x, x); nn.CrossEntropyLoss(v, size_average=False)(x, n); nn.Linear(3, 2)(x)
nn.Conv2d(3, 1, 1)(image); nn.Embedding(3, 2)(n); nn.MaxPool2d(2)(image); nn.Identity()(n)
nn.LSTM(3, 2)(steps)[1]; nn.GRU(3, 2)(steps)[1]; nn.LSTMCell(3, 2)(x); nn.ZeroPad1d(1)(n[None])
hidden.long().sum(); hidden.float().view(-1); hidden.eq(0).view(1, 9); hidden.numel()
np.zeros(3, np.uint8); np.array([[1]]); np.asarray(n); a.astype("int64"); a.sum(); np.mean(a, 0)
a.argmax(1); k * 0.5; k + 1; a > 0; a.reshape(-1); np.random.rand(2); np.random.randint(3)
np.random.randint(0, 3, (2, 2)); np.float32(1); np.where(k); a.size; np.expand_dims(k, 0)
np.random.RandomState(0).randint(0, 3, 4); np.random.default_rng(0).normal(0, 1, (2, 2))
np.bincount(k); n.bincount(); np.flatnonzero(k); np.argwhere(a); (k > 0).sum()
list(map(len, ["a"])); list(filter(None, [1.0])); divmod(7, 2)
Pair(*zip(*[(x, n)])).ids[0]; n.unique()
x @ v; v @ v; np.random.choice(3, 2)
2 ** -1; True & False; math.isnan(1.0); [0] * n[1]
"""

# Of these it may know less, but nothing false.
TRICKY = """
torch.Tensor(x.size()); torch.Tensor((2, 3)); torch.zeros(*x.size()); torch.zeros(1, *x.shape)
torch.zeros(2, **{"dtype": torch.long}); torch.arange(3, out=torch.FloatTensor()); x.sum(*[1])
torch.cat([n, v]); torch.tensor([1, 2.5]); n.to(hidden); n.to(hidden.dtype); torch.max(x, hidden)
x.view(torch.int32); x.squeeze(0); x[None].squeeze(); x[n, n]; x[[0, 1]]; x[(0, 1)]; x[True]
n.clamp(0.5); b + n[0]; m.nonzero(as_tuple=True); torch.where(m); torch.where(m, n, v)
n.unique(return_counts=True); x.clone().resize_(9); v.clone().unsqueeze_(0)
x.max(1, **{"keepdim": True})
F.mse_loss(x, x, reduction="none"); F.mse_loss(x, x, None, False); F.nll_loss(x, n, reduce=False)
nn.L1Loss(reduce=False)(x, x); nn.L1Loss(True, False)(x, x)
nn.L1Loss(**{"reduction": "none"})(x, x)
F.max_pool2d(image, 2, return_indices=True); nn.MaxPool2d(2, 2, 0, 1, True)(image)
nn.Flatten()(n[None])
nn.GRU(3, 2)(pack_padded_sequence(steps, [4, 3]))
pad_packed_sequence(pack_padded_sequence(steps, [4, 3]))
torch.distributions.Categorical(v).sample()
torch.einsum("ij,j->i", x, v); torch.get_num_threads(); x.untyped_storage(); torch.equal(x, x)
np.random.seed(0); np.sqrt(x); np.array(1, ndmin=2); a.copy().sort(); np.unique(k, True); k / 2
np.array([1], np.byte); np.sum(a, keepdims=True); [1, 2, 3] + k; np.random.normal(a); math.modf(1.5)
"""


def listed(text):
    return [code.strip() for line in text.strip().splitlines() for code in line.split(";")]


def claims(expressions, root, release="2.13", setup=SETUP):
    project = project_of(setup + "\n".join(expressions), root)
    project.source_release = SourceRelease(parse_release(release), "given")
    statements = project.sources["main.py"].index.of_type(ast.Expr)
    return [value_of(each.value) for each in sorted(statements, key=lambda each: each.lineno)]


def run(expression):
    names = {}
    with warnings.catch_warnings(action="ignore"):
        exec(SETUP, names)
        return eval(expression, names)


def dtypes_of(real):
    name = str(real.dtype).removeprefix("torch.")
    if name == "bool":
        return ("bool", "comparison")
    return ("byte",) if name == "uint8" else ("float",) if "float" in name else ("int",)


def holds(value, real):
    return any(fits(kind, real) for kind in value)


def fits(kind, real):
    if isinstance(kind, Tensor | Array):
        wanted = torch.Tensor if isinstance(kind, Tensor) else np.ndarray | np.generic
        return (
            isinstance(real, wanted)
            and kind.dtype in (None, *dtypes_of(real))
            and kind.rank in (None, real.ndim)
        )
    if isinstance(kind, Items):
        if not isinstance(real, list | tuple):
            return False
        fields = kind.fields or [kind.element] * len(real)
        return len(fields) == len(real) and all(map(holds, fields, real))
    if isinstance(kind, Scalar):
        types = ("int", "float", "bool") if kind.type == "number" else (kind.type,)
        return type(real).__name__.lower().removesuffix("type") in types
    return kind.name.endswith(type(real).__name__) if isinstance(kind, Made) else kind in UNKNOWN


def is_complete(value):
    (kind,) = value
    if isinstance(kind, Items):
        return all(is_complete({held}) for held in kind.element)
    return isinstance(kind, Scalar) or (kind not in UNKNOWN and None not in (kind.dtype, kind.rank))


def test_common_expressions_are_known_in_full(tmp_path):
    claimed = zip(listed(KNOWN), claims(listed(KNOWN), tmp_path), strict=True)
    assert [code for code, value in claimed if not is_complete(value)] == []


@pytest.mark.parametrize("text", [KNOWN, TRICKY], ids=["known", "tricky"])
def test_claims_are_true(tmp_path, text):
    claimed = zip(listed(text), claims(listed(text), tmp_path), strict=True)
    assert [(code, value) for code, value in claimed if not holds(value, run(code))] == []


def test_every_method_in_the_table_is_described_truly(tmp_path):
    names = {}
    exec(SETUP, names)
    results = {}
    for name in sorted(methods.RULES.keys() - {"cuda", "pin_memory", "new", "to_sparse"}):
        for owner in "xnbm":
            for given in ("", "0", "0, 1", "0, True", owner):
                code = f"{owner}.clone().{name}({given})"
                try:
                    with warnings.catch_warnings(action="ignore"):
                        results[code] = eval(code, names)
                except (AttributeError, IndexError, RuntimeError, TypeError, ValueError):
                    continue
    claimed = zip(results.items(), claims(results, tmp_path), strict=True)
    assert len(results) > 500
    assert [code for (code, real), value in claimed if not holds(value, real)] == []


@pytest.mark.parametrize(
    ("code", "release", "dtype"),
    [
        ("n / 2", "1.4", "int"),
        ("n * 0.5", "1.1", None),
        ("torch.arange(3)", "0.4", "float"),
        ("torch.full((2,), 1)", "1.4", "float"),
    ],
)
def test_dtypes_are_those_of_the_source_release(tmp_path, code, release, dtype):
    assert claims([code], tmp_path, release) == [{Tensor(dtype, 1)}]


def test_a_cast_model_is_not_taken_for_a_tensor(tmp_path):
    setup = "def f(net):\n    net = net.half()\n    y = net(1)\n    return net\n"
    assert claims(["f(g())"], tmp_path, setup=setup) == [UNKNOWN]


def test_a_function_that_only_moves_gives_each_caller_its_own_dtype(tmp_path):
    setup = "import torch\ndef moved(x):\n    return x.to(device)\nk = moved(torch.LongTensor(2))\n"
    assert claims(["moved(torch.rand(2))"], tmp_path, setup=setup) == [{Tensor("float", 1)}]


def test_an_iterators_own_next_gives_its_element(tmp_path):
    assert claims(["iter([v]).next()"], tmp_path) == [{Tensor("float", 1)}]
