"""Rewritten kernels and Functions against references that are computed another way."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from support.migrating import migrate

quick = settings(derandomize=True, max_examples=25, deadline=None)
sides = st.integers(1, 3)


def migrated_names(code, codemod):
    names = {}
    exec(migrate(code, codemod).code, names)
    return names


@pytest.fixture(scope="module")
def max_pool():
    code = """
        from torch._thnn import type2backend

        def max_pool(x, *window):
            nn = type2backend[x.type()]
            out, where, grad = x.new(), x.new().long(), x.new()
            nn.SpatialDilatedMaxPooling_updateOutput(nn.library_state, x, out, where, *window)
            nn.SpatialDilatedMaxPooling_updateGradInput(
                nn.library_state, x, out, grad, where, *window)
            return out, grad
    """
    return migrated_names(code, "thnn-kernels")["max_pool"]


@quick
@given(width=sides, height=sides, across=sides, down=sides)
def test_pooling_takes_width_first_and_adds_overlapping_gradients(
    max_pool, width, height, across, down
):
    x = torch.arange(42.0).sin().view(1, 1, 6, 7).requires_grad_()
    out, grad = max_pool(x, width, height, across, down, 0, 0, 1, 1, False)
    expected = x.unfold(2, height, down).unfold(3, width, across).amax((-1, -2))
    expected.backward(expected.detach())
    torch.testing.assert_close((out, grad), (expected.detach(), x.grad))


@pytest.fixture(scope="module")
def scale():
    code = """
        import torch

        class Scale(torch.autograd.Function):
            def __init__(self):
                self.factor = 1

            def forward(self, x, factor):
                self.factor = int(factor)
                self.save_for_backward(x)
                return x * self.factor

            def backward(self, grad):
                return grad * self.factor * self.saved_tensors[0], None
    """
    return migrated_names(code, "instance-function")["Scale"]


@quick
@given(factors=st.lists(sides, min_size=1, max_size=5))
def test_each_call_of_one_instance_keeps_its_own_state(scale, factors):
    function = scale()
    inputs = [torch.tensor(place + 1.0, requires_grad=True) for place in range(len(factors))]
    pairs = list(zip(inputs, factors, strict=True))
    sum(function(x, torch.tensor(factor)) for x, factor in pairs).backward()
    assert [x.grad.item() for x in inputs] == [x.item() * factor for x, factor in pairs]
