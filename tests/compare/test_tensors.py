"""How tensors are stored, measured and reached inside containers."""

import math

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.utils.rnn import PackedSequence, pack_sequence

from torchmigrate.compare.tracer import tensors
from torchmigrate.compare.tracer.nests import replace_leaves
from torchmigrate.compare.tracer.records import Gap

DTYPES = [torch.float32, torch.float64, torch.bfloat16, torch.int64, torch.uint8, torch.bool]
NAN, INF = math.nan, math.inf


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.integers(0, 3), max_size=3), st.sampled_from(DTYPES))
def test_a_stored_tensor_comes_back_the_same(tmp_path_factory, shape, dtype):
    store = tensors.Store(str(tmp_path_factory.mktemp("blobs")))
    tensor = torch.arange(math.prod(shape)).view(shape).to(dtype).transpose(0, -1)
    loaded = store.load(store.save(tensors.plain(tensor)))
    assert loaded.dtype == dtype
    assert torch.equal(loaded, tensor)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([1.0, NAN, INF], [1.5, NAN, INF], Gap(0.5)),
        ([1.0, 2.0], [1.0, NAN], Gap(INF, "has NaN or infinity in other places")),
        ([INF], [-INF], Gap(INF, "has NaN or infinity in other places")),
        ([1.0], [[1.0]], Gap(INF, "has shape [1, 1], and had [1]")),
        ([1, 0], [True, False], Gap(0.0)),
        ([50000, 1], [50001, 1], Gap(1.0, "has 50001 where it had 50000")),
        ([3], [3.5], Gap(0.5, "has 3.5 where it had 3")),
        ([-10000.0, 1.0], [-10000.001, 1.0], Gap(0.0)),
        ([-10000.0, 1.0], [0.0, 1.0], Gap(10000.0)),
    ],
)
def test_gaps(old, new, expected):
    assert tensors.gap(torch.tensor(old), torch.tensor(new)) == expected


def test_a_masks_fill_value_does_not_set_the_scale():
    assert tensors.scale(torch.tensor([-1e9, -INF, NAN, -2.0, 1.0])) == 2
    assert tensors.scale(torch.tensor([1e9, 1.0])) == 1e9


def test_containers_keep_their_types_and_lists_their_identity():
    shared = [torch.ones(1)]
    nest = (pack_sequence([torch.ones(2)]), {"features": shared}, torch.ones(2).max(0))
    paths = []

    def double(path, value):
        paths.append(path)
        return value * 2 if torch.is_tensor(value) and value.is_floating_point() else value

    packed, named, largest = replace_leaves(nest, double)
    assert isinstance(packed, PackedSequence)
    assert packed.data.tolist() == [2, 2]
    assert named["features"] is shared
    assert shared[0] == largest.values == 2
    assert "[1]['features'][0]" in paths
