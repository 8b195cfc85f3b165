"""Code that resembles a fault, works as it is, and draws no finding."""

import pytest
from support.migrating import migrate

CASES = {
    "a branch for Python 2 whose flag has become its value": (
        "stdlib-names",
        "if True:\n    pass\nelse:\n    import imp\n    imp.load_source('a', 'a.py')",
    ),
    "a loss with two dimensions of size one": (
        "scalar-index",
        "def f(loss):\n    loss.backward()\n    return loss.data[0][0]",
    ),
    "a function that makes a loader's batches": (
        "cpu-tensor",
        "def merge(rows):\n    return torch.mm(rows[0], torch.eye(2))\n"
        "loader = torch.utils.data.DataLoader(data, collate_fn=merge)",
    ),
    "a script that trains on the CPU alone": (
        "cpu-tensor",
        "class Net(torch.nn.Linear):\n    def forward(self, x):\n"
        "        return x * self.bias + torch.ones(2)\n"
        "for net in load():\n    net(torch.ones(2)).sum().backward()",
    ),
    "an iterator of weights": (
        "lazy-iterators",
        "for i in xrange(1):\n    torch.optim.SGD(filter(None, net.parameters()), lr=1)",
    ),
    "a move whose result is dropped": (
        "cuda-only-following",
        "def f(x):\n    mask = torch.ones(2)\n    if x.is_cuda:\n        mask.cuda()",
    ),
    "batch norm weights that are set": (
        "norm-layers",
        "m = torch.nn.BatchNorm1d(2)\nif isinstance(m, torch.nn.BatchNorm1d):\n"
        "    m.weight.data.fill_(1)",
    ),
    "the keys of two dictionaries, which may have been inserted in another order": (
        "lazy-iterators",
        "for i in xrange(1):\n    assert truths.keys() == guesses.keys()",
    ),
    "a quotient with a float in it": (
        "integer-division",
        "def f(share, count):\n    return (1.0 - share) / count + 1",
    ),
    "the size of a convolution's output": (
        "integer-division",
        "def f(self):\n    return (self.shape[1] - self.kernel[0]) / self.stride[0] + 1",
    ),
    "three masks whose sum is tested for truth": (
        "added-masks",
        "x = torch.rand(3)\nout = (x < 0.1) + (x > 0.9) + (x == 0.5)\nprint(out > 0)",
    ),
    "a comparison by a method": (
        "byte-masks",
        "def f(words):\n    return words.masked_fill(words.gt(9), 0)\nf(torch.ones(2))\nf(())",
    ),
    "a range that multiplies an array": (
        "lazy-iterators",
        "def f(gaps, n):\n    return gaps[1:] * range(1, n)",
    ),
    "an array behind a view, which has no `contiguous` to call": (
        "strided-view",
        "import numpy\nrows = numpy.ones((1, 3)).T / 2\nx = torch.from_numpy(rows)\n"
        "x.view(-1)[0] = 1",
    ),
    "a quotient whose root is taken": (
        "integer-division",
        "def spread(x):\n    var = x / 3\n    return var.sqrt()\n"
        "spread(torch.ones(2))\nspread(torch.arange(2).long())",
    ),
    "a mask that is cast already": (
        "byte-masks",
        "def f(x, s):\n    return x.masked_fill(s.bool(), 0).masked_fill(s != 0, 1)\n"
        "f(torch.ones(2), torch.ones(2).byte())\nf(0, [])",
    ),
    "two tensors that may both be left on the CPU": (
        "cpu-tensor",
        "def f(scores, moves, fresh):\n    if fresh:\n        moves = torch.zeros(2, 2)\n"
        "    path = [scores[0], torch.zeros(2)]\n    return path[fresh].unsqueeze(1) + moves",
    ),
    "lines of digits that are cast": (
        "ragged-arrays",
        "import numpy\ndef f(lines):\n"
        "    return numpy.array([[int(i) for i in it.split()] for it in lines]).astype('int8')",
    ),
    "a number of batches that is rounded up": (
        "integer-division",
        "import math\ndef f(n):\n    return math.ceil(n / 4)\nf(torch.arange(2).long())\nf(5)",
    ),
    "the two directions of one state": (
        "cpu-tensor",
        "class Net(torch.nn.Linear):\n    def forward(self, x, h=None):\n"
        "        h = torch.zeros(2, 2) if h is None else h\n"
        "        ahead, back = h[0] * 2, h[1] * 2\n        return torch.stack([ahead, back])",
    ),
    "a quotient by a float that is computed": (
        "integer-division",
        "import math\ndef f(a, b, s):\n    return 1 + (b - a) / (math.sqrt(2) * s)",
    ),
    "a test's fixture that takes another": (
        "cpu-tensor",
        "import pytest\n@pytest.fixture\ndef points(c):\n    return torch.mm(torch.eye(2), c)",
    ),
    "an array of one row": (
        "ragged-arrays",
        "import numpy\ndef f(x):\n    return numpy.array([x])\nf([1])\nf([1, 2])",
    ),
}


@pytest.mark.parametrize(("codemod", "code"), CASES.values(), ids=CASES)
def test_is_left_alone(codemod, code):
    assert not migrate(f"import torch\n{code}\n", codemod, torch="0.4").plan.findings


def test_a_second_run_leaves_the_helpers_of_the_first():
    code = "import torch\ndef f(x, half):\n    return torch.irfft(x, 2, onesided=half)\n"
    first = migrate(code, torch="0.4").files
    assert b"def legacy_irfft" in first["main.py"]
    assert migrate(first, torch="0.4").files == first


@pytest.mark.parametrize(
    ("code", "torch"),
    [
        ("def f(x):\n    act = torch.exp(x).multinomial()\n    return act.data[0]", None),
        ("ids = torch.randperm(3)\nfor i in xrange(3):\n    print(ids[i].data[0])", "1.4"),
    ],
)
def test_a_second_run_finds_no_new_number(code, torch):
    first = migrate(f"import torch\n{code}\n", torch=torch).files
    assert migrate(first, torch=torch).files == first


def test_a_function_of_a_module_is_no_method():
    files = {
        "main.py": "import torch, utils\nutils.backward(torch.ones(1), None)\n",
        "utils.py": "def backward(loss, scaler):\n    loss.backward()\n",
    }
    assert not migrate(files, "scalar-shapes", torch="0.4").plan.findings


def test_a_download_is_not_taken_for_text():
    code = "import StringIO, urllib\nload(StringIO.StringIO(urllib.urlopen(url).read()))\n"
    assert "io.BytesIO(urllib.request.urlopen(" in migrate(code, "python2-modules").code


def test_a_sum_of_losses_keeps_its_operator():
    code = """
    import torch
    def mean(outputs, target):
        total = 0
        for output in outputs:
            total += torch.nn.functional.nll_loss(output, target).data[0]
        kept = total
        return kept
    """
    assert "total += " in migrate(code, torch="0.3").code


def test_an_import_that_finds_a_module_beside_the_scripts_stays():
    files = {
        "task/main.py": "import models.net\n",
        "task/utils.py": "def mix(): pass\n",
        "task/models/__init__.py": "",
        "task/models/utils.py": "",
        "task/models/net.py": "from utils import mix\n",
    }
    assert not migrate(files, "implicit-relative-imports").plan.findings


@pytest.mark.parametrize(
    ("other", "is_changed"),
    [
        ("torch.cuda.LongTensor(1)", True),
        ("torch.cuda.LongTensor(1).to('mps')", False),
        ("", False),
    ],
)
def test_recent_code_is_prepared_for_mps_only_if_its_habits_are_older(other, is_changed):
    code = f"import torch\ndef f(x):\n    return torch.ones(1).type(x.type())\n{other}\n"
    assert ("type_as(x)" in migrate(code, "type-names", torch="1.13").code) == is_changed


def test_a_migrated_function_still_records_no_graph():
    code = """
    import torch
    class Remember(torch.autograd.Function):
        def __init__(self):
            self.weight = torch.nn.Parameter(torch.zeros(2))
        def forward(self, x):
            self.weight[0] = 1
            return x
    Remember()(torch.ones(2))
    """
    first = migrate(code, torch="0.4").files
    assert b"Remember(LegacyFunction)" in first["main.py"]
    assert migrate(first, torch="0.4").files == first


def test_a_total_that_starts_as_a_number_is_not_moved():
    code = """
    import torch
    class Net(torch.nn.Linear):
        def forward(self, x):
            loss = 0
            for reward in [torch.ones(2), x.cuda()]:
                loss -= reward
            return loss
    """
    assert "loss." not in migrate(code, "cpu-tensor", torch="0.4").code


def test_a_sequence_that_may_end_in_itself_is_not_taken_for_a_relu():
    code = """
    from torch import nn
    def chain(*layers):
        held = []
        for layer in layers:
            held.append(layer)
        return nn.Sequential(*held)
    def grow(block):
        return nn.Sequential(*[nn.Tanh(), block])
    class Net(nn.Module):
        def __init__(self):
            self.body = grow(grow(nn.Tanh()))
        def forward(self, x):
            y = self.body(x)
            y += 1
            return y
    """
    plan = migrate(code, "edited-relu", torch="1.0").plan
    assert (plan.steps, plan.skipped) == ([], [])


def test_a_sequence_that_may_end_in_itself_is_read_to_the_end():
    code = """
    import torch.nn as nn
    def chain(*layers):
        modules = []
        for layer in layers:
            modules.append(layer)
        return nn.Sequential(*modules)
    inner = chain(nn.Tanh())
    outer = chain(inner)
    class Net(nn.Module):
        def __init__(self):
            self.body = chain(outer)
        def forward(self, x):
            y = self.body(x)
            y += 1
    """
    plan = migrate(code, "edited-relu", torch="0.4").plan
    assert not plan.skipped and not plan.findings


def test_a_count_that_may_be_a_number_is_not_asked_for_its_device():
    code = """
    import torch
    class Mean(torch.nn.Module):
        def __init__(self):
            self.count, self.mean = 0, torch.zeros(2)
        def weigh(self, mask):
            self.count = mask.cuda().float().sum(0)
        def total(self):
            return self.count * self.mean
    """
    assert "count.device" not in migrate(code, "cpu-tensor", torch="0.4").code


def test_a_view_that_is_edited_in_place_is_not_copied_to_another_device():
    code = """
    import torch
    def count(rows):
        totals = torch.zeros(2, 2)
        totals.view(-1).index_add_(0, rows.cuda(), torch.ones(2).cuda())
        return totals
    """
    assert ").index_add_" not in migrate(code, "cpu-tensor", torch="0.4").code.replace("(-1)", "")


def test_an_input_is_not_moved_again_where_it_meets_no_weights():
    code = """
    import torch
    class Tree(torch.nn.Module):
        def forward(self, x):
            inverse = x.inverse()
            return x.exp().mul(inverse) - x.exp().mul(inverse.t())
    if __name__ == "__main__":
        Tree().forward(torch.rand(2, 2).cuda())
    if torch.cuda.is_available():
        torch.ones(1).cuda()
    """
    assert migrate(code, "cuda-calls", torch="0.4").code.count(".to(") == 1


def test_a_tensor_made_by_anothers_number_is_on_its_device():
    code = """
    import torch
    class Scores(torch.nn.Module):
        def forward(self, x):
            number = x.get_device()
            device = torch.device(f"cuda:{number}") if number >= 0 else torch.device("cpu")
            return torch.zeros(2, device=device) + x
    """
    migrated = migrate(code, "device", torch="1.4").code
    assert "device = x.device" in migrated
    assert ".to(" not in migrated


def test_a_model_that_moves_later_takes_its_probe_on_the_cpu():
    code = """
        import torch
        class Net(torch.nn.Module):
            def __init__(self):
                super().__init__()
                self.mix = torch.nn.Linear(2, 3)
            def forward(self, x):
                return self.mix(x)
        net = Net()
        width = net(torch.ones(1, 2)).size(1)
        net.cuda()
    """
    assert not migrate(code, "cpu-tensor", torch="1.0").plan.steps


@pytest.mark.parametrize(
    "body",
    [
        "return x if not isinstance(x, Variable) else x.data",
        "return None if x is None else x.detach()",
        "return Variable(x)",
    ],
)
def test_a_mask_passed_through_a_helper_makes_no_masks_of_its_other_arguments(body):
    code = f"""
        import torch
        from torch.autograd import Variable
        def plain(x):
            {body}
        x = torch.arange(3.0)
        others = 1 - plain(x > 1)
        step = plain(x * 2) - plain(x)
    """
    migrated, names = migrate(code, "dtypes", torch="1.0").code, {}
    exec(migrated, names)
    assert "step = plain(x * 2) - plain(x)" in migrated
    assert names["others"].tolist() == [1, 1, 0]
