"""A loop can make a value its own origin. No question may follow it round for ever."""

import ast
import copy
import random

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from support.fixtures import all_fixtures
from support.migrating import migrate

from benchmarks.soundness import compiles

SINGLE_FILES = [
    fixture
    for fixture in all_fixtures()
    if fixture.path("before.py").exists() and compiles(fixture.before["main.py"])
]
LIBRARIES = ("torch", "nn", "F", "np", "self")


class FeedBack(ast.NodeTransformer):
    """After `y = f(x)`, adds a loop of `y = f(y)`."""

    def __init__(self, random):
        self.random = random

    def visit_Assign(self, assignment):
        again, target = copy.deepcopy(assignment), assignment.targets[0]
        names = [node for node in ast.walk(again.value) if isinstance(node, ast.Name)]
        inputs = [name for name in names if name.id not in LIBRARIES]
        if not inputs or not isinstance(target, ast.Name):
            return assignment
        self.random.choice(inputs).id = target.id
        [loop] = ast.parse("for _ in range(2): pass").body
        loop.body = [again]
        return [assignment, loop]


@pytest.mark.parametrize("fixture", SINGLE_FILES, ids=str)
@settings(max_examples=2, deadline=None, derandomize=True, database=None, phases=[Phase.generate])
@given(seed=st.integers(0, 2**32))
def test_nothing_is_passed_over(fixture, seed):
    tree = FeedBack(random.Random(seed)).visit(ast.parse(fixture.before["main.py"]))
    assert not fixture.migrate({"main.py": ast.unparse(tree).encode()}).plan.skipped


# The codemod, the release, the code, and what must be written.
CASES = {
    "a checkpoint that is opened key by key": (
        "load-map-location",
        "1.0",
        "state = torch.load(path)\nfor key in keys:\n    state = state[key]\n"
        "model.load_state_dict(state)",
        "torch.load(path, map_location='cpu')",
    ),
    "a reduction that is added to": (
        "dropped-dimension",
        "0.3",
        "total = torch.ones(2, 3).sum(1)\nfor term in (1, 2):\n    total = total.add(term)\n"
        "total.squeeze(1)",
        "sum(1, keepdim=True)",
    ),
    "masks that are counted": (
        "added-masks",
        "1.0",
        "x = torch.arange(3)\nvotes = (x > 0) + (x > 1)\nfor least in (0, 1):\n"
        "    votes = votes + (x > least)\nprint(votes.tolist())",
        "(x > 0).byte() + (x > 1)",
    ),
    "a column that is scaled": (
        "mask-of-other-shape",
        "1.0",
        "labels = torch.LongTensor([[1, 0], [0, 1]])\n"
        "flat = torch.ones(2, 2, 3).view(-1, 3)\npicked = flat.gather(1, labels.view(-1, 1))\n"
        "for _ in (1, 2):\n    picked = flat.sum(1, keepdim=True) * picked\n"
        "mask = labels.view(2, 2) > 0\npicked[mask] = 0",
        "picked[mask.reshape_as(picked)]",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_fault_is_still_fixed(case):
    codemod, release, code, expected = CASES[case]
    migrated = migrate(f"import torch\n{code}\n", codemod, torch=release)
    assert not migrated.plan.skipped
    assert expected in migrated.code.replace('"', "'")
