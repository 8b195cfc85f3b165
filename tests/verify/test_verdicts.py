"""One table of operations. The simulation and any real hardware must give the same verdicts."""

import copy
import io
import pickle

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional as F
from torch.nn.utils import rnn

from torchmigrate.verify.faults import DeviceError
from torchmigrate.verify.simulation import simulate

FAILS, WORKS, THERE, CPU = "fails", "works", "on the accelerator", "on the CPU"

# `d` is the accelerator. `a` is a vector on it and `c` one on the CPU; `a0` and `c0` are 0-dim,
# `ai` and `ci` indices, `an` a 0-dim integer.
ANY_ACCELERATOR = {
    "a + a": THERE,
    "a + c": FAILS,
    "c + a": FAILS,
    "a == c": FAILS,
    "a * c0": THERE,
    "c0 * a": THERE,
    "c0 - a0": THERE,
    "c * a0": FAILS,
    "a ** c": FAILS,
    "a * torch.ones(1)": FAILS,
    "a.add_(c0)": THERE,
    "c0.add_(a0)": FAILS,
    "torch.add(a, a, out=c)": FAILS,
    "torch.where(a > 1, a, c0)": THERE,
    "torch.where(c > 1, a, a)": FAILS,
    "a.masked_fill(c > 1, 0)": FAILS,
    "a.masked_fill(a > 1, c0)": THERE,
    "torch.cat([a, c])": FAILS,
    "torch.stack([a0, c0])": FAILS,
    "a @ c": FAILS,
    "a.copy_(c)": THERE,
    "c.copy_(a)": CPU,
    "c.fill_(a0)": CPU,
    "c.view_as(a)": CPU,
    "c0.expand_as(a)": CPU,
    "c.type_as(a)": THERE,
    "c.to(a)": THERE,
    "a.type_as(c)": CPU,
    "a.to(torch.int64)": THERE,
    "a.to('cpu', torch.float64)": CPU,
    "c.to(0)": THERE,
    "c.to(-1)": FAILS,
    "c.to('gpu')": FAILS,
    "torch.zeros(1, device='gpu')": FAILS,
    "a[ci]": THERE,
    "a[c > 1]": THERE,
    "c[ai]": FAILS,
    "c[a > 1]": FAILS,
    "c[an]": CPU,
    "c[:an]": CPU,
    "a.__setitem__(slice(None), c)": WORKS,
    "c.__setitem__(0, a0)": WORKS,
    "a.__setitem__(ci, a[:2].clone())": WORKS,
    "a.__setitem__(ai, c0)": WORKS,
    "a.__setitem__(ai, c[:2])": FAILS,
    "a.__setitem__([0, 1], c[:2])": FAILS,
    "a.__setitem__(a > 1, c[:1])": WORKS,
    "a.index_put((ci,), c[:2], True)": FAILS,
    "a.index_put((ci,), a[:2], accumulate=True)": THERE,
    "a.index_select(0, ci)": FAILS,
    "a.gather(0, ci)": FAILS,
    "c.scatter_(0, ai, 1.0)": FAILS,
    "c.view(an, -1)": CPU,
    "c.repeat(an)": CPU,
    "c.topk(an)[0]": CPU,
    "torch.zeros(an)": CPU,
    "torch.arange(an)": CPU,
    "torch.tensor([a0, a0])": CPU,
    "torch.as_tensor(a)": THERE,
    "torch.as_tensor(c, device=d)": THERE,
    "torch.zeros_like(a)": THERE,
    "torch.zeros_like(a, device='cpu')": CPU,
    "a.new(2).zero_()": THERE,
    "a.new(c)": FAILS,
    "torch.ops.aten.copy_.default(a, c)": THERE,
    "a.new_zeros(2)": THERE,
    "a.new_tensor([1, 2])": THERE,
    "a.data.new(2, 2)": THERE,
    "torch.autograd.Variable(a)": THERE,
    "a.max(0).indices": THERE,
    "list(a)[0]": THERE,
    "a.numpy()": FAILS,
    "np.asarray(a)": FAILS,
    "a.cpu().numpy()": WORKS,
    "a.numpy(force=True)": WORKS,
    "(a.tolist(), a0.item(), float(a0), f'{a0:.1f} {a}')": WORKS,
    "torch.FloatTensor(a)": FAILS,
    "torch.FloatTensor([a0, a0])": CPU,
    "a.type(torch.FloatTensor)": CPU,
    "a.type('torch.LongTensor')": CPU,
    "a.type(torch.int64)": THERE,
    "copy.deepcopy(a)": THERE,
    "copy.deepcopy(nn.Linear(4, 1).to(d)).weight": THERE,
    "pickle.loads(pickle.dumps(a))": THERE,
    "reloaded(a)": THERE,
    "reloaded(a, map_location='cpu')": CPU,
    "reloaded(a, map_location=lambda storage, _: storage)": CPU,
    "reloaded(c, map_location=d)": THERE,
    "nn.Linear(4, 1)(a)": FAILS,
    "nn.Linear(4, 1).to(d)(c)": FAILS,
    "nn.Linear(4, 1).to(a)(a)": THERE,
    "nn.Linear(4, 1, device=d)(a)": THERE,
    "nn.LazyLinear(1).to(d)(a)": THERE,
    "nn.LazyLinear(1)(a)": FAILS,
    "nn.Embedding(4, 2).to(d)(ci)": FAILS,
    "nn.GRU(4, 4).to(d)(a[None], c[None])": FAILS,
    "nn.GRU(4, 4).to(d)(a[None])[1]": THERE,
    "F.cross_entropy(a.view(2, 2), ci)": FAILS,
    "F.cross_entropy(a.view(2, 2), ai, weight=c[:2])": FAILS,
    "F.mse_loss(a, c)": FAILS,
    "packed(a, ai + 1)": FAILS,
    "packed(a, ci + 1).data": THERE,
    "packed(a, ci + 1).batch_sizes": CPU,
    "nn.LSTM(1, 2).to(d)(packed(a, ci + 1))[0].data": THERE,
    "nn.GRU(1, 2).to(d)(packed(a, ci + 1), c.view(1, 2, 2))": FAILS,
    "rnn.pad_packed_sequence(packed(a, ci + 1))[0]": THERE,
    "rnn.pad_packed_sequence(packed(a, ci + 1))[1]": CPU,
    "torch.randn(2, device=d, generator=torch.Generator())": FAILS,
    "torch.randn(2, device=d, generator=torch.Generator(d))": THERE,
    "torch.autograd.grad(c.requires_grad_().to(d).sum(), c)[0]": CPU,
    "torch.autograd.grad(a.requires_grad_().cpu().sum(), a)[0]": THERE,
    "(a.requires_grad_() * 2).backward(c)": FAILS,
    "setattr(a, 'grad', c)": FAILS,
}
TABLES = {
    "cuda": ANY_ACCELERATOR
    | {
        "c.cuda()": THERE,
        "c.cuda(0, non_blocking=True)": THERE,
        "c.cuda('cpu')": FAILS,
        "c.cuda(99)": FAILS,
        "c.to('mps')": FAILS,
        "c.to(a.get_device())": THERE,
        "a.double()": THERE,
        "torch.cuda.FloatTensor(2, 3)": THERE,
        "torch.cuda.LongTensor([1, 2])": THERE,
        "torch.cuda.FloatTensor(c)": FAILS,
        "c.type(torch.cuda.FloatTensor)": THERE,
        "c.type(a.type())": THERE,
        "c.pin_memory()": CPU,
        "a.pin_memory()": FAILS,
        "torch.zeros(2, pin_memory=True)": CPU,
        "reloaded(c, map_location=lambda storage, _: storage.cuda(0))": THERE,
        "torch.cuda.sparse.FloatTensor(ai[None], a[:2], (4,)).to_dense()": THERE,
        "torch.sparse.FloatTensor(ci[None], c[:2], (4,)).cuda().to_dense()": THERE,
        "torch.cuda.nvtx.range_push('step')": WORKS,
        "torch.sparse_coo_tensor(ci[None], a[:2], (4,))": THERE,
        "a.to_sparse().to_dense()": THERE,
        "torch.eye(4).to_sparse().cuda() @ a[:, None]": THERE,
        "torch.eye(4).to_sparse() @ a[:, None]": FAILS,
        "F.ctc_loss(a.view(2, 1, 2).log_softmax(2), ci[None, 1:], ci[1:] + 1, ci[1:])": THERE,
        "torch.cuda.set_device('cpu')": FAILS,
    },
    "mps": ANY_ACCELERATOR
    | {
        "a.double()": FAILS,
        "c.double().to(d)": FAILS,
        "c.double().to(d, torch.float32)": THERE,
        "torch.from_numpy(np.ones(2)).to(d)": FAILS,
        "torch.tensor(np.ones(2), device=d)": FAILS,
        "torch.zeros(2, dtype=torch.float64, device=d)": FAILS,
        "a * c0.double()": THERE,
        "c.type(a.type())": FAILS,
        "c.cuda()": FAILS,
        "torch.cuda.FloatTensor(2)": FAILS,
        "torch.cuda.synchronize()": FAILS,
        "torch.mps.synchronize()": WORKS,
    },
    "cpu": {
        "c.cuda()": FAILS,
        "c.to('cuda')": FAILS,
        "c.to('mps')": FAILS,
        "c.to('gpu')": FAILS,
        "c.to(0)": FAILS,
        "c.to(c.get_device())": FAILS,
        "c.pin_memory()": FAILS,
        "c.type(torch.cuda.FloatTensor)": FAILS,
        "c.type('torch.cuda.FloatTensor')": FAILS,
        "c.type(torch.LongTensor)": CPU,
        "nn.Linear(1, 1).cuda()": FAILS,
        "nn.DataParallel(nn.Linear(4, 1))(c)": CPU,
        "reloaded(c, map_location='cuda:0')": FAILS,
        "torch.zeros(1, device='cuda')": FAILS,
        "torch.device('cuda')": WORKS,
        "torch.device('gpu')": FAILS,
        "torch.Generator('cuda')": FAILS,
        "torch.set_default_tensor_type('torch.cuda.FloatTensor')": FAILS,
        "torch.cuda.FloatTensor": WORKS,
        "torch.cuda.FloatTensor(2)": FAILS,
        "torch.cuda.current_device()": FAILS,
        "torch.cuda.set_device(0)": FAILS,
        "torch.cuda.set_device(-1)": WORKS,
        "torch.cuda.device(0).__enter__()": FAILS,
        "torch.cuda.device_of(c).__enter__()": WORKS,
        "torch.cuda.synchronize()": FAILS,
        "torch.cuda.get_device_name(0)": FAILS,
        "torch.cuda.get_rng_state()": FAILS,
        "torch.cuda.Stream()": FAILS,
        "torch.cuda.Event()": FAILS,
        "torch.cuda.reset_peak_memory_stats()": FAILS,
        "torch.cuda.set_per_process_memory_fraction(0.5)": FAILS,
        "torch.cuda.manual_seed_all(1)": WORKS,
        "torch.cuda.empty_cache()": WORKS,
        "torch.cuda.max_memory_allocated()": WORKS,
        "torch.mps.empty_cache()": FAILS,
        "torch.accelerator.synchronize()": FAILS,
    },
}
PRESENT = {
    "cuda": torch.cuda.is_available(),
    "mps": torch.backends.mps.is_available(),
    "cpu": not torch.accelerator.is_available(),
}


def reloaded(value, **how):
    file = io.BytesIO()
    torch.save(value, file)
    file.seek(0)
    return torch.load(file, **how)


def packed(values, lengths):
    return rnn.pack_padded_sequence(values.view(2, 2, 1), lengths, enforce_sorted=False)


def verdict(expression, kind, failure):
    on_cpu = {"": torch.arange(4.0), "0": torch.tensor(2.0), "i": torch.tensor([0, 1])}
    on_cpu["n"] = torch.tensor(2)
    names = {"copy": copy, "pickle": pickle, "np": np, "nn": nn, "F": F, "d": kind}
    for suffix, tensor in on_cpu.items():
        names |= {f"c{suffix}": tensor, f"a{suffix}": tensor.to(kind)}
    try:
        result = eval(expression, globals() | names)
    except failure:
        return FAILS
    if not isinstance(result, torch.Tensor):
        return WORKS
    return CPU if result.device.type == "cpu" else THERE


ROWS = [(kind, *row) for kind, table in TABLES.items() for row in table.items()]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("kind", "expression", "expected"), ROWS)
def test_simulation(kind, expression, expected):
    with simulate(kind):
        assert verdict(expression, kind, DeviceError) == expected


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("kind", "expression", "expected"), [r for r in ROWS if PRESENT[r[0]]])
def test_real_hardware(kind, expression, expected):
    assert verdict(expression, kind, Exception) == expected


def test_cuda_does_not_run_the_to_of_a_subclass():
    class Noise(torch.Tensor):
        def to(self, *arguments, **options):
            raise AssertionError("real hardware never calls this")

    with simulate("cuda"):
        assert torch.ones(2).as_subclass(Noise).cuda().device.type == "cuda"
