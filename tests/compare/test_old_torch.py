"""Comparisons with a real old release of torch."""

import pytest

RIGHT = {
    "grid_sample(x, grid)": "grid_sample(x, grid, align_corners=True)",
    "(self.offsets / 2)": 'torch.div(self.offsets, 2, rounding_mode="trunc")',
}


def test_a_right_migration_passes(project, script, old_python):
    project.migrate("layers.py", script("layers.py"), RIGHT)
    code, lines = project.compare("--", "layers.py", python=old_python)
    assert code == 0, lines
    assert lines[-1].endswith("in 8 layers")


@pytest.mark.parametrize(
    ("mistake", "name", "kind"),
    [
        ({"grid_sample(x, grid)": "grid_sample(x, grid)"}, "body.1", "Warp"),
        ({"(self.offsets / 2)": "(self.offsets // 2)"}, "body.2", "Halve"),
        ({"grad * 3": "grad * 2"}, "body.0", "Cubed"),
    ],
    ids=["lost align_corners", "floor division", "wrong backward"],
)
def test_a_mistake_is_named(project, script, old_python, mistake, name, kind):
    project.migrate("layers.py", script("layers.py"), RIGHT | mistake)
    code, lines = project.compare("--", "layers.py", python=old_python)
    place = project.place("layers.py", f"# {kind}")
    assert (code, lines[-1]) == (1, f"first difference: {name} ({kind}) {place}")
    assert sum(line.endswith("differs") for line in lines) == 1


def test_training_raises_no_false_alarm(project, script, old_python):
    project.migrate("train.py", script("training.py"))
    project.write({"data/scale.txt": "2"})
    code, lines = project.compare("--", "train.py", "model.pt", python=old_python)
    assert code == 0, lines
    assert not any(line.startswith("Not compared") for line in lines)
