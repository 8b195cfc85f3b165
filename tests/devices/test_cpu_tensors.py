"""Programs that left a tensor on the CPU print on every machine what they printed there."""

import textwrap

import pytest
from support.migrating import migrate
from support.running import assert_same_output, run

HEADER = """
import torch
from torch import nn
from torch.distributions import Normal, kl_divergence
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
torch.manual_seed(0)
"""
DRIVER = """
def main():
    net, x = Net(), torch.randn(3, 2, 2)
    if torch.cuda.is_available():
        net, x = net.cuda(1), x.cuda(1)
    print(use(net, x).sum().item())
main()
"""
CALL = "def use(net, x):\n    return net(x)\n"
PROGRAMS = {
    "a state whose layer is chosen by name": """
        class Net(nn.Module):
            def __init__(self, kind='LSTM'):
                super().__init__()
                self.kind, self.rnn = kind, getattr(nn, kind)(2, 2)
            def forward(self, x, **more):
                return self.rnn(x, more.get('state'))
        def blank(net):
            h = torch.zeros(1, 2, 2)
            return (h, h + 1) if net.kind == 'LSTM' else h
        def use(net, x):
            return net(x, state=blank(net))[0] + net(x)[0]
        """,
    "a stored state and its mask": """
        class Net(nn.GRUCell):
            def __init__(self):
                super().__init__(2, 2)
        class Runner(object):
            def __init__(self, net):
                self.net, self.state = net, torch.ones(2, 2)
            def step(self, x):
                mask = torch.FloatTensor([[1], [0]])
                self.state = self.net(x, self.state * mask)
                return self.state
        def use(net, x):
            runner = Runner(net)
            return runner.step(x[0]) + runner.step(x[1])
        """,
    "states in a dict and in a named tuple": """
        import collections
        Pair = collections.namedtuple('Pair', 'h c')
        class Net(nn.Linear):
            def __init__(self):
                super().__init__(2, 2)
            def forward(self, x, named, pair):
                return super().forward(x) + named['h'] + pair.c
        def blank():
            return {'h': torch.ones(2)}, Pair(torch.ones(2), torch.ones(2))
        def use(net, x):
            named, pair = blank()
            return net(x, named, pair)
        """,
    "cells and states under computed names": """
        class Net(nn.Module):
            def __init__(self):
                super().__init__()
                for i in range(2):
                    self.add_module('cell%d' % i, nn.GRUCell(2, 2))
                    setattr(self, 'h%d' % i, torch.ones(2, 2))
                self.last = nn.GRUCell(2, 2)
            def forward(self, x):
                y = x[0]
                for i, cell in zip(range(2), self.children()):
                    y = cell(y, getattr(self, 'h%d' % i))
                return self.last(input=y, hx=torch.ones(2, 2))
        """,
    "a first state that NumPy reads": """
        class Net(nn.Linear):
            def __init__(self):
                super().__init__(2, 2)
            def init_hidden(self):
                return torch.ones(2)
        def use(net, x):
            return net(x) + float(net.init_hidden().numpy().sum())
        """,
    "a layer behind a wrapper": """
        class Net(nn.Module):
            def __init__(self):
                super().__init__()
                self.module = nn.GRU(2, 2)
            def forward(self, *args):
                return self.module.forward(*args)
        def use(net, x):
            return net(x, torch.ones(1, 2, 2))[0]
        """,
    "a history in a deque": """
        import collections
        class Net(nn.Linear):
            def __init__(self):
                super().__init__(6, 2)
            def forward(self, steps):
                past = collections.deque([torch.ones(2, 2)] * 2, maxlen=2)
                for x in steps:
                    past.append(super().forward(torch.cat([x] + list(past), 1)))
                return past[-1]
        """,
    "priors": """
        class Net(nn.Linear):
            def __init__(self):
                super().__init__(2, 2)
                self.prior = Normal(torch.zeros(2), torch.ones(2))
            def forward(self, x):
                z = super().forward(x)
                unit = Normal(torch.zeros(2), torch.ones(2))
                return kl_divergence(Normal(z, z.exp()), unit) + self.prior.log_prob(z)
        """,
    "the lengths of unpacked sequences": """
        class Net(nn.Module):
            def __init__(self):
                super().__init__()
                self.rnn = nn.GRU(2, 2)
            def forward(self, x):
                y, lengths = pad_packed_sequence(self.rnn(pack_padded_sequence(x, [3, 1]))[0])
                return y.sum(0) / lengths.unsqueeze(1)
        """,
    "accumulators": """
        class Net(nn.Linear):
            def __init__(self):
                super().__init__(2, 2)
        def use(net, x):
            total, seen, sums = torch.zeros(2), torch.Tensor(), {'y': torch.zeros(2)}
            for step in x:
                y = net(step).detach()
                total.add_(y[0])
                sums['y'] += y[1]
                seen = torch.cat([seen, y])
            return seen + sums['y'] + float(total.numpy().sum())
        """,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name):
    body = textwrap.dedent(PROGRAMS[name])
    code = HEADER + ("" if "def use" in body else CALL) + body + DRIVER
    migrated = migrate(code, "device", torch="1.4").files
    expected = run(code, "cpu")
    for machine in ("cpu", "cuda=cuda:1"):
        assert_same_output(run(migrated, machine), expected)
    assert migrate(migrated, "device", torch="1.4").files == migrated
