"""Programs that have no options print on every machine what they printed on CUDA."""

import textwrap

import pytest
from support.devices import EVERYWHERE, HEADER, assert_runs

PROGRAMS = {
    "a model that is built by name, and whose own method switches CUDA on": (
        ["cpu", "cuda=cuda:0"],
        """
        class Noisy(nn.Module):
            def __init__(self):
                super().__init__()
                self.mix, self.use_cuda = nn.Linear(2, 2), False
            def cuda(self):
                self.use_cuda = True
                return super().cuda()
            def forward(self, x):
                noise = torch.ones(2)
                return self.mix(x) + (noise.cuda() if self.use_cuda else noise)
        model = globals()["noisy".title()]()
        model.cuda()
        print(model(torch.ones(2).cuda()).tolist())
        """,
    ),
    "a model that is built by name, and whose own method moves a list of layers": (
        ["cpu", "cuda=cuda:0"],
        """
        class Stack(nn.Module):
            def __init__(self):
                super().__init__()
                self.first, self.rest = nn.Linear(2, 2), [nn.Linear(2, 2)]
            def cuda(self):
                self.rest = [layer.cuda() for layer in self.rest]
                return super().cuda()
            def forward(self, x):
                return self.rest[0](self.first(x))
        model = globals()["stack".title()]()
        model.cuda()
        print(model(torch.ones(2).cuda()).tolist())
        """,
    ),
    "a function that a registry calls before the script places anything": (
        EVERYWHERE,
        """
        BUILDERS = []
        @BUILDERS.append
        def linear():
            return nn.Linear(2, 2).cuda()
        model = BUILDERS[0]()
        x = torch.ones(2).cuda()
        print(model(x + torch.ones(2).cuda()).tolist())
        """,
    ),
    "a table, inputs and a number that stay on the CPU": (
        ["cpu", "cuda=cpu,cuda:0"],
        """
        class Table(nn.Module):
            def __init__(self):
                super().__init__()
                self.rows = nn.Embedding(3, 2)
            def forward(self, words):
                return self.rows(words).cuda()
        class Upload(nn.Module):
            def forward(self, x):
                return torch.cuda.FloatTensor(x.size()).copy_(x)
        class Peak(nn.Module):
            def forward(self, x):
                return torch.ones(2).cuda() * x.max().item()
        class Drift(nn.Module):
            def forward(self, time, x):
                return torch.ones(2).cuda() * time + x
        head = nn.Linear(2, 2).cuda()
        for x in torch.utils.data.DataLoader(torch.ones(1, 2)):
            y = head(Table()(torch.tensor([1]))) + head(Upload()(x)) + head(Peak()(x))
            print(Drift()(torch.tensor(0.5), y).tolist())
        """,
    ),
    "a layer that is pruned before it moves": (
        EVERYWHERE,
        """
        from torch.nn.utils import prune
        class Source(nn.Module):
            def __init__(self):
                super().__init__()
                self.mix = nn.Linear(2, 2)
            def forward(self, count):
                return self.mix(torch.ones(count, 2).cuda())
        net = Source()
        prune.l1_unstructured(net.mix, "weight", 0.5)
        print(net.cuda()(1).tolist())
        """,
    ),
    "tensors that are placed before their model is": (
        EVERYWHERE,
        """
        class Reader(nn.Module):
            def __init__(self):
                super().__init__()
                self.gru = nn.GRU(2, 2)
            def init_hidden(self):
                return torch.zeros(1, 1, 2).cuda()
            def forward(self, x, hidden):
                return self.gru(x, hidden)[0]
        def place(model):
            model.cuda()
        def score(head):
            x = torch.ones(2).cuda()
            place(head)
            return head(x).tolist()
        net = Reader()
        hidden = net.init_hidden()
        net.cuda()
        print(net(torch.ones(1, 1, 2).cuda(), hidden).tolist(), score(nn.Linear(2, 1)))
        """,
    ),
    "a loss that nothing moves, whose weights go to the GPU in each call": (
        EVERYWHERE,
        """
        class Centres(nn.Module):
            def __init__(self):
                super().__init__()
                self.centres = nn.Parameter(torch.ones(2, 2))
            def forward(self, features):
                return (torch.eye(2).cuda() @ self.centres.cuda() - features).sum()
        print(Centres()(nn.Linear(2, 2).cuda()(torch.ones(2).cuda())).item())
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
    "layers that are wrapped or stripped after they are built": (
        EVERYWHERE,
        """
        class Adapted(nn.Module):
            def __init__(self, base):
                super().__init__()
                self.base = base
            def forward(self, *inputs):
                return self.base(*inputs) * 2
        class Dropped(nn.Module):
            def __init__(self, layer):
                super().__init__()
                self.layer, self.raw = layer, layer.weight
                del layer._parameters['weight']
            def forward(self, x):
                return nn.functional.linear(x, self.raw)
        class Net(nn.Module):
            def __init__(self):
                super().__init__()
                self.cell, self.out = nn.GRUCell(2, 2), nn.Linear(2, 1)
                self.dropped = Dropped(self.out)
            def forward(self, count):
                return self.dropped(self.cell(torch.ones(count, 2).cuda()))
        net = Net()
        for name, child in net.named_children():
            if isinstance(child, nn.GRUCell):
                setattr(net, name, Adapted(child))
        print(net.cuda()(1).item())
        """,
    ),
    **{
        f"a layer that is wrapped by {swap}": (
            ["cpu", "cuda=cuda:0"],
            f"""
            class Net(nn.Module):
                def __init__(self):
                    super().__init__()
                    self.body = nn.Sequential(nn.Linear(2, 1))
                def forward(self, count):
                    return self.body(torch.ones(count, 2).cuda())
                def adapt(self, name):
                    {swap}
            net = Net()
            net.adapt('body')
            print(net.cuda()(1).item())
            """,
        )
        for swap in (
            "setattr(self, name, nn.Sequential(getattr(self, name)))",
            "self.body[0] = nn.Sequential(self.body[0])",
        )
    },
    "constants of modules that are halved, listed or overwritten": (
        ["cpu", "cuda"],
        """
        class Halved(nn.Module):
            def __init__(self):
                super().__init__()
                self.third = (torch.ones(2) / 3).cuda()
        class Narrowed(nn.Module):
            def __init__(self):
                super().__init__()
                self.step = torch.ones(2).cuda()
        class Listed(nn.Module):
            def __init__(self):
                super().__init__()
                self.mean = torch.ones(2).cuda()
        class Scaled(nn.Module):
            def __init__(self):
                super().__init__()
                self.scale = torch.ones(2).cuda()
        def rescale(module, scale):
            module.scale = scale
            return module.scale
        print((Halved().half().third.float() * 3000).tolist(), len(list(Listed().buffers())))
        print(Narrowed().to(torch.float16).step.dtype)
        print(eval('rescale(Scaled(), 2)'))
        """,
    ),
    "noise from a model's CPU copy, and a mask from lengths on the CPU": (
        EVERYWHERE,
        """
        import copy
        class Net(nn.Linear):
            def noise(self):
                return torch.ones(1, 2).cuda()
        class Mask(nn.Module):
            def forward(self, lengths):
                mask = torch.zeros(lengths.size(0), 2).cuda()
                mask[0, : lengths[0]] = 1
                return mask
        net = Net(2, 1).cuda()
        average = copy.deepcopy(net).cpu()
        print(net(average.noise()).item(), eval('net(Mask()(torch.tensor([1])))').item())
        """,
    ),
    "a model that stays on the CPU and uploads its weight": (
        ["cpu", "cuda"],
        """
        class Prior(nn.Linear):
            def rows(self):
                return self.weight.cuda()
        print(nn.Linear(2, 1).cuda()(Prior(2, 1).rows()).item())
        """,
    ),
    "a list of GPU numbers whose first places the model": (
        ["cpu", "cuda=cuda:0"],
        """
        gpu_ids = []
        for number in map(int, '0'.split(',')):
            if number >= 0:
                gpu_ids.append(number)
        net, x = nn.Linear(2, 1), torch.ones(2)
        if gpu_ids:
            net, x = net.cuda(gpu_ids[0]), x.cuda(gpu_ids[0])
        print(net(x).item())
        """,
    ),
    "a switch that is set by name": (
        ["cpu", "cuda=cuda:0"],
        """
        args = argparse.Namespace()
        setattr(args, 'cuda', True)
        net, x = nn.Linear(2, 1), torch.ones(2)
        if args.cuda:
            net, x = net.cuda(), x.cuda()
        print(net(x).item())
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


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name):
    runs, code = PROGRAMS[name]
    assert_runs(HEADER + textwrap.dedent(code), runs)
