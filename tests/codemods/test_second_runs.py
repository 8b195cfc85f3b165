"""Programs in which one codemod's result looks like another's fault. One run must do it all."""

import pytest
from support.migrating import migrate

LAYER = "import torch\nfrom torch import nn\n"
# The release, the code, and what the first run must write.
CASES = {
    "a model that names its batch's device": (
        "1.0",
        """
class Net(nn.Module):
    def __init__(self, block, depths):
        super().__init__()
        self.head = nn.Linear(2, 2)
        self.layers = nn.ModuleList()
        for depth in [1] * depths[0]:
            self.layers.append(block(2, 2))
    def forward(self, x):
        return self.head(x)
def build(depth):
    return Net(nn.Linear, [depth])
def main(batches):
    model = build(int(input())).cuda()
    optimizer = torch.optim.Adam(model.parameters())
    def train():
        for batch in batches:
            loss = model(batch.cuda()).sum()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
    train()
""",
        "batch.to(",
    ),
    "a step before an older graph's backward pass": (
        "1.0",
        """
critic = nn.Linear(2, 1)
optimizer = torch.optim.Adam(critic.parameters())
for turn in range(2):
    loss = critic(torch.ones(2)).sum()
    optimizer.zero_grad()
    loss.backward(retain_graph=True)
    optimizer.step()
    loss.backward()
""",
        "step_unnoticed(optimizer)",
    ),
    "a product of masks in a function that also multiplies floats": (
        "1.0",
        """
def outer(x, y):
    return x.unsqueeze(1).mm(y.unsqueeze(0))
x = torch.arange(3.0)
both = outer(x > 0, x > 1)
total = outer(x, x) + outer(x, x)
""",
        "total = outer(x, x) + outer(x, x)",
    ),
    "a cast to the type of a negated comparison": (
        "1.0",
        """
x = torch.arange(3.0)
free = 1 - (x > 1)
fixed = 1 - (x * free.float()).type_as(free)
""",
        "fixed = ~",
    ),
    "tensors that an instance-style Function saves together": (
        "0.2",
        """
class Project(torch.autograd.Function):
    def forward(self, x, lengths):
        y = torch.ones(1, 2).squeeze()
        self.save_for_backward(y, lengths)
        return y
    def backward(self, grad):
        y, lengths = self.saved_tensors
        return grad * lengths[0], None
y = Project()(torch.ones(1, 2), torch.ones(1))
""",
        "LegacyFunction",
    ),
    "a clamped sum of comparisons": (
        "1.0",
        """
x = torch.arange(4.0)
x[((x < 1) + (x > 2)).clamp(max=1)] = 7
""",
        ".clamp(max=1).bool()] = 7",
    ),
    "an example's CPU input beside a tensor that goes to the default device": (
        "1.0",
        """
def extended(labels, scores):
    guesses = torch.zeros(1, 2)
    guesses = guesses.view(2).cuda()
    return torch.cat((labels, guesses))
def run(labels):
    return extended(labels, torch.ones(2))
if __name__ == "__main__":
    run(torch.rand(2))
""",
        ".to(",
    ),
    "a scale factor before a stray operand": (
        "1.0",
        """
class Centre(nn.Module):
    def forward(self, x):
        return x.view(-1, 2).sub(1.0, torch.eye(2))
""",
        "device",
    ),
}


@pytest.mark.parametrize(("torch", "code", "written"), CASES.values(), ids=CASES)
def test_first_run_does_it_all(torch, code, written):
    first = migrate(LAYER + code, torch=torch)
    assert written in first.code
    assert migrate(first.files, torch=torch).files == first.files


def test_a_clamped_sum_of_comparisons_selects_what_it_did():
    names = {}
    exec(migrate(LAYER + CASES["a clamped sum of comparisons"][1], torch="1.0").code, names)
    assert names["x"].tolist() == [7, 1, 2, 7]


def test_a_cast_to_the_type_of_a_mask_is_negated_as_before():
    names = {}
    code = CASES["a cast to the type of a negated comparison"][1]
    exec(migrate(LAYER + code, torch="1.0").code, names)
    assert names["fixed"].tolist() == [1, 0, 1]


def test_a_variable_called_nonlocal_shows_no_python_3():
    files = {
        "README.md": "Needs Python 2.7.\n",
        "layers.py": "nonlocal = True\n",
        "main.py": "print('%s' % map(str, [1]))\n",
    }
    assert "list(map(" in migrate(files).code
