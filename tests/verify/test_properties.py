"""Random programs: the simulation changes no value, and faults exactly where devices meet."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from torchmigrate.verify.faults import DeviceError
from torchmigrate.verify.simulation import simulate

DEVICES = st.sampled_from(["cpu", "cuda:0", "cuda:1"])
KEEP_DEVICE = [
    lambda x: x.t(),
    lambda x: x.tanh(),
    lambda x: x.double().float(),
    lambda x: x[[1, 0]],
    lambda x: x * torch.tensor(2.0),
    lambda x: x + x.new_ones(2),
    lambda x: x.sort(1).values,
    lambda x: torch.cat(x.split(1)),
]
STEPS = st.lists(DEVICES | st.sampled_from(KEEP_DEVICE), max_size=6)


def follow(steps, *, move):
    x = start = torch.tensor([[0.5, -1.0], [2.0, 0.25]], requires_grad=True)
    for step in steps:
        x = step(x) if callable(step) else x.to(step if move else "cpu")
    return start, x


def last_device(steps):
    return ["cpu", *filter(lambda step: not callable(step), steps)][-1]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(STEPS)
def test_values_and_gradients_are_the_cpus(steps):
    def run(move):
        start, end = follow(steps, move=move)
        end.square().sum().backward()
        return end.tolist(), start.grad.tolist(), str(start.grad.device), str(end.device)

    with simulate("cuda"):
        simulated = run(move=True)
    assert simulated == (*run(move=False)[:3], last_device(steps))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(STEPS, STEPS, st.sampled_from([torch.add, torch.mm, torch.max, torch.dist]))
def test_tensors_meet_only_on_one_device(left, right, combine):
    with simulate("cuda"):
        operands = follow(left, move=True)[1], follow(right, move=True)[1]
        if last_device(left) == last_device(right):
            assert str(combine(*operands).device) == last_device(left)
        else:
            with pytest.raises(DeviceError):
                combine(*operands)
