"""Hard-coded tensors go where the options put the model."""

import textwrap

import pytest
from support.devices import EVERYWHERE, HEADER, assert_runs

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
    "a function that users outside hand their own model": (
        ["cpu", "cuda=cuda:0", "cuda=cpu --cpu", "mps=mps:0", "mps=cpu --cpu"],
        """
        import sys
        def error(model, batches):
            model.eval()
            for inputs, labels in batches:
                inputs, labels = inputs.cuda(), labels.cuda()
                print((model(inputs) - labels).sum().item())
        gpu = 'mps' if torch.backends.mps.is_available() else 'cuda'
        place = gpu if getattr(torch, gpu).is_available() and not sys.argv[1:] else 'cpu'
        globals()['error'](nn.Linear(2, 1).to(place), [(torch.ones(2), torch.ones(1))])
        """,
    ),
    "an argument that is only seen to have a shape": (
        ["cpu", "cuda=cuda:0", "cuda=cpu --cpu"],
        """
        import sys
        def shifted(rows):
            return rows[:, 0] + torch.ones(len(rows)).cuda()
        place = 'cuda' if torch.cuda.is_available() and not sys.argv[1:] else 'cpu'
        print(globals()['shifted'](nn.Linear(2, 1).to(place)(torch.ones(1, 2).to(place))).item())
        """,
    ),
    "an edited argument that may be on the device already": (
        ["cuda=cuda:0", "mps=mps:0"],
        """
        def pruned(mask):
            mask = mask.cuda()
            mask[0] = 0
            return mask
        net = nn.Linear(2, 1).cuda()
        here, there = torch.ones(2), torch.ones_like(net.weight[0])
        print(net(globals()['pruned'](here) + globals()['pruned'](there)).item())
        print(here.tolist(), there.tolist())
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
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name):
    runs, code = PROGRAMS[name]
    assert_runs(HEADER + textwrap.dedent(code), runs)
