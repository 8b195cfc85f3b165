"""A migrated training loop sees the rates that PyTorch 1.0 gave it, whatever its shape."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.migrating import migrate
from support.repositories import commit_files, make_repository

from torchmigrate.applying import migrate_on_branch
from torchmigrate.migration import Request, preview

# PyTorch 1.0 worked each rate out from the epoch, and the first step began epoch 0.
FORMULAS = {
    "StepLR(optimizer, 2, 0.5)": lambda epoch: 0.5 ** (epoch // 2),
    "MultiStepLR(optimizer, [1, 4], 0.1)": lambda epoch: 0.1 ** ((epoch >= 1) + (epoch >= 4)),
    "ExponentialLR(optimizer, 0.9)": lambda epoch: 0.9**epoch,
    "CosineAnnealingLR(optimizer, 8)": lambda epoch: (1 + math.cos(math.pi * epoch / 8)) / 2,
    "LambdaLR(optimizer, lambda n: 1 / (n + 1))": lambda epoch: 1 / (epoch + 1),
}
STEPS = [
    "scheduler.step()",
    "begin(scheduler)",
    "if scheduler is not None: scheduler.step()",
    "[each.step() for each in [scheduler]]",
]
PROGRAM = """
import torch
from torch.optim import lr_scheduler

def begin(schedule):
    schedule.step()

def note():
    rates[epoch] = optimizer.param_groups[0]['lr']

optimizer = torch.optim.SGD([torch.ones(1, requires_grad=True)], lr=1.0)
scheduler = lr_scheduler.{scheduler}
rates = {{}}
for epoch in range(6):
    {step}
    if epoch == 2:
        {leave}
    rates[epoch] = scheduler.get_lr()[0]
    optimizer.step()
{after}
"""


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    scheduler=st.sampled_from(sorted(FORMULAS)),
    step=st.sampled_from(STEPS),
    leave=st.sampled_from(["pass", "continue", "break"]),
    after=st.sampled_from(["", "rates[epoch] = optimizer.param_groups[0]['lr']", "note()"]),
)
def test_each_epoch_has_its_old_rate(scheduler, step, leave, after):
    code = PROGRAM.format(scheduler=scheduler, step=step, leave=leave, after=after)
    variables = {}
    exec(migrate(code, "defaults", torch="1.0").files["main.py"], variables)
    rates = variables["rates"]
    assert len(rates) >= 2
    assert rates == pytest.approx({epoch: FORMULAS[scheduler](epoch) for epoch in rates})


@pytest.mark.parametrize(("pin", "is_changed"), [("torch==1.0.1", True), ("torch>=1.0", False)])
def test_a_step_after_training_changes_only_if_the_release_is_sure(pin, is_changed):
    code = PROGRAM.format(
        scheduler="StepLR(optimizer, 2)", step="", leave="pass", after="    scheduler.step()"
    )
    migrated = migrate({"main.py": code, "requirements.txt": pin}, "scheduler-order")
    assert [found.fixed for found in migrated.plan.findings] == [is_changed]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_scheduler_that_is_chosen_by_name():
    made = "StepLR(optimizer, 2, 0.5)"
    code = PROGRAM.format(scheduler=made, step="begin(scheduler)", leave="pass", after="")
    code = code.replace("lr_scheduler.StepLR", "getattr(lr_scheduler, 'Step' + 'LR')")
    variables = {}
    exec(migrate(code, "defaults", torch="1.0").files["main.py"], variables)
    assert variables["rates"] == {epoch: FORMULAS[made](epoch) for epoch in range(6)}


def test_a_moved_step_that_lost_its_comment_stays(tmp_path):
    code = """import torch
optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1)
scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 2)

for epoch in range(4):
    scheduler.step()
    optimizer.step()
"""
    repo = make_repository(tmp_path, {"main.py": code, "requirements.txt": "torch==1.0.1"})
    migrate_on_branch(repo, Request())
    moved = (repo / "main.py").read_text().partition("  #")[0]
    assert moved.endswith("optimizer.step()\n    scheduler.step()")
    commit_files(repo, {"main.py": moved})
    assert "main.py" not in preview(repo, Request()).results
