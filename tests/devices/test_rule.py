"""Migrated programs print on every machine what they printed on CUDA."""

import textwrap

from hypothesis import given, settings
from hypothesis import strategies as st
from support.devices import EVERYWHERE, HEADER, assert_runs
from support.migrating import migrate
from support.running import assert_same_output, run

PLACEMENTS = [
    "torch.ones(n).cuda()",
    "torch.ones(n).to('cuda')",
    "torch.ones(n, device=torch.device('cuda:0'))",
    "torch.cuda.FloatTensor(n).fill_(1)",
    "torch.ones(n).type(torch.cuda.FloatTensor)",
]
RELAYS = [
    "def f{0}(n):\n    return f{1}(n)\n",
    "def f{0}(n, *rest):\n    return f{1}(*[n])\n",
    "def f{0}(n, **options):\n    return f{1}(n=n)\n",
    "def f{0}(n, device='phone'):\n    return f{1}(n) * len(device)\n",
]


@settings(derandomize=True, max_examples=12, deadline=None)
@given(st.sampled_from(PLACEMENTS), st.lists(st.sampled_from(RELAYS), max_size=3))
def test_device_is_passed_down_any_chain_of_calls(placement, relays):
    chain = "".join(relay.format(depth + 1, depth) for depth, relay in enumerate(relays))
    main = f"""
    def main():
        import sys
        device = torch.device('cuda' if torch.cuda.is_available() and not sys.argv[1:] else 'cpu')
        print(nn.Linear(2, 1).to(device)(f{len(relays)}(2)).item())
    main()
    """
    code = f"{HEADER}def f0(n):\n    return {placement}\n{chain}{textwrap.dedent(main)}"
    assert_runs(code, ["cpu", "cuda=cuda:0", "cuda=cpu --no_cuda"])


def test_window_joins_its_signal():
    code = HEADER + textwrap.dedent("""
    class Spectrum(nn.Module):
        def __init__(self, window='hann_window'):
            super().__init__()
            self.window = getattr(torch, window)(3)
        def forward(self, x):
            return torch.stft(x, 4, 2, 3, self.window, return_complex=True).abs()
    print(Spectrum()(nn.Linear(8, 8).cuda()(torch.ones(8).cuda())).sum().item())
    """)
    migrated = migrate(code, "device", torch="1.4").files
    assert_same_output(run(migrated, "cuda=cuda:0"), run(code.replace(".cuda()", ""), "cpu"))


def test_cuda_version_can_be_parsed_without_cuda(monkeypatch):
    monkeypatch.setattr("torch.version.cuda", None)
    code = "import torch\nprint(torch.version.cuda, int(torch.version.cuda.split('.')[0]))\n"
    assert run(migrate(code, "device").files, "cpu").split() == ["None", "0"]


def test_project_for_several_accelerators_means_cuda():
    check = "import torch\nfast = torch.xpu.is_available()\n"
    code = {"main.py": "import torch\nx = torch.ones(1).cuda()\n", "a.py": check, "b.py": check}
    code["main.py"] += "print(x.numpy())\n"
    assert not migrate(code, "device").plan.findings


def test_a_function_that_is_handed_a_model_names_its_device_once():
    code = HEADER + textwrap.dedent("""
    class Net(nn.Linear):
        pass
    def score(net, batches):
        for x, y, extra in batches:
            x, y, extra = x.cuda(), y.cuda(), extra.cuda()
            print((net(x) - y).sum().item(), extra.sum().item())
    def main():
        score(Net(2, 1).cuda(), [(torch.ones(2), torch.ones(1), torch.ones(1))])
    main()
    """)
    migrated = migrate(code, "device", torch="1.4").code
    assert "extra.to(device)" in migrated
    assert "def score(net, batches):\n    device = next(net.parameters()).device" in migrated
    assert_runs(code, EVERYWHERE)


def test_what_a_constructor_computed_on_cuda_follows_the_model():
    code = HEADER + textwrap.dedent("""
    class Net(nn.Linear):
        def __init__(self):
            super().__init__(2, 2)
            self.scale = torch.ones(2).cuda() / 2
            steps = torch.arange(2).cuda()
            self.shift = steps.sin()
        def forward(self, x):
            return super().forward(x) * self.scale + self.shift
    print(Net()(torch.ones(2)).tolist())
    """)
    migrated = migrate(code, "device").files
    assert_same_output(run(migrated, "cuda=cpu"), run(code.replace(".cuda()", ""), "cpu"))


def test_a_get_device_of_the_project_stays_on_a_model_of_unknown_class():
    code = HEADER + textwrap.dedent("""
    class Net(nn.Linear):
        def get_device(self):
            return self.weight.device
    model = eval("Net")(2, 2)
    print(model(torch.ones(2).to(model.get_device())).tolist())
    """)
    assert migrate(code, "device").code == code


def test_a_helper_that_takes_numbers_too_asks_none_for_a_device():
    code = HEADER + textwrap.dedent("""
    def mix(out, share):
        return out * share + out.flip(0) * (1 - share)
    class Net(nn.Linear):
        def forward(self, x):
            share = torch.autograd.Variable(torch.rand(1).cuda())
            return super().forward(mix(x, share))
    def check():
        return Net(2, 2)(torch.ones(2))
    print(globals()["mix"](torch.arange(2.0), 0.25).tolist())
    """)
    assert_same_output(run(migrate(code, "device", torch="1.4").files, "cpu"), run(code, "cpu"))


def test_an_argument_is_not_moved_to_its_own_device():
    code = HEADER + textwrap.dedent("""
    from torch.autograd import Variable
    def shifted(x, y):
        return torch.cat([x, y * nn.Parameter(torch.ones(2))]).sum()
    def score(batches):
        for x in batches:
            x = x.float().cuda()
            print(shifted(Variable(x), Variable(x * 2)).item())
    net = nn.Linear(2, 2)
    if torch.cuda.is_available():
        net.cuda()
    globals()["score"]([torch.ones(2)])
    """)
    assert "(x).to(x.device)" not in migrate(code, "device", torch="1.4").code
