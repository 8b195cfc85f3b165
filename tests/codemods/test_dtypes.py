"""Random expressions, migrated and run, against the rules of old torch written in plain Python."""

import warnings
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st
from support.migrating import migrate

QUICK = settings(derandomize=True, max_examples=60, deadline=None)
ROWS = list(product((0, 1), repeat=3))
MASKS = f"""
import torch
rows = torch.LongTensor({ROWS})
a = rows[:, 0] > 0
b = rows[:, 1].eq(1)
c = rows[:, 2].byte()
"""


def migrated_result(code, release):
    migrated = migrate(code, "dtypes", torch=release)
    assert not migrated.reported
    assert migrate(migrated.code, "dtypes", torch=release).code == migrated.code
    names = {}
    with warnings.catch_warnings(action="ignore"):
        exec(migrated.code, names)
    return names["result"].long().tolist()


masks = st.recursive(
    st.sampled_from("abc"),
    lambda inner: (
        st.builds(str.format, st.sampled_from(["(~{})", "(1 - {})"]), inner)
        | st.builds("({} {} {})".format, inner, st.sampled_from("&|^*"), inner)
    ),
    max_leaves=4,
)


def as_uint8(expression):
    """Old masks were bytes, on which `~` flipped the lowest bit."""
    code = expression.replace("~", "1 ^ ")
    return [eval(code, dict(zip("abc", row, strict=True))) % 256 for row in ROWS]


@QUICK
@given(masks, st.sampled_from("+-"), masks)
def test_arithmetic_on_masks_counts_as_it_did(left, operator, right):
    expression = f"{left} {operator} {right}"
    assert migrated_result(f"{MASKS}result = {expression}\n", "1.1") == as_uint8(expression)


@QUICK
@given(masks, st.sampled_from(["result.masked_fill_({}, 1)", "result[{}] = 1"]))
def test_masks_select_what_they_did(mask, fill):
    code = f"{MASKS}result = torch.zeros(8)\n{fill.format(mask)}\n"
    assert migrated_result(code, "1.1") == as_uint8(mask)


@QUICK
@given(
    st.lists(st.integers(-50, 50), min_size=1, max_size=4),
    st.integers(-9, 9).filter(bool),
    st.sampled_from(["result = n / {}", "result = n // {}", "result /= {}", "result.div_({})"]),
)
def test_integer_division_truncates(numbers, divisor, statement):
    code = f"import torch\nresult = n = torch.LongTensor({numbers})\n{statement.format(divisor)}\n"
    assert migrated_result(code, "1.4") == [int(number / divisor) for number in numbers]


def test_annotated_sizes_are_halved_as_integers():
    code = """
    from typing import Tuple
    import torch
    def middle(size: Tuple[int, int]):
        return torch.tensor(size[0]) / 2
    """
    names = {}
    exec(migrate(code, torch="1.0").code, names)
    assert names["middle"]((5, 5)).item() == 2


def test_a_size_that_is_checked_to_divide_evenly_is_no_tensor():
    code = """
    import torch
    def blocks(depth):
        assert (depth - 4) % 3 == 0
        return (depth - 4) / 3
    """
    assert not migrate(code, "integer-division", torch="1.0").plan.findings
