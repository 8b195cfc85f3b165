"""Each program fails on a device as written. Migrated, it gives there what it gave on the CPU."""

import textwrap

import pytest
import torch
from support.migrating import migrate

from torchmigrate.verify.faults import DeviceError
from torchmigrate.verify.simulation import simulate

CODEMODS = ("cpu-tensor", "cpu-hidden-state", "cpu-tensor-type", "numpy-of-device-tensor")
HEADER = """\
import numpy as np
import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.autograd import Variable
torch.manual_seed(0)
x = torch.arange(24.0).cos().view(4, 2, 3).to(device)
"""


def module(init, forward, use="result = net(x)", methods=""):
    """A program around one model. A semicolon starts a new line."""
    lines = [
        "class Net(nn.Module):",
        "    def __init__(self):",
        *(f"        {line}" for line in f"super().__init__(); {init}".split("; ")),
        "    def forward(self, x, state=None):",
        *(f"        {line}" for line in forward.split("; ")),
        textwrap.indent(methods, "    "),
        "net = Net().to(device)",
        *use.split("; "),
    ]
    return "\n".join(lines) + "\n"


LINEAR, GRU, LSTM = (
    "self.fc = nn.Linear(3, 3)",
    "self.rnn = nn.GRU(3, 2)",
    "self.rnn = nn.LSTM(3, 2)",
)
BLANK = "torch.zeros(1, 2, 2)"
PROGRAMS = {
    "table whose rows are moved": module(
        "self.table = torch.arange(4.0)",
        "labels = x.argmax(0); return self.table[labels].to(x.device) + self.table.to(x.device)[0]",
    ),
    "state of an optimiser": """
class Momentum(torch.optim.Optimizer):
    def step(self):
        for p in self.param_groups[0]["params"]:
            state = self.state[p]
            state["mean"] = torch.zeros(p.size())
            p.data.sub_(state["mean"].add_(p.grad.data))
fc = nn.Linear(3, 1).to(device)
fc(x).sum().backward()
Momentum(fc.parameters(), {}).step()
result = fc.weight.data
""",
    "root of a total that starts as a number": """
def norm_of(model):
    total = 0
    for p in model.parameters():
        total += p.data.norm() ** 2
    return np.sqrt(total)
result = torch.tensor(float(norm_of(nn.Linear(3, 1).to(device))))
""",
    "argument that only its name shows to be a tensor": """
def centred(image):
    return (image - torch.ones(3)) / torch.full((3,), 2.0)
result = globals()["centred"](x) + globals()["centred"](1.5).sum().item()
""",
    "part of an argument that may be an array": """
def below(sizes):
    return torch.arange(3.0)[None] < sizes[:, 0]
result = globals()["below"](x)
""",
    "table under an argument": """
def one_hot(labels):
    return torch.eye(3)[labels]
result = globals()["one_hot"](x.argmax(2))
""",
    "output of a model that is passed in": """
def slope(critic, real):
    score = critic(real.requires_grad_())
    return torch.autograd.grad(score, real, torch.ones(score.size()))[0]
result = globals()["slope"](nn.Linear(3, 1).to(device), x)
""",
    "loss whose only caller keeps its model on the CPU": """
def spread(rows):
    return rows.t().mm(rows) - torch.eye(3)
def train():
    spread(nn.Linear(3, 3)(torch.ones(2, 3))).sum().backward()
result = globals()["spread"](x[0])
""",
    "loss that is no module": """
class SpreadLoss:
    def __call__(self, rows):
        return rows.t().mm(rows) - torch.eye(3)
result = globals()["SpreadLoss"]()(x[0])
""",
    "layer built for one call": module(LINEAR, "norm = nn.BatchNorm1d(2); return norm(self.fc(x))"),
    "mask for a layer that cannot be followed": module(
        "self.add_module('a', nn.Bilinear(3, 3, 1))",
        "return self._modules['a'](x, torch.ones(4, 2, 3))",
    ),
    "total of differences between rows": """
def length(points):
    total = torch.zeros(2)
    total += torch.norm(points[0] - points[1], dim=1)
    return total
result = globals()["length"](x)
""",
    "weights from a table that may have been passed in": module(
        LINEAR,
        "t = torch.ones(2, 3) if state is None else state; s = t.sum(0); return x * t * (s * s)",
    ),
    "state of a cell that is handed to a method": module(
        "self.cells = nn.Sequential(*[globals().get('G', nn.GRU)(3, 2)])",
        "return [self.run(cell, x) for cell in self.cells][0]",
        methods=f"def run(self, cell, x):\n    out, _ = cell(x, {BLANK})\n    return out",
    ),
    "factor of a result that was partly fetched": module(
        LINEAR,
        "p = x * torch.eye(3)[x.argmax(2).cpu()].to(x.device); return torch.ones(3) * p.pow(2)",
    ),
    "factor beside one that becomes a weight": module(
        "p, low, _ = torch.lu_unpack(*torch.rand(3, 3).lu()); self.p = p; "
        "self.low = nn.Parameter(low)",
        "return x @ (self.p @ self.low)",
    ),
    "total of parts of an unseen layer's output": module(
        "self.nets = nn.ModuleDict({'0': globals().get('L', nn.Linear)(3, 3)})",
        "total = torch.zeros(4); for i in 0, 0:;     s = self.nets[str(i)](x)[:, 0, 0]; "
        "    total += -s; return total",
    ),
    "number stacked with losses": module(
        LINEAR, "return torch.stack([self.fc(x).sum(), torch.tensor(0).float()])"
    ),
    "number that losses are added to": module(
        LINEAR, "total = torch.tensor(0.0); total += self.fc(x).sum(); return total"
    ),
    "tensor of data from outside": module(
        LINEAR, "return self.fc(x) * torch.tensor(state)", "result = globals()['net'](x, [1, 2, 3])"
    ),
    "mask of a decoder by position": module(
        "self.decode = nn.TransformerDecoderLayer(3, 1, 4, dropout=0)",
        "return self.decode(x, x, torch.zeros(4, 4))",
    ),
    "results stored under a mask on the CPU": module(
        LINEAR,
        "keep = torch.tensor([True, False, True, True]); out = torch.zeros(4, 2, 3); "
        "out[keep] = self.fc(x[:3]); return out",
    ),
    "convolution looked up by its rank": module(
        LINEAR, "conv = getattr(F, 'conv%dd' % 1); return conv(self.fc(x), torch.ones(1, 2, 1))"
    ),
    "built-in sum of tensors": module(
        LINEAR, "y = sum(self.fc(x) * k for k in (1, 2)); return y * torch.ones(3)"
    ),
    "buffer replaced in a forward pass": module(
        "self.register_buffer('b', torch.ones(3))", "self.b = torch.ones(3) * 2; return x * self.b"
    ),
    "list extended in place": module(
        LINEAR, "rows = [self.fc(x)]; rows += [torch.ones(1, 2, 3)]; return torch.cat(rows)"
    ),
    "row inserted into a comprehension's list": module(
        LINEAR,
        "rows = [self.fc(r) for r in x]; rows.insert(0, torch.ones(2, 3)); return torch.cat(rows)",
    ),
    "two states from one helper": "def blank(x):\n    return torch.zeros(1, x.size(1), 2)\n"
    + module(
        LSTM,
        "h = blank(x); c = blank(x); y = torch.cat((h, c, x[:1]), 2); "
        "return self.rnn(x, (h, c))[0] * y.sum()",
    ),
    "buffer that is filled and returned": module(
        GRU,
        f"out = torch.zeros(4, 2, 2); h = {BLANK}; for t in range(4):; "
        "    _, h = self.rnn(x[t : t + 1], h);     out[t] = h; return out",
        "result = globals()['net'](x) + x[..., :2]",
    ),
    "zeros and ones stacked with an argument": """
def turned(angle):
    cos = torch.cos(angle)
    zero, one = torch.zeros(angle.size()), torch.ones(angle.size())
    return torch.stack([cos, zero, one])
result = globals()["turned"](x)
""",
    "index for an argument that nothing else shows to be a tensor": """
def first(rows):
    return rows.gather(0, torch.zeros(1, 2, 3).long())
result = globals()["first"](x)
""",
    "samples of a distribution over numbers": module(
        f"{LINEAR}; self.noise = torch.distributions.Normal(0, 1)",
        "return self.fc(x) + self.noise.sample(x.shape)",
    ),
    "fetched tensor under a sorted order": module(
        LINEAR, "kept = x.cpu(); _, order = x[:, 0, 0].sort(); return kept[order]"
    ),
    "average updated in a chain": module(
        "self.mean = torch.zeros(2, 3)", "self.mean.mul_(0.9).add_(x.mean(0)); return x - self.mean"
    ),
    "grid of coordinates": module(
        LINEAR,
        "a, b = torch.meshgrid([torch.arange(2), torch.arange(3)]); return self.fc(x) * a + b",
    ),
    "operands of einsum in a tuple": module(
        LINEAR, "return torch.einsum('abi,ij->abj', (self.fc(x), torch.eye(3)))"
    ),
    "running statistics": module(
        "self.mean = torch.zeros(2); self.var = torch.ones(2)",
        "return F.batch_norm(x, self.mean, self.var)",
    ),
    "target of a ranking loss": module(
        f"{LINEAR}; self.rank = nn.MarginRankingLoss()",
        "return self.rank(self.fc(x), x, torch.ones(x.size()))",
    ),
    "sparse matrix": module(
        f"{LINEAR}; self.a = torch.sparse.FloatTensor(torch.eye(2).long(), torch.ones(2), (2, 2))",
        "return torch.sparse.mm(self.a, self.fc(x[0]))",
    ),
    "range under a sorted order": module(
        LINEAR, "_, order = x[:, 0, 0].sort(); places = torch.arange(4); return x[places[order]]"
    ),
    "bounds applied one after the other to an argument": """
def clip(y):
    y = torch.max(y, torch.zeros(y.shape))
    return torch.min(y, torch.ones(y.shape) / 2)
result = globals()["clip"](x)
""",
    "batch for a plain class that owns layers": """
class Agent:
    def __init__(self):
        self.fc = nn.Linear(3, 3).to(device)
    def act(self, state):
        return self.fc(state)
agent = Agent()
result = agent.act(torch.ones(2, 3))
""",
    "buffer written under a list": module(
        LINEAR, "y = self.fc(x); out = torch.zeros(4, 2, 3); out[[0, 2]] = y[:2]; return out"
    ),
    "buffer read and written under a mask": module(
        LINEAR,
        "y = self.fc(x); out = torch.zeros(4, 2, 3); keep = y[:, 0, 0] > 0; "
        "out[keep] = out[keep] + y[keep]; return out",
    ),
    "one tensor for both states": module(LSTM, f"h = c = {BLANK}; return self.rnn(x, (h, c))[0]"),
    "chunks of one tensor": module(
        "self.rnn = nn.LSTMCell(3, 2)",
        "s = torch.zeros(2, 4).chunk(2, 1); return self.rnn(x[0], s)[0]",
    ),
    "state in a named tuple": "from collections import namedtuple\nS = namedtuple('S', 'h c')\n"
    + module(LSTM, f"s = S({BLANK}, c={BLANK}); return self.rnn(x, (s.h, s.c))[0]"),
    "state as a default argument": module(
        GRU,
        "return self.run(x)",
        methods=f"def run(self, x, h={BLANK}):\n    return self.rnn(x, h)[0]",
    ),
    "state of a layer chosen by name": module(
        "self.rnn = getattr(nn, 'GRU')(3, 2)", f"return self.rnn(x, hx={BLANK})[0]"
    ),
    "repackaged state": f"""
def repackage(h):
    return h.detach() if torch.is_tensor(h) else tuple(repackage(v) for v in h)
def blank():
    return {BLANK}, {BLANK}
rnn, h = nn.LSTM(3, 2).to(device), blank()
for _ in range(2):
    h = repackage(h)
    result, h = rnn(x, h)
""",
    "array that is filled after it is wrapped": module(
        LINEAR, "a = np.zeros(3, 'f'); t = torch.from_numpy(a); a[0] = 5; return self.fc(x) + t"
    ),
    "spread of a distribution": module(
        LINEAR, "return torch.distributions.Normal(self.fc(x), torch.ones(3)).log_prob(x)"
    ),
    "parameter returned as a state": module(
        GRU,
        "return self.rnn(x, self.first())[0]",
        methods=f"def first(self):\n    return nn.Parameter({BLANK})",
    ),
    "state beside a normalised weight": module(
        f"{LINEAR}; nn.utils.weight_norm(self.fc); self.top = nn.Linear(3, 1)",
        "return self.top(self.fc(x) + state)",
        "result = net(x, net.init_hidden())",
        methods="def init_hidden(self):\n    return torch.ones(3)",
    ),
    "state of a module that can name no weight": module(
        "self.rnn = getattr(nn, 'GRU')(3, 2)",
        "out, state = self.rnn(x, state); return out",
        "result = net(x, net.init_hidden(False))",
        methods=f"def init_hidden(self, pair):\n    return ({BLANK}, {BLANK}) if pair else {BLANK}",
    ),
    "kernel made on first use": module(
        f"{LINEAR}; self.k = None",
        "if self.k is None:;     self.k = torch.ones(1, 2, 1); return F.conv1d(x, self.k)",
    ),
    "repeated tuple": module(LSTM, f"return self.rnn(x, ({BLANK},) * 2)[0]"),
    "generator of states": module(
        LSTM, f"s = tuple({BLANK} for _ in 'hc'); return self.rnn(x, s)[0]"
    ),
    "unbound states": module(LSTM, "h, c = torch.randn(2, 1, 2, 2); return self.rnn(x, (h, c))[0]"),
    "default state": module(GRU, f"return self.rnn(x, state if state is not None else {BLANK})[0]"),
    "forward by name": module(GRU, f"return self.rnn.forward(x, {BLANK})[0]"),
    "state in a dict": module(GRU, f"s = {{'h': {BLANK}}}; return self.rnn(x, s['h'])[0]"),
    "state set on first use": module(
        f"{GRU}; self.h = None",
        f"if self.h is None:;     self.h = {BLANK}; out, self.h = self.rnn(x, self.h); return out",
    ),
    "state set from outside": module(
        LSTM, "return self.rnn(x, self.h)[0]", f"net.h = ({BLANK}, {BLANK}); result = net(x)"
    ),
    "state reset by a method": module(
        f"{LSTM}; self.reset()",
        "out, (self.h, self.c) = self.rnn(x, (self.h, self.c)); return out",
        "net(x); net.reset(); result = net(x)",
        f"def reset(self):\n    self.h, self.c = {BLANK}, {BLANK}",
    ),
    "state from the script": module(
        LSTM, "return self.rnn(x, state)[0]", f"h = ({BLANK}, {BLANK}); result = net(x, h)"
    ),
    "state packed with the input": module(
        "self.cell = nn.LSTMCell(3, 2)",
        "x, (h, c) = x; return self.cell(x, (h, c))[0]",
        "h = Variable(torch.zeros(2, 2)); c = torch.zeros(2, 2); result = net((x[0], (h, c)))",
    ),
    "state from a static method": module(
        GRU,
        "return self.rnn(x, self.blank())[0]",
        methods=f"@staticmethod\ndef blank():\n    return {BLANK}",
    ),
    "state from a property": module(
        GRU,
        "return self.rnn(x, self.h0)[0]",
        methods=f"@property\ndef h0(self):\n    return {BLANK}",
    ),
    "appended states": module(
        "self.cells = nn.ModuleList(); for _ in 'ab':;     self.cells.append(nn.LSTMCell(3, 3))",
        "states = []; for _ in 'ab':;     states.append((torch.zeros(2, 3), torch.ones(2, 3))); "
        "h = x[0]; for i in range(2):;     h, c = self.cells[i](h, states[i]); return h",
    ),
    "zipped states": module(
        "self.cells = nn.ModuleList([nn.GRUCell(3, 3), nn.GRUCell(3, 3)])",
        "x = x[0]; for cell, h in zip(self.cells, [torch.zeros(2, 3)] * 2):; "
        "    x = cell(x, h); return x",
    ),
    "packed input": module(
        f"{GRU}; self.top = nn.GRU(2, 2)",
        "p = nn.utils.rnn.pack_padded_sequence(x, [4, 2]); out, _ = self.rnn(p); "
        f"return self.top(out, {BLANK})[1]",
    ),
    "subclass of a layer": f"class Net(nn.GRU):\n    def forward(self, x):\n"
    f"        return super().forward(x, {BLANK})[0]\nresult = Net(3, 2).to(device)(x)",
    "hand-written recurrence": module(
        "self.w = nn.Parameter(torch.rand(3, 3))",
        "h = torch.zeros(2, 3); for step in x:;     h = torch.tanh(step + h @ self.w); return h",
    ),
    "tensor or pair": module(
        LINEAR,
        "h = (torch.ones(2), torch.ones(2)) if state else torch.ones(2); np.shape(h); "
        "return x if state else h.index_select(0, self.fc(x)[0, :, :2].argmax(1))",
    ),
    "noise": module(
        LINEAR,
        "std = self.fc(x); eps = torch.FloatTensor(std.size()).normal_(); "
        "eps = Variable(eps); return eps.mul(std).add_(x)",
    ),
    "position table": module(
        f"{LINEAR}; pe = torch.zeros(9, 3); pe[:, 0] = torch.arange(9.0).sin(); "
        "self.pe = pe.unsqueeze(1)",
        "return self.fc(x + Variable(self.pe[:x.size(0)], requires_grad=False))",
    ),
    "fixed kernel": module("self.kernel = torch.ones(1, 2, 2)", "return F.conv1d(x, self.kernel)"),
    "kernel by keyword": module(LINEAR, "return F.linear(x, weight=torch.eye(3))"),
    "where": module(LINEAR, "return torch.where(x > 0, x, torch.zeros(x.shape))"),
    "maximum": module(LINEAR, "return torch.max(self.fc(x), torch.Tensor([0.0]))"),
    "masked assignment": module(
        LINEAR, "out = torch.zeros(4, 2, 3); keep = x > 0; out[keep] = x[keep]; return self.fc(out)"
    ),
    "values for a mask": module(
        LINEAR, "y = self.fc(x); y[torch.tensor([0, 2])] = torch.ones(2, 2, 3); return y"
    ),
    "attention mask": module(
        "self.attend = nn.MultiheadAttention(3, 1)",
        "return self.attend(x, x, x, attn_mask=torch.ones(4, 4).triu(1))[0]",
    ),
    "type alias": "dtype = torch.FloatTensor\n"
    + module(LINEAR, "return self.fc(x) * torch.ones(3).type(dtype)"),
    "constructor alias": "Tensor = torch.FloatTensor\n"
    + module(LINEAR, "return self.fc(x) * Tensor([1, 2, 3])"),
    "module constant": "MEAN = torch.Tensor([1, 2, 3])\n"
    + module(LINEAR, "return self.fc(x - MEAN)"),
    "loss targets": module(
        LINEAR,
        "return self.fc(x).sigmoid()",
        "def step(net, criterion):;     real = torch.ones(4, 2, 3); "
        "    return criterion(net(x), real); "
        "result = step(net, nn.BCELoss())",
    ),
    "class weights": module(
        LINEAR,
        "return self.fc(x[0])",
        "loss = nn.CrossEntropyLoss(weight=torch.Tensor([1, 2, 3])); "
        "result = loss(net(x), x[0].argmax(1))",
    ),
    "gradient outputs": module(
        LINEAR,
        "return self.fc(x)",
        "y = net(x.requires_grad_()); y.backward(torch.ones(y.size()), retain_graph=True); "
        "result = torch.autograd.grad(y, x, grad_outputs=torch.ones(y.size()))[0]",
    ),
    "agent": "class Agent:\n    def __init__(self):\n"
    "        self.net = nn.Sequential(nn.Linear(3, 2), nn.ReLU()).to(device)\n"
    "    def act(self, seen):\n        return self.net(torch.FloatTensor(seen).unsqueeze(0))\n"
    "result = Agent().act([1, 2, 3])",
    "cast of a comparison": module(
        LINEAR, "y = self.fc(x); return y * (y > 0).type(torch.FloatTensor)"
    ),
    "output of a model that is passed in to NumPy": """
def scores(model, images):
    return model(images).data.numpy()
result = globals()["scores"](nn.Linear(3, 1).to(device), x)
""",
    "weights to NumPy": module(LINEAR, "pass", "result = net.fc.weight.data.numpy()"),
    "parameters to NumPy": module(
        LINEAR, "pass", "result = [p.data.numpy().sum() for p in net.parameters()]"
    ),
    "state dict to NumPy": module(
        LINEAR, "pass", "result = [v.numpy().sum() for k, v in net.state_dict().items()]"
    ),
    "gradient to NumPy": module(
        LINEAR,
        "return self.fc(x)",
        "net(x.requires_grad_()).sum().backward(); result = x.grad.numpy()",
    ),
    "indices to NumPy": module(
        LINEAR, "return self.fc(x)", "_, best = torch.max(net(x).data, 1); result = best.numpy()"
    ),
    "library model to NumPy": "net = nn.Sequential(nn.Linear(3, 1))\nnet.to(device)\n"
    "result = np.concatenate([net(row).detach() for row in x])",
}


def result_of(code, machine, device):
    names = {"device": device}
    with simulate(machine):
        exec(code, names)
        return torch.as_tensor(names["result"]).detach().cpu()


@pytest.mark.parametrize("program", PROGRAMS.values(), ids=PROGRAMS)
def test_runs_on_a_device_with_the_same_numbers(program):
    before = HEADER + program
    with pytest.raises(DeviceError):
        result_of(before, "cuda", "cuda:1")
    after = migrate(before, *CODEMODS).code
    expected = result_of(before, "cpu", "cpu")
    for machine, device in ("cpu", "cpu"), ("cuda", "cuda:1"), ("cuda", "cpu"), ("mps", "mps"):
        torch.testing.assert_close(result_of(after, machine, device), expected)
    assert migrate(after, *CODEMODS).code == after


WORKING = {
    "model that places only its last layer": """
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.top, self.table = nn.Linear(3, 1).to(device), nn.Linear(3, 3)
    def forward(self, x):
        return self.top(self.table(x).to(device))
net = Net()
result = net(torch.ones(3))
""",
    "fetched behind a switch": module(
        LINEAR, "y = self.fc(x); if y.is_cuda:;     y = y.cpu(); return y * torch.ones(3)"
    ),
    "decoded on the CPU": module(
        LINEAR,
        "y = self.fc(x); rows = [r.cpu() for r in y] if y.dim() == 3 else [y]; "
        "moves = self.moves(); return sum(rows[i][0] + moves for i in range(4))",
        methods="def moves(self):\n    return torch.ones(3)",
    ),
    "lengths left on the CPU": module(
        LINEAR,
        "return self.fc(x) * (torch.arange(2) < state).sum()",
        "result = net(x, torch.tensor([2, 1]))",
    ),
    "inputs of DataParallel": module(
        LINEAR, "return self.fc(x)", "result = nn.DataParallel(net)(torch.ones(4, 3))"
    ),
    "size probe in the constructor": module(
        f"{LINEAR}; self.top = nn.Linear(self.fc(torch.zeros(1, 3)).size(1), 1)",
        "return self.top(self.fc(x))",
    ),
    "model that is never moved": "result = nn.Linear(3, 1)(torch.ones(3)).detach().numpy()",
    "other key of a dict": module(
        LINEAR, "s = {'x': x, 'counts': torch.ones(3)}; return self.fc(s['x']) * s['counts'].sum()"
    ),
    "input that its partner follows through a variable": """
def pick(points):
    place = points.device
    return points * torch.ones(3).to(place)
result = pick(torch.ones(3)).numpy() + pick(x).cpu().numpy()
""",
    "input that its partner follows by type": """
def padded(signal):
    return torch.cat([signal, torch.zeros(2).type(signal.type())])
result = padded(torch.ones(3))
""",
    "two rows of one tensor": """
def loops(edges):
    row, col = edges
    return (row == col).sum().item() + torch.atan2(row, 1 - col).sum().item()
class Graph:
    def __init__(self, edges):
        self.edges = edges
graphs = [Graph(torch.ones(2, 3)), Graph(x[0].to(device))]
result = loops(graphs[0].edges) + loops(graphs[1].edges)
""",
    "numbers in arithmetic": module(
        LINEAR, "return torch.max(self.fc(x), torch.tensor(0.0)) * (2 * torch.tensor(3).float())"
    ),
    "table scaled by an argument": """
def ramp(scale):
    return torch.arange(3) * scale
result = globals()["ramp"](2)
""",
    "weight that users may give as a number": """
def weighted(image, weight=None):
    if weight is None:
        weight = torch.ones(3)
    return weight * image
result = globals()["weighted"](x, 2)
""",
    "helper of a transform": """
def centred(image):
    return image - torch.ones(3)
class Centre:
    def __call__(self, image):
        return centred(image)
result = globals()["Centre"]()(torch.ones(3))
""",
    "copied into a slice": module(
        LINEAR, "y = x.clone(); y[0] = torch.ones(2, 3); return self.fc(y[0])"
    ),
}


@pytest.mark.parametrize("program", WORKING.values(), ids=WORKING)
def test_leaves_code_that_works_on_a_device(program):
    code = HEADER + program
    result_of(code, "cuda", "cuda:0")
    migrated = migrate(code, *CODEMODS)
    assert migrated.code == code
    assert not migrated.reported


@pytest.mark.parametrize("loss", ["net(x).sum()", "globals()['net'](x).sum(0)[0, 0] + x[0, 0, 0]"])
def test_a_factor_of_what_becomes_a_number_stays(loss):
    use = f"loss = {loss}; result = loss.data[0] * torch.ones(1)"
    after = migrate(HEADER + module(LINEAR, "return self.fc(x)", use), torch="0.3").code
    assert "torch.ones(1).to(" not in migrate(after, torch="0.3").code


def test_numpy_is_not_given_cpu_of_what_becomes_a_number():
    use = "losses = [net(x).sum().data[0]]; result = np.mean(losses) + np.exp(losses[0])"
    code = HEADER + module(LINEAR, "return self.fc(x)", use)
    assert ".cpu()" not in migrate(code, torch="0.3").code


@pytest.mark.parametrize(("release", "is_changed"), [("1.4", True), ("2.1", False)])
def test_recent_code_that_follows_devices_is_trusted(release, is_changed):
    code = HEADER + module(LINEAR, "return self.fc(x) + torch.ones(3) + torch.ones(3).to(x.device)")
    assert (migrate(code, *CODEMODS, torch=release).code != code) == is_changed


def test_a_term_that_one_branch_sets_to_zero_is_not_moved():
    code = HEADER + textwrap.dedent("""
    from types import SimpleNamespace
    def penalty(y):
        return y.sum() if y.dim() else torch.zeros(1)
    def train(options):
        y = nn.Linear(3, 1).to(device)(x)
        if options.extra:
            extra = penalty(y)
        else:
            extra = 0
        return y.sum() + options.weight * extra
    options = SimpleNamespace(extra=False, weight=0.5)
    result = globals()["train"](options)
    """)
    after = migrate(code, *CODEMODS).code
    torch.testing.assert_close(result_of(after, "cpu", "cpu"), result_of(code, "cpu", "cpu"))


@pytest.mark.parametrize("names", [("LOW", "HIGH"), ("HIGH", "LOW")])
def test_two_operands_never_swap_devices(names):
    placed = "".join(f"{name} = torch.ones(3).cuda()\n" for name in names)
    after = migrate(HEADER + placed + module("pass", "return (HIGH - LOW) * x"), "cuda-calls").code
    assert "(HIGH.to(LOW.device) - LOW) * x" in after
