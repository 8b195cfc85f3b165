from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from torchmigrate.analysis.memo import derived, recursive
from torchmigrate.analysis.walks import reachable

NODES = range(4)


def reach_in(edges, asked):
    @recursive(empty=frozenset(), too_deep=None)
    def reach(node):
        asked[node] += 1
        return frozenset({node}).union(*map(step, edges[node]))

    @derived
    def step(node):
        return reach(node)

    return reach


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.tuples(*[st.lists(st.sampled_from(NODES), unique=True)] * len(NODES)), st.permutations(NODES)
)
def test_cycles_give_the_fixed_point_in_any_order(edges, order):
    reach = reach_in(edges, Counter())
    for node in order:
        assert reach(node) == set(reachable([node], edges.__getitem__))


def test_only_readers_of_a_wrong_guess_are_worked_out_again():
    asked = Counter()

    @recursive(empty=0, too_deep=None)
    def answer(name):
        asked[name] += 1
        return {
            "head": lambda: answer("middle") + 1,
            "middle": lambda: answer("tail"),
            "tail": lambda: min(answer("head"), 0),
        }[name]()

    assert answer("head") == 1
    assert asked == {"head": 1, "middle": 1, "tail": 2}


def test_an_error_inside_a_cycle_leaves_no_guess_behind():
    edges = {0: [1], 1: [0, 2]}
    reach = reach_in(edges, Counter())
    with pytest.raises(KeyError):
        reach(0)
    edges[2] = []
    assert reach(1) == reach(0) == {0, 1, 2}
