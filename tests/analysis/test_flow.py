import ast

import pytest
from support.migrating import project_of

from torchmigrate.analysis.calls import callers
from torchmigrate.analysis.flow import consumers, producers
from torchmigrate.analysis.kinds import Scalar, some
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.scopes import definitions
from torchmigrate.analysis.syntax import call_of, parent, source_of, text_of
from torchmigrate.analysis.values import constant_of, value_of


@pytest.fixture
def asked(tmp_path):
    """The argument of the project's one call of `ask`."""

    def find(code):
        project = project_of(code, tmp_path)
        (source,) = project.mentioning("ask")
        return call_of(source.index.names["ask"][0]).args[0]

    return find


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("import torch.nn.functional as G\nask(G.pad)", "torch.nn.functional.pad"),
        ("from torch.nn.modules.conv import Conv2d as C\nask(C)", "torch.nn.Conv2d"),
        ("import torch\ndef f(torch): ask(torch.ones)", None),
        ("ask(len)", "builtins.len"),
        ({"a.py": "import torch.nn as nn", "b.py": "from a import *\nask(nn.GRU)"}, "torch.nn.GRU"),
        (
            {"a.py": "def eig(): pass", "b.py": "from torch import *\nfrom a import *\nask(eig)"},
            None,
        ),
        ({"a.py": "from b import x", "b.py": "from a import x\nask(x)"}, None),
        (
            {
                "p/__init__.py": "from .m import t",
                "p/m.py": "import torch as t",
                "b.py": "import p\nask(p.t.eig)",
            },
            "torch.eig",
        ),
    ],
)
def test_qualified_name(asked, files, expected):
    assert qualified_name(asked(files)) == expected


@pytest.mark.parametrize(
    ("code", "lines"),
    [
        ("x = 1\nx = 2\nask(x)\nx = 4", [2]),
        ("x = 1\nif a:\n    x = 3\nask(x)", [1, 3]),
        ("x = 1\nif a:\n    x = 3\nelse:\n    x = 5\nask(x)", [3, 5]),
        ("x = 1\nfor a in b:\n    ask(x)\n    x = 4", [1, 4]),
        ("def f(x):\n    if a:\n        x = 3\n        return\n    ask(x)", [1]),
        ("x = 1\nwhile a:\n    if b:\n        x = 4\n        break\nask(x)", [1, 4]),
        ("x = 1\ndef f():\n    global x\n    x = 4\nask(x)", [1, 4]),
        ("x = 1\nclass A:\n    x = 3\n    def f(self): ask(x)", [1]),
        ("x = 1\n[ask(x)\n for x in x]", [3]),
    ],
)
def test_definitions(asked, code, lines):
    assert [binding.lineno for binding in definitions(asked(code))] == lines


MODEL = """
    import torch
    from torch import nn

    class Net(nn.Module):
        def __init__(self):
            self.rnn = nn.LSTM(1, 1)

        def start(self):
            return torch.zeros(1), torch.ones(1)

        def forward(self, x, state):
            h, c = state
            return self.rnn(x, (h, ask(c)))
"""
TRAIN = """
    from model import *

    def train(net):
        states = []
        states.append(net.start())
        for state in states:
            net(1, state=state)

    train(nn.DataParallel(Net().cuda()))
"""


def test_a_value_is_traced_both_ways_across_files(asked):
    use = asked({"model.py": MODEL, "train.py": TRAIN})
    ((made, path),) = producers(use)
    assert (text_of(made), path) == ("torch.ones(1)", ())
    assert use in consumers(made)
    assert use not in consumers(parent(made).elts[0])
    assert {type(kind).__name__ for kind in value_of(use)} == {"Tensor"}


def test_callers_include_overrides_and_notice_callbacks(asked):
    use = asked("""
        class A:
            def run(self): self.step(1)
            def step(self, n): pass
        class B(A):
            def step(self, n): ask(n)
    """)
    method = parent(parent(parent(use)))
    assert isinstance(method, ast.FunctionDef)
    assert constant_of(use) == 1
    assert not callers(method).escapes
    callback = asked("import atexit\ndef f(): pass\natexit.register(f)\nask(f)")
    assert callers(definitions(callback)[0]).escapes


def test_a_cycle_settles_whichever_end_is_asked(asked):
    use = asked("import torch\nx = 0\nfor a in b:\n    y = x\n    x = y + torch.ones(1)\nask(x)")
    assert {type(kind).__name__ for kind in value_of(use)} == {"Scalar", "Tensor"}


def test_a_helper_that_returns_its_argument_keeps_callers_apart(asked):
    use = asked("def same(x):\n    return x\na = same(1)\nb = same('text')\nask(a)")
    ((made, _),) = producers(use)
    assert constant_of(use) == 1
    assert sorted(map(text_of, consumers(made))) == ["1", "a", "same(1)", "x"]


@pytest.mark.parametrize(
    "route",
    [
        "d = {'a': MADE, 'b': OTHER}\nask(d.get('a'))",
        "d = {}\nd['a'] = MADE\nd['b'] = OTHER\nask(d.pop('a'))",
        "ask({}.get('a', MADE))",
        "for k, v in dict(a=MADE).items(): ask(v)",
        "xs = []\nxs.extend([MADE])\nask(xs[0])",
        "xs = [MADE] * 2 + [*()]\nask(next(iter(xs)))",
        "def f(a=None, b=None): ask(a)\ndef g(**more): f(**more)\ng(b=OTHER, a=MADE)",
        "def f(*rest): ask(rest[0])\nf(MADE)",
        "from torch.autograd import Function\nclass F(Function):\n"
        "    @staticmethod\n    def forward(ctx): ctx.kept = OTHER, MADE\n"
        "    @staticmethod\n    def backward(c, grad): ask(c.kept[1])",
        "import dataclasses\n@dataclasses.dataclass\nclass P:\n    a: int\n    b: int\n"
        "ask(P(OTHER, MADE).b)",
        "def f(a=MADE): ask(a)",
        "from functools import partial\ndef f(a, b): ask(b)\npartial(f, OTHER)(MADE)",
        "from functools import partial\ndef f(a, b): return b\nask(partial(f, b=MADE)(OTHER))",
        "class A:\n    def __iter__(self): yield OTHER, MADE\nfor a, b in A(): ask(b)",
        "class A:\n    x = MADE\n    @property\n    def y(self): return self.x\nask(A().y)",
        "import collections\nP = collections.namedtuple('P', 'a b')\nask(P(OTHER, b=MADE).b)",
    ],
)
def test_a_value_and_no_other_arrives(asked, route):
    use = asked(route + "\nOTHER")
    names = source_of(use).index.names
    assert use in consumers(names["MADE"][0])
    assert use not in consumers(names["OTHER"][0])


@pytest.mark.parametrize(
    "route",
    [
        "def f(a, b, c): ask(c)\npair = ('other', 1)\nf('other', *pair)",
        "def f(a, b): ask(b)\nf(**{'a': 'other', 'b': 1})",
        "map(lambda a, b: ask(b), ['other'], [1])",
        "sorted([1], key=lambda a: ask(a))",
    ],
)
def test_a_parameter_gets_its_element(asked, route):
    assert constant_of(asked(route)) == 1


@pytest.mark.parametrize(
    "route",
    [
        "def f(**named): ask(named['a'])\nf(a=1, b='other')",
        "def f(**named): ask(named.get('a'))\nf(a=1, b='other')",
        "def f(a, *rest): ask(rest[0])\nf('other', 1)",
        "def f(a): ask(a)\nmap(f, [1])",
        "for a in map(lambda b: b, [1]): ask(a)",
        "class A:\n    def __getitem__(self, at): return 1\nask(A()['other'])",
        "import types\nask(types.SimpleNamespace(a=1, b='other').a)",
        "import collections\nask(collections.OrderedDict([('other', 1)])['other'])",
        "import itertools\nfor a in itertools.chain([1], [1]): ask(a)",
        "import copy\nclass A:\n    def __call__(self, a): ask(a)\ncopy.deepcopy(A())(1)",
        "import torch\nclass A:\n    def __call__(self, a): ask(a)\n"
        "for layer in torch.nn.ModuleDict({'a': A()}).values(): layer(1)",
        "class A:\n    def forward(ctx): ctx.save_for_backward('other', 1)\n"
        "    def backward(ctx): ask(ctx.saved_tensors[1])",
        "xs = []\nxs += [1]\nask(xs[0])",
    ],
)
def test_a_value_is_among_those_that_may_arrive(asked, route):
    constants = {kind.constant for kind in some(value_of(asked(route)), Scalar)}
    assert constants - {None} == {1}
