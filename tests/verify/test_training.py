"""What real training scripts do, on simulated machines."""

import copy
import os
import threading

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional as F
from torch.utils.checkpoint import checkpoint
from torch.utils.data import DataLoader, TensorDataset

from torchmigrate.verify.faults import DeviceError
from torchmigrate.verify.simulation import simulate

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")


def network():
    return nn.Sequential(nn.Linear(3, 8), nn.LayerNorm(8), nn.ReLU(), nn.Linear(8, 2))


def train(device, optimiser=torch.optim.Adam, wrap=lambda model: model, **settings):
    torch.manual_seed(0)
    model = wrap(network()).to(device)
    steps = optimiser(model.parameters(), lr=0.1, **settings)
    inputs, labels = torch.randn(6, 3), torch.tensor([0, 1, 1, 0, 1, 0])
    for _ in range(3):
        steps.zero_grad()
        F.cross_entropy(model(inputs.to(device)), labels.to(device)).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 0.5)
        steps.step()
    return nn.utils.parameters_to_vector(model.parameters()).tolist()


@pytest.mark.parametrize(("kind", "device"), [("cuda", "cuda:1"), ("mps", "mps:0"), ("cpu", "cpu")])
@pytest.mark.parametrize(
    ("optimiser", "settings"),
    [
        (torch.optim.Adam, {}),
        (torch.optim.AdamW, {"fused": True}),
        (torch.optim.SGD, {"momentum": 0.9}),
        (torch.optim.RMSprop, {}),
        (torch.optim.Adagrad, {}),
        (torch.optim.NAdam, {}),
        (torch.optim.ASGD, {}),
    ],
)
def test_training_gives_the_cpu_numbers(kind, device, optimiser, settings):
    with simulate(kind) as machine:
        weights = train(device, optimiser, **settings)
    assert weights == pytest.approx(train("cpu", optimiser, **settings), abs=1e-5)
    assert machine.computed_on == {device}


def test_optimiser_state_left_behind_is_a_fault():
    with simulate("cuda"):
        model = network()
        steps = torch.optim.Adagrad(model.parameters())
        model.cuda()(torch.ones(3).cuda()).sum().backward()
        with pytest.raises(DeviceError, match="different devices"):
            steps.step()


def test_data_parallel_uses_every_gpu_and_gives_the_cpu_numbers():
    with simulate("cuda", gpus=3) as machine:
        weights = train("cuda", torch.optim.SGD, nn.DataParallel)
    assert weights == pytest.approx(train("cpu", torch.optim.SGD), abs=1e-5)
    assert machine.computed_on == {"cuda:0", "cuda:1", "cuda:2"}


class Shifted(nn.Linear):
    def __init__(self, shift):
        super().__init__(2, 2)
        self.shift = shift

    def forward(self, x):
        return super().forward(x) + self.shift()


def test_a_replica_has_its_own_current_device():
    with simulate("cuda"):
        model = nn.DataParallel(Shifted(lambda: torch.ones(2).cuda())).cuda()
        assert model(torch.ones(4, 2)).device == torch.device("cuda:0")


def test_a_fault_in_a_replica_arrives_whole():
    with simulate("cuda"), pytest.raises(DeviceError) as raised:
        nn.DataParallel(Shifted(lambda: torch.ones(2).cuda(0))).cuda()(torch.ones(4, 2))
    assert [operand.device for operand in raised.value.fault.operands] == ["cuda:1", "cuda:0"]


def test_data_parallel_refuses_a_module_on_the_cpu():
    with simulate("cuda"), pytest.raises(DeviceError, match="must be on cuda:0"):
        nn.DataParallel(network())(torch.ones(4, 3))


def doubling(gradient_of):
    class Double(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            ctx.save_for_backward(x)
            return x * 2

        @staticmethod
        def backward(ctx, grad):
            return gradient_of(grad, *ctx.saved_tensors)

    return Double.apply


def test_a_custom_backward_sees_gradients_on_the_outputs_device():
    with simulate("cuda"):
        x = torch.ones(2, requires_grad=True)
        doubling(lambda grad, x: grad * (x + x.new_ones(2)))(x.cuda(1)).cpu().sum().backward()
        assert (x.grad.tolist(), x.grad.is_cpu) == ([2, 2], True)


@pytest.mark.parametrize(
    "gradient_of", [lambda grad, x: grad * torch.ones(2), lambda grad, x: torch.ones(2)]
)
def test_a_cpu_tensor_in_a_custom_backward_is_a_fault(gradient_of):
    with simulate("cuda"):
        loss = doubling(gradient_of)(torch.ones(2, device="cuda", requires_grad=True)).sum()
        with pytest.raises(DeviceError) as raised:
            loss.backward()
    assert [site.line for site in raised.value.fault.stray_origins] == [
        gradient_of.__code__.co_firstlineno
    ]


@pytest.mark.parametrize("register", ["register_backward_hook", "register_full_backward_hook"])
def test_hooks_see_gradients_on_the_device(register):
    seen = []
    with simulate("mps"):
        layer = nn.Linear(2, 2).to("mps")
        getattr(layer, register)(lambda _, inputs, outputs: seen.extend((*inputs, *outputs)))
        x = torch.ones(1, 2, device="mps", requires_grad=True)
        x.register_hook(seen.append)
        layer(x).cpu().pow(2).sum().backward()
        assert len(seen) >= 3
        assert {gradient.device.type for gradient in seen} == {"mps"}


def test_a_cuda_type_takes_a_size_from_the_cpu():
    with simulate("cuda"):
        assert torch.cuda.FloatTensor(torch.tensor(2), 3).shape == (2, 3)


def test_a_weights_hook_follows_it_to_the_device():
    seen = []
    with simulate("cuda"):
        layer = nn.Linear(2, 2)
        layer.weight.register_hook(lambda gradient: seen.append(gradient.device.type))
        layer.cuda()(torch.ones(2).cuda()).sum().backward()
    assert seen == ["cuda"]


@pytest.mark.parametrize("reentrant", [True, False])
def test_gradient_checkpointing(reentrant):
    with simulate("cuda"):
        x = torch.ones(2, 3, device="cuda", requires_grad=True)
        checkpoint(network().cuda(), x, use_reentrant=reentrant).sum().backward()
        assert x.grad.is_cuda


def test_gradient_penalty():
    with simulate("cuda"):
        model, x = network().cuda(), torch.ones(2, 3).cuda().requires_grad_()
        (slope,) = torch.autograd.grad(model(x), x, torch.ones(2, 2).cuda(), create_graph=True)
        (slope * x).norm().backward()
        assert model[0].weight.grad.is_cuda


@pytest.mark.parametrize("kind", ["cuda", "mps", "cpu"])
@pytest.mark.parametrize("workers", [0, 1])
def test_loaders_yield_cpu_batches_pinned_only_for_cuda(kind, workers):
    with simulate(kind):
        data = TensorDataset(torch.arange(4))
        loader = DataLoader(data, 2, shuffle=True, num_workers=workers, pin_memory=True)
        batches = [batch for (batch,) in loader]
        assert {(b.is_cpu, b.is_pinned()) for b in batches} == {(True, kind == "cuda")}
        assert sorted(torch.cat(batches).tolist()) == [0, 1, 2, 3]


def test_cuda_in_a_forked_worker_is_a_fault():
    with simulate("cuda"), pytest.raises(DeviceError, match="forked") as raised:
        data = TensorDataset(torch.ones(2).cuda().cpu())
        how = {"num_workers": 1, "multiprocessing_context": "fork"}
        list(DataLoader(data, collate_fn=lambda rows: rows[0][0].cuda(), **how))
    assert raised.value.fault.site.path == __file__


@pytest.mark.parametrize("zipped", [True, False])
def test_a_cuda_checkpoint_needs_its_gpu_or_a_map_location(tmp_path, zipped):
    path = tmp_path / "weights.pt"
    with simulate("cuda"):
        torch.save(torch.ones(2).cuda(1), path, _use_new_zipfile_serialization=zipped)
        assert str(torch.load(path).device) == "cuda:1"
        assert str(torch.load(path, map_location={"cuda:1": "cuda:0"}).device) == "cuda:0"
    for kind in ("cuda", "mps", "cpu"):
        with simulate(kind, gpus=1):
            assert torch.load(path, map_location="cpu").numpy().tolist() == [1, 1]
            with pytest.raises(DeviceError, match="no device cuda:1"):
                torch.load(path)


def test_mixed_precision():
    with simulate("cuda"):
        model, scaler = network().cuda(), torch.cuda.amp.GradScaler()
        steps, before = torch.optim.SGD(model.parameters(), 0.1), model[3].bias.tolist()
        with torch.cuda.amp.autocast():
            loss = model(torch.ones(2, 3).cuda()).mean()
            assert model[0](torch.ones(2, 3).cuda().half()).dtype == torch.float16
            with pytest.raises(DeviceError, match="autocast"):
                F.binary_cross_entropy(loss.sigmoid(), loss.sigmoid())
        scaler.scale(loss).backward()
        scaler.step(steps)
        scaler.update()
        assert scaler.is_enabled()
        assert model[3].bias.tolist() == pytest.approx([value - 0.05 for value in before])


def test_streams_events_seeds_and_memory_queries():
    with simulate("cuda"), torch.random.fork_rng():
        torch.cuda.manual_seed_all(1)
        torch.cuda.set_rng_state_all(torch.cuda.get_rng_state_all())
        stream, start, end = torch.cuda.Stream(1), torch.cuda.Event(True), torch.cuda.Event(True)
        start.record()
        with torch.cuda.stream(stream):
            on_stream = torch.ones(1).cuda(non_blocking=True)
        on_stream.record_stream(stream)
        torch.cuda.current_stream().wait_stream(stream)
        end.record()
        torch.cuda.synchronize()
        torch.cuda.reset_peak_memory_stats()
        assert on_stream.get_device() == 1
        assert start.elapsed_time(end) >= 0
        assert torch.cuda.max_memory_allocated() < torch.cuda.get_device_properties(0).total_memory


def test_the_current_device():
    with simulate("cuda"):
        torch.cuda.set_device(1)
        with torch.cuda.device(0):
            assert torch.cuda.FloatTensor(1).get_device() == 0
        assert torch.ones(1).cuda().get_device() == torch.cuda.current_device() == 1


def test_visible_devices_count_until_a_gpu_is_used(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with simulate("cuda"):
        assert torch.cuda.device_count() == 2
        os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
        assert not torch.cuda.is_available()
        os.environ["CUDA_VISIBLE_DEVICES"] = "1,2,5"
        torch.ones(1).cuda(2)
        os.environ["CUDA_VISIBLE_DEVICES"] = "0"
        assert torch.cuda.device_count() == 3


def test_a_default_cuda_tensor_type():
    with simulate("cuda"):
        torch.set_default_tensor_type("torch.cuda.DoubleTensor")
        made = [torch.zeros(1), torch.Tensor([1]), nn.Linear(1, 1).weight, torch.tensor(1.0)]
        assert {tensor.type() for tensor in made} == {"torch.cuda.DoubleTensor"}
        assert torch.FloatTensor(1).is_cpu
        assert torch.from_numpy(np.ones(1)).is_cpu
        with pytest.raises(DeviceError, match="generator"):
            list(DataLoader([1, 2], shuffle=True))
    assert torch.zeros(1).type() == "torch.FloatTensor"


def test_a_default_device():
    with simulate("mps"):
        with torch.device("mps"):
            assert nn.Linear(1, 1)(torch.ones(1)).is_mps
        with torch.device("meta"):
            assert nn.Linear(1, 1).to_empty(device="mps").weight.is_mps
        assert torch.ones(1).is_cpu
        torch.set_default_device("mps")
        assert torch.arange(2).is_mps
    assert torch.ones(1).is_cpu


def test_tensor_types_answer_isinstance():
    with simulate("cuda"):
        tensors = torch.ones(1), torch.ones(1).cuda(), torch.ones(1).long().cuda(), 1.0
        assert [isinstance(t, torch.cuda.FloatTensor) for t in tensors] == [0, 1, 0, 0]
        assert [isinstance(t, torch.FloatTensor) for t in tensors] == [1, 0, 0, 0]
        assert repr(tensors[1]) == "tensor([1.], device='cuda:0')"


def test_moving_copies_and_staying_does_not():
    with simulate("cuda"):
        array = np.zeros(2, dtype="float32")
        source = torch.from_numpy(array)
        moved = source.cuda()
        for tensor in moved, torch.as_tensor(array, device=0), torch.cuda.FloatTensor(array):
            tensor.add_(1)
        assert array.tolist() == [0, 0]
        assert moved.cuda() is moved
        assert source.cpu() is source
        assert not nn.Parameter(source).cuda().is_leaf


def test_a_deep_copy_of_a_state_dict_stays_on_the_device():
    with simulate("cuda"):
        state = copy.deepcopy(nn.LSTM(1, 1).cuda().state_dict())
        assert all(tensor.is_cuda for tensor in state.values())


def halve(x):
    return x / 2


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    "transform",
    [torch.jit.script, torch.compile, torch.vmap, lambda f: torch.func.grad(lambda x: f(x).sum())],
)
def test_transformed_functions_keep_the_device(transform):
    with simulate("cuda"):
        x = torch.ones(2).cuda()
        assert (transform(halve)(x) + x).tolist() == [1.5, 1.5]


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::torch.jit.TracerWarning")
def test_scripted_and_traced_modules_keep_the_device():
    with simulate("cuda"):
        x = torch.ones(1, 1, 3).cuda()
        assert torch.jit.script(nn.Sequential(nn.LSTM(3, 2))).cuda()(x)[0].is_cuda
        assert torch.jit.script(network().cuda())(x).is_cuda
        assert torch.jit.trace(network().cuda(), x)(x).is_cuda


def test_threads_run_on_the_machine():
    made = []
    with simulate("cuda"):
        thread = threading.Thread(target=lambda: made.append(torch.ones(1).cuda() + 1))
        thread.start()
        thread.join()
        assert made[0].is_cuda


def test_faults_have_the_type_that_torch_raises():
    with simulate("mps"):
        with pytest.raises(TypeError):
            torch.ones(1, device="mps").numpy()
        with pytest.raises(AssertionError):
            torch.ones(1).cuda()


@pytest.mark.parametrize("kind", ["cuda", "mps", "cpu"])
def test_a_machine_leaves_nothing_behind(kind):
    owners = [torch, torch._C, torch.cuda, torch.mps, torch.accelerator, torch.serialization]
    owners += [torch.Tensor, nn.Module, nn.DataParallel, threading.Thread]
    train("cpu")
    before, environment = [dict(vars(owner)) for owner in owners], dict(os.environ)
    with pytest.raises(DeviceError), simulate(kind):
        train(kind)
        torch.ones(1).to("cuda:9")
    assert [dict(vars(owner)) for owner in owners] == before
    assert dict(os.environ) == environment
    assert torch.Tensor(2, 3).shape == (2, 3)
    assert not torch.overrides.has_torch_function([torch.ones(1)])


def test_the_cpu_machine_hides_an_accelerator():
    with simulate("cuda"), simulate("cpu"):
        assert not torch.cuda.is_available()
        assert torch.accelerator.current_accelerator() is None
        with pytest.raises(DeviceError):
            torch.ones(1).cuda()
