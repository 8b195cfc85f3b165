"""Whole comparisons, with this interpreter on both sides."""

import pytest

LINEAR = "import torch\nlayer = torch.nn.Linear(2, 2)\n"
CALL = "layer(torch.ones(2))\n"


def differing(lines):
    return [line.split()[0] for line in lines if line.endswith("differs")]


def test_endless_cuda_training_agrees_and_leaves_the_work_tree_alone(project, script):
    project.migrate("train.py", script("training.py"), {"nn.DataParallel(": "(lambda m, **_: m)("})
    project.write({"data/scale.txt": "2", "data/best.pt": "a week of training"})
    before = project.git("status", "--porcelain", "--ignored", "-uall")

    code, lines = project.compare("--", "train.py", str(project.top / "data/best.pt"))

    assert code == 0, lines
    assert lines[0].endswith("stopped after step 3")
    assert not any(line.startswith("Not compared") for line in lines)
    rows = {line.split()[0]: line.split()[2:] for line in lines if " (" in line}
    for name in ("block.norm", "block.relu", "reader.lstm", "reader.cell", "Linear#2"):
        assert [float(error) < 1e-5 for error in rows[name]] == [True, True]
    assert project.git("status", "--porcelain", "--ignored", "-uall") == before
    assert (project.top / "data/best.pt").read_text() == "a week of training"


def test_each_mistake_shows_in_its_own_layer_only(project, script):
    mistakes = {
        "align_corners=True": "align_corners=False",
        "momentum=0.1": "momentum=0.2",
        "grad * 3": "grad * 2",
    }
    project.migrate("pkg/layers.py", script("layers.py"), mistakes)
    code, lines = project.compare("--", "-m", "pkg.layers")
    assert (code, differing(lines)) == (1, ["body.0", "up", "norm"])
    place = project.place("pkg/layers.py", "nn.Upsample")
    assert lines[-1] == f"first difference: up (Upsample) {place}"


def test_a_wrong_backward_is_found_by_a_script_from_elsewhere(project, script):
    project.migrate("layers.py", script("layers.py"), {"grad * 3": "grad * 2"})
    project.commit({"notes.txt": "a later commit"})
    probe = project.top.parent / "probe.py"
    probe.write_text("import layers, torch\nlayers.Net()(torch.rand(2, 1, 4, 4)).std().backward()")
    code, lines = project.compare("--", "../probe.py")
    assert code == 1
    assert "The new side includes 1 commit that torchmigrate did not make." in lines
    assert lines[-2:] == [
        "the gradient of input [0] differs by 0.33 of its scale",
        f"first difference: body.0 (Cubed) {project.place('layers.py', '# Cubed')}",
    ]


def test_code_between_layers_and_tables_made_in_init_are_compared(project, script):
    mistakes = {"x * 2": "x * 3", "(-2, 2)": "(-1, 3)"}
    project.migrate("layers.py", script("layers.py"), mistakes)
    code, lines = project.compare("--", "layers.py")
    assert code == 1
    assert differing(lines) == ["Net", "body.2"]
    assert lines[-2] == "the initial offsets has -1 where it had -2"


@pytest.mark.parametrize("added", [True, False], ids=["added", "lost"])
def test_a_detach_is_blamed_where_it_stands(project, script, added):
    source, attached, detached = script("layers.py"), "sample(x, ", "sample(x.detach(), "
    if added:
        project.migrate("layers.py", source, {attached: detached})
    else:
        project.migrate("layers.py", source.replace(attached, detached), {detached: attached})
    code, lines = project.compare("--", "layers.py")
    place = project.place("layers.py", "# Warp")
    assert (code, lines[-1]) == (1, f"first difference: body.1 (Warp) {place}")


def test_chance_that_cannot_be_replayed_is_no_difference(project):
    drawn = "import os\nlayer(torch.tensor(list(os.urandom(200))).float().view(100, 2))\n"
    project.migrate("main.py", LINEAR + drawn)
    code, lines = project.compare("--", "main.py")
    assert code == 0
    assert "  main.py (script): input [0] of Linear" in lines
    assert "No gradients were compared, since no backward pass was recorded." in lines


def test_an_endless_loop_without_training_is_stopped(project):
    project.migrate("main.py", f"{LINEAR}torch.set_grad_enabled(False)\nwhile True: {CALL}")
    code, lines = project.compare("--steps", "1", "--", "main.py")
    assert code == 0
    assert lines[0].endswith("stopped after 50 calls of Linear")


def test_comparing_nothing_is_no_pass(project):
    project.migrate("main.py", "print('no layers')\n")
    code, lines = project.compare("--", "main.py")
    assert code == 1
    assert lines[-1].startswith("nothing was compared")


def test_a_crash_of_the_migrated_code_is_shown(project):
    project.migrate("main.py", f"{LINEAR}{CALL}pass\n", {"pass": "raise KeyError('\\x1b[2J')"})
    code, lines = project.compare("--", "main.py")
    assert (code, lines[-1]) == (1, "the migrated code failed with exit code 1")
    assert '    File "main.py", line 4, in <module>' in lines
    assert "  KeyError: '\\x1b[2J'" in lines


def test_a_crash_of_the_old_code_is_no_pass(project):
    project.migrate("main.py", f"{LINEAR}{CALL}1 / 0\n", {"1 / 0": ""})
    code, lines = project.compare("--", "main.py")
    assert (code, lines[-1]) == (1, "the old code failed with exit code 1")


def test_a_script_that_hangs_is_ended(project):
    project.migrate("main.py", "import time\ntime.sleep(600)\n")
    code, lines = project.compare("--timeout", "1", "--", "main.py")
    assert (code, lines[-1]) == (1, "the old code was still running after 1 seconds (--timeout)")


def test_a_second_move_to_the_gpu_makes_no_copy(project):
    moves = (
        "x = torch.ones(2)\nmoved = x.cuda()\nlayer.to(0)\n"
        "assert moved is not x and moved.to('cuda') is moved and moved.is_cuda\n"
        "assert layer.weight.cuda() is layer.weight\n"
    )
    project.migrate("main.py", LINEAR + moves + CALL)
    code, lines = project.compare("--", "main.py")
    assert code == 0, lines


def test_a_forward_that_is_called_directly_is_named(project, script):
    source = script("layers.py").replace("Net()(", "Net().forward(")
    project.migrate("layers.py", source, {"self.norm(x * 2)": "self.norm(x * 3)"})
    code, lines = project.compare("--", "layers.py")
    assert code == 1
    assert lines[-2:] == [
        "input [0] of norm differs by 0.5 of its scale",
        f"first difference: Net (Net) {project.place('layers.py', 'x * 3')}",
    ]


@pytest.mark.parametrize(("target", "status"), [("ones(2, 1)", 0), ("zeros(2, 1)", 1)])
def test_a_loss_may_be_given_its_inputs_in_another_shape(project, target, status):
    loss = "torch.nn.BCEWithLogitsLoss()(layer(torch.ones(2)), torch.ones(2)).backward()\n"
    reshaped = {")), torch.ones(2))": f")).view(2, 1), torch.{target})"}
    project.migrate("train.py", LINEAR + loss, reshaped)
    code, lines = project.compare("--", "train.py")
    assert code == status, lines


def test_a_graph_from_before_a_step_is_given_the_recorded_weights(project):
    training = (
        "loss = layer(torch.ones(2, requires_grad=True)).sum()\n"
        "loss.backward(retain_graph=True)\nlayer.weight.data.add_(1)\nloss.backward()\n"
    )
    project.migrate("train.py", LINEAR + training, {"(1)": "(2)"})
    code, lines = project.compare("--", "train.py")
    assert code == 0, lines
