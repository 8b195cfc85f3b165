"""Migrated programs print on every machine what they printed on CUDA."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.migrating import migrate
from support.running import assert_same_output, run

HEADER = "import argparse\nimport torch\nfrom torch import nn\ntorch.manual_seed(0)\n"
EVERYWHERE = ["cpu", "cuda=cuda:0", "mps=mps:0"]
PROGRAMS = {
    "an iterator's tensors beside those of a function that is passed a device": (
        ["cpu", "cuda=cuda:0", "cuda=cpu --no_cuda"],
        """
        import sys
        class Stream(object):
            def __iter__(self):
                yield torch.ones(2).cuda()
        def scale():
            return torch.arange(2).cuda()
        class Trainer(object):
            def __init__(self, net):
                self.net, self.steps = net, 0
            def fit(self):
                for x in Stream():
                    print(self.net(x * scale()).item())
        def main():
            net = nn.Linear(2, 1)
            if torch.cuda.is_available() and not sys.argv[1:]:
                net.cuda()
            Trainer(net).fit()
        main()
        """,
    ),
    "a switch that the code insists on": (
        ["cpu", "cuda=cuda:0"],
        """
        def score(use_gpu):
            assert use_gpu
            net, x = nn.Linear(2, 1), torch.ones(2)
            if use_gpu:
                net, x = net.cuda(), x.cuda()
            return net(x).item()
        print(score(True))
        """,
    ),
    "originals that a function refills, and a copy that becomes a weight": (
        EVERYWHERE,
        """
        import numpy as np
        staging, first = torch.zeros(2), torch.ones(1, 2)
        def upload(number):
            staging.fill_(number)
            return staging.cuda()
        class World(object):
            def __init__(self):
                self.place = np.zeros(2, np.float32)
            def step(self):
                self.place += 1
                return self.place
        net, world = nn.Linear(2, 1).cuda(), World()
        net.weight.data = first.cuda()
        a, b = upload(1), upload(2)
        c = torch.from_numpy(world.step()).cuda()
        d = torch.from_numpy(world.step()).cuda()
        net(a + 2 * b + 4 * c + 8 * d).backward()
        torch.optim.SGD(net.parameters(), lr=1).step()
        print(net.weight.tolist(), first.tolist())
        """,
    ),
    "a switch that is on by default both as an option and as a parameter": (
        ["cpu", "cuda"],
        """
        def ones(use_gpu=True):
            x = torch.ones(2)
            if use_gpu:
                x = x.cuda()
            return x
        parser = argparse.ArgumentParser()
        parser.add_argument('--cuda', default=True)
        args = parser.parse_args()
        print(ones(args.cuda).tolist())
        """,
    ),
    "a result that is filled under a list from another hard-coded tensor": (
        ["cpu", "cuda=cuda:0", "cuda=cpu --cpu", "mps=mps:0", "mps=cpu --cpu"],
        """
        import sys
        def doubled(x: torch.Tensor):
            out = torch.zeros(3, 2).cuda()
            rows = [0, 2]
            part = torch.ones(2, 2).cuda()
            part[:, 0] = x[rows, 0] * 2 / part[:, 1]
            out[rows, :] = part
            return out
        gpu = 'mps' if torch.backends.mps.is_available() else 'cuda'
        place = gpu if getattr(torch, gpu).is_available() and not sys.argv[1:] else 'cpu'
        y = nn.Linear(2, 2).to(place)(torch.ones(3, 2).to(place))
        print(globals()['doubled'](y).tolist())
        """,
    ),
    "functions under the project's own decorator": (
        ["cpu", "cuda=cuda:0", "cuda=cpu --no_cuda"],
        """
        import sys
        def logged(function):
            def wrapper(*args, **kwargs):
                print(function.__name__)
                return function(*args, **kwargs)
            return wrapper
        @logged
        def noise(n):
            return torch.ones(n, device='cuda')
        @logged
        def generate(net):
            return net(noise(2))
        def main():
            net = nn.Linear(2, 1)
            if torch.cuda.is_available() and not sys.argv[1:]:
                net.cuda()
            print(generate(net).item())
        main()
        """,
    ),
    "a weighted loss, and a gradient made in a backward pass": (
        ["cpu", "cuda=cuda:0", "cuda=cpu --no_cuda"],
        """
        import sys
        class Pass(torch.autograd.Function):
            @staticmethod
            def forward(ctx, x):
                return x.clone()
            @staticmethod
            def backward(ctx, grad):
                return torch.ones(1, 2).cuda() * grad
        def loss_of(logits):
            criterion = nn.CrossEntropyLoss(torch.tensor([1., 2.])).cuda()
            return criterion(logits, torch.tensor([1]).cuda())
        def main():
            net, x = nn.Linear(2, 2), torch.ones(1, 2)
            if torch.cuda.is_available() and not sys.argv[1:]:
                net, x = net.cuda(), x.cuda()
            loss_of(Pass.apply(net(x))).backward()
            print(net.bias.grad.tolist())
        main()
        """,
    ),
    "the CUDA package under another name, and a test of a tensor's device type": (
        EVERYWHERE,
        """
        class Beam(object):
            def __init__(self):
                self.tt = torch.cuda
                self.scores = self.tt.FloatTensor(2).fill_(1)
        def shifted(x):
            steps = torch.arange(2)
            if x.device.type == 'cuda':
                steps = steps.cuda()
            return x + steps
        print(nn.Linear(2, 1).cuda()(shifted(Beam().scores)).item())
        """,
    ),
    "an array from a file, which may be float64": (
        ["cpu", "cuda=cuda:0", "mps=cpu"],
        """
        import numpy as np
        np.savez('data.npz', x=np.ones(2))
        x = torch.from_numpy(np.load('data.npz')['x']).cuda()
        print(nn.Linear(2, 1).cuda()(x.float()).item())
        """,
    ),
    "a file whose guarded code names two GPUs": (
        ["cpu", "cuda=cuda:0,cuda:1"],
        """
        class Net(nn.Linear):
            def forward(self, x):
                return super().forward(x + torch.ones(2).cuda())
        first, second = Net(2, 1), nn.Linear(1, 1)
        x = torch.ones(2)
        if torch.cuda.is_available():
            first, x, second = first.cuda(0), x.cuda(0), second.cuda(1)
        print(second(first(x).to(second.weight.device)).item())
        """,
    ),
    "a model that places itself": (
        ["cpu", "cuda=cuda:0"],
        """
        class Net(nn.Module):
            def __init__(self):
                super().__init__()
                self.layer = nn.Linear(2, 1)
            def place(self):
                self.layer.cuda()
            def place_by_name(self):
                device = torch.device('cuda')
                self.to(device)
            def score(self, by_name):
                self.place_by_name() if by_name else self.place()
                return self.layer(torch.ones(2).cuda()).item()
        print(Net().score(False), Net().score(True))
        """,
    ),
    "copies that are optimised, overwritten or collected": (
        EVERYWHERE,
        """
        net = nn.Linear(2, 1).cuda()
        a, b, c, kept = torch.ones(2), -torch.ones(2), torch.zeros(2), []
        image = torch.autograd.Variable(a.cuda(), requires_grad=True)
        net(image).backward()
        torch.optim.SGD([image], lr=1).step()
        nn.ReLU(inplace=True)(b.cuda())
        for step in range(2):
            c.fill_(step)
            kept.append(c.cuda())
        print(a.tolist(), b.tolist(), torch.stack(kept).tolist())
        """,
    ),
    "tensors that no parameter can reach": (
        ["cpu", "cuda=cuda:0", "cuda=cpu --no_cuda"],
        """
        import sys
        MEAN = torch.ones(2).cuda()
        class Ramp(nn.Module):
            def forward(self, n):
                return torch.arange(n).cuda()
        class Net(nn.Linear):
            SCALE = torch.ones(2).cuda()
            def forward(self, x):
                return super().forward((x - MEAN) * self.SCALE + Ramp()(2))
        def main():
            net, x = Net(2, 1), torch.ones(2)
            if torch.cuda.is_available() and not sys.argv[1:]:
                net, x = net.cuda(), x.cuda()
            print(net(x).item(), drawn(nn.Linear(2, 1).to(x.device), ones))
        def ones(n):
            return torch.ones(n, device='cuda')
        def drawn(net, prior):
            return net(prior(2)).item()
        main()
        """,
    ),
    "layers on GPUs that are passed in": (
        ["cpu", "cuda=cuda:0,cuda:1"],
        """
        class Net(nn.Module):
            def __init__(self, a, b):
                super().__init__()
                self.a, self.b = a, b
                self.f, self.g = nn.Linear(2, 2).cuda(a), nn.GRUCell(2, 1).cuda(b)
            def forward(self, x):
                return self.g(self.f(x.cuda(self.a) + torch.ones(2).cuda()).cuda(self.b))
        print(Net(0, 1)(torch.ones(1, 2)).item())
        """,
    ),
    "a module that is given a CPU tensor": (
        EVERYWHERE,
        """
        class Mask(nn.Module):
            def forward(self, lengths):
                return torch.ones(lengths.size(0)).cuda()
        print(nn.Linear(2, 1).cuda()(Mask()(torch.ones(2))).item())
        """,
    ),
    "a test for a cuda method, and a numbered device": (
        EVERYWHERE,
        """
        def move(item):
            return item.cuda() if hasattr(item, 'cuda') else item
        def main(device_id=0):
            print(nn.Linear(2, 1).to(device_id)(move(torch.ones(2))).item(), move('name'))
        main()
        """,
    ),
    "a device that is deleted": (
        EVERYWHERE,
        """
        device = torch.device('cuda')
        net = nn.Linear(2, 1).to(device)
        del device
        print(net(torch.ones(2).cuda()).item())
        """,
    ),
    "a device in scope that is the CPU": (
        EVERYWHERE,
        """
        def main():
            device = torch.device('cpu')
            net = nn.Linear(2, 1).cuda()
            print(net(torch.ones(2).cuda()).to(device).item())
        main()
        """,
    ),
    "a switch that is off by default": (
        ["cpu", "cuda=cuda:0"],
        """
        parser = argparse.ArgumentParser()
        parser.add_argument('--gpu_cache', action='store_true')
        args = parser.parse_args()
        cache = torch.ones(2)
        if args.gpu_cache:
            cache = cache.cuda()
        print(nn.Linear(2, 1).cuda()(torch.ones(2).cuda()).item())
        """,
    ),
    "a GPU option without set_device": (
        [*EVERYWHERE, "cuda=cuda:1 --gpu 1"],
        """
        def ones(n):
            return torch.ones(n).cuda()
        def main():
            parser = argparse.ArgumentParser()
            parser.add_argument('--gpu', type=int, default=0)
            args = parser.parse_args()
            print(nn.Linear(2, 1).cuda(args.gpu)(ones(2)).item())
        main()
        """,
    ),
    "a lone second GPU": (
        ["cpu", "cuda=cuda:1", "mps=mps:0"],
        """
        def ones(n):
            return torch.ones(n, device='cuda:1')
        print(f"{nn.Linear(2, 1).cuda(1)(ones(2) + torch.ones(2, device='cuda:1')).item()}")
        """,
    ),
    "a batch class with its own cuda()": (
        EVERYWHERE,
        """
        class Batch:
            def __init__(self, rows):
                self.rows = rows
            def cuda(self):
                return Batch(self.rows.cuda())
        net = nn.Linear(2, 1).cuda()
        for batch in torch.utils.data.DataLoader([1], collate_fn=lambda _: Batch(torch.ones(2))):
            print(net(batch.cuda().rows).item())
        """,
    ),
    "a loss that nobody moves": (
        ["cpu", "cuda=cuda:0", "cuda=cpu cpu"],
        """
        import sys
        class Loss(nn.Module):
            def __init__(self):
                super().__init__()
                self.weights = torch.Tensor([1, 2]).cuda()
            def forward(self, x):
                return (x * self.weights).sum()
        loss = Loss()
        device = 'cuda' if torch.cuda.is_available() and 'cpu' not in sys.argv else 'cpu'
        print(loss(nn.Linear(2, 2).to(device)(torch.ones(2).to(device))).item())
        """,
    ),
    "layers in a list": (
        [*EVERYWHERE, "cuda=cpu cpu", "cuda=cuda:0,cuda:1 cuda parallel"],
        """
        import sys
        class Net(nn.Module):
            def __init__(self, depth):
                super().__init__()
                self.layers = nn.ModuleList([nn.Linear(2, 2) for _ in range(depth)])
            def forward(self, x):
                x = x.cuda()
                for layer in self.layers:
                    x = layer(x)
                return x
        net = Net(2).to(sys.argv[1] if sys.argv[1:] else 'cuda')
        net = nn.DataParallel(net) if 'parallel' in sys.argv else net
        print(net(torch.ones(2, 2)).tolist())
        """,
    ),
    "an input that another method moves": (
        EVERYWHERE,
        """
        class Net(nn.Module):
            def __init__(self, make):
                super().__init__()
                self.body = make(2, 2)
            def embed(self, x):
                return self.body.forward(x.cuda())
            def loss(self, x):
                labels = torch.zeros(x.size(0)).long().cuda()
                return nn.functional.cross_entropy(self.embed(x), labels)
        print(Net(getattr(nn, 'Linear')).cuda().loss(torch.ones(3, 2)).item())
        """,
    ),
    "a local device in a helper": (
        [*EVERYWHERE, "cuda=cpu cpu"],
        """
        import sys
        def shifted(x):
            device = torch.device('cuda')
            steps = torch.arange(2, device=device) * 2
            return x + steps
        class Net(nn.Linear):
            def forward(self, x):
                return super().forward(shifted(x))
        net, x = Net(2, 1), torch.ones(2)
        def main():
            device = sys.argv[1] if sys.argv[1:] else 'cuda'
            print(net.to(device)(x.to(device)).item())
        main()
        """,
    ),
    "an input that is only measured, and a constant that callers can replace": (
        [*EVERYWHERE, "cuda=cpu cpu"],
        """
        import sys
        class Grid(nn.Module):
            def forward(self, image):
                return torch.ones(image.shape[-1]).cuda()
        class Scale(nn.Module):
            def __init__(self, by=None):
                super().__init__()
                if by is None:
                    self.by = torch.Tensor([2, 3]).cuda()
                else:
                    self.by = by
            def forward(self, x):
                return x * self.by
        net = nn.Sequential(nn.Linear(2, 2), Grid(), Scale(), nn.Linear(2, 1))
        x = torch.ones(2)
        def main():
            device = sys.argv[1] if sys.argv[1:] else 'cuda'
            print(net.to(device)(x.to(device)).item())
        main()
        """,
    ),
    "one of several models has its own cuda()": (
        [*EVERYWHERE, "cpu plain", "mps=mps:0 plain"],
        """
        import sys
        class Plain(nn.Linear):
            pass
        class Shifted(nn.Linear):
            def __init__(self, *sizes):
                super().__init__(*sizes)
                self.shift = torch.zeros(2)
            def forward(self, x):
                return super().forward(x + self.shift)
            def cuda(self):
                self.shift = self.shift.cuda()
                return super().cuda()
        net = Plain(2, 1) if sys.argv[1:] else Shifted(2, 1)
        net = net.cuda()
        print(net(torch.ones(2).cuda()).item())
        """,
    ),
    "a CUDA tensor given as out": (
        ["cpu", "cuda=cuda:0"],
        """
        def mask(lengths):
            steps = torch.arange(0, 2, out=torch.cuda.LongTensor(2))
            return steps < lengths.unsqueeze(1)
        print(nn.Linear(2, 1).cuda()(mask(torch.tensor([1]).cuda()).float()).item())
        """,
    ),
    "a global tensor that a module uses": (
        [*EVERYWHERE, "cuda=cpu cpu"],
        """
        import sys
        MEAN = torch.Tensor([1, 2]).cuda()
        class Net(nn.Linear):
            def forward(self, x):
                return super().forward(x - MEAN)
        def main():
            device = sys.argv[1] if sys.argv[1:] else 'cuda'
            print(Net(2, 1).to(device)(torch.ones(2).to(device)).item())
        main()
        """,
    ),
    "a device among unpacked options": (
        EVERYWHERE,
        """
        options = dict(device='cuda', dtype=torch.float32)
        more = {'device': torch.device('cuda')}
        print(nn.Linear(2, 1).cuda()(torch.ones(2, **options) + torch.ones(2, **more)).item())
        """,
    ),
    "cuda as a function": (
        EVERYWHERE,
        """
        x, y = map(torch.Tensor.cuda, [torch.ones(2), torch.ones(2)])
        print(nn.Linear(2, 1).cuda()(x + y + torch.Tensor.cuda(torch.ones(2))).item())
        """,
    ),
    "data_parallel as a function": (
        ["cpu", "cuda=cuda:0,cuda:1", "mps=mps:0"],
        """
        net = nn.Linear(2, 1).cuda()
        print(nn.parallel.data_parallel(net, torch.ones(2, 2).cuda()).tolist())
        """,
    ),
    "a batch of float64 that is cast after it moves": (
        EVERYWHERE,
        """
        import numpy
        net = nn.Linear(2, 1).cuda()
        for batch in torch.utils.data.DataLoader([{'x': numpy.ones(2)}]):
            print(net(batch['x'].cuda().float()).item())
        """,
    ),
    "a module with no weight to name": (
        ["cpu", "cuda=cuda:0", "cuda=cpu cpu"],
        """
        import sys
        class Net(nn.Module):
            def __init__(self, body):
                super().__init__()
                self.body = body
            def forward(self, x):
                out = torch.zeros(x.size(0), device='cuda')
                out[0] = x[1]
                return self.body(out)
        device = 'cuda' if torch.cuda.is_available() and 'cpu' not in sys.argv else 'cpu'
        print(Net(getattr(nn, 'Linear')(2, 1)).to(device)(torch.ones(2).to(device)).item())
        """,
    ),
}


def assert_runs(code, runs):
    migrated = migrate(code, "device").files
    expected = run(code, "cuda")
    for machine, *args in map(str.split, runs):
        assert_same_output(run(migrated, machine, args), expected)
    assert migrate(migrated, "device").files == migrated


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name):
    runs, code = PROGRAMS[name]
    assert_runs(HEADER + textwrap.dedent(code), runs)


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
