"""Made-up legacy projects that grow along one dimension."""

import json
from collections.abc import Callable
from textwrap import indent

HEAD = (
    "import numpy as np\nimport torch\nfrom torch import nn\nfrom torch.autograd import Variable\n"
)
PIN = {"requirements.txt": "torch==0.3.1\n"}
MODEL = """

class Tagger{number}(nn.Module):
    def __init__(self):
        super().__init__()
        self.lstm = nn.LSTM(4, 4)
        self.scale = np.ones(4, dtype=np.float)

    def forward(self, x):
        state = Variable(torch.zeros(1, x.size(1), 4))
        return self.lstm(x, (state, state))[0]


def loss{number}(x):
    return Tagger{number}().cuda()(x.cuda()).sum().data[0]
"""
TRAINER = """
model = nn.Linear(1, 1).cuda()
optimiser = torch.optim.Adam(model.parameters())
scheduler = torch.optim.lr_scheduler.StepLR(optimiser, 1)
"""
LOOP = """
for epoch in range(3):
    scheduler.step()
    optimiser.zero_grad()
    model(torch.ones(1).cuda()).backward()
    optimiser.step()
"""


def files(count: int) -> dict[str, str]:
    return PIN | {f"m{number}.py": HEAD + MODEL.format(number=number) for number in range(count)}


def file_length(count: int) -> dict[str, str]:
    return PIN | {"main.py": HEAD + "".join(MODEL.format(number=number) for number in range(count))}


def edits_in_a_file(count: int) -> dict[str, str]:
    line = "x = torch.from_numpy(np.ones({}, dtype=np.float)).cuda()\n"
    return PIN | {"main.py": HEAD + "".join(map(line.format, range(count)))}


def _in_forward(lines: str, count: int) -> dict[str, str]:
    start = MODEL.format(number="").partition("        state")[0]
    body = indent("".join(map(lines.format, range(count))) + "return x\n", " " * 8)
    return PIN | {"main.py": HEAD + start + body}


def uses_of_a_layer(count: int) -> dict[str, str]:
    return _in_forward("h = torch.zeros(1, {}, 4)\nx, _ = self.lstm(x, (h, h))\n", count)


def conditions(count: int) -> dict[str, str]:
    return _in_forward("if self.mode == {}:\n    x = x.cuda()\n", count)


def training_loops(count: int) -> dict[str, str]:
    return PIN | {"main.py": HEAD + TRAINER + LOOP * count}


def call_depth(count: int) -> dict[str, str]:
    links = [f"def f{number + 1}(n):\n    return f{number}(n)\n" for number in range(count)]
    first = "def f0(n):\n    return torch.ones(n, device='cuda')\n"
    last = f"def use(x):\n    return x.float() + f{count}(3)\n"
    return PIN | {"main.py": "\n\n".join([HEAD, first, *links, last])}


def notebook_cells(count: int) -> dict[str, str]:
    sources = [HEAD, *(MODEL.format(number=number) for number in range(count))]
    empty: dict[str, object] = {"metadata": {}, "outputs": [], "execution_count": None}
    cells = [empty | {"cell_type": "code", "source": code.splitlines(True)} for code in sources]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 2}
    return PIN | {"main.ipynb": json.dumps(notebook, indent=1)}


SHAPES: dict[str, tuple[Callable[[int], dict[str, str]], int]] = {
    "files": (files, 200),
    "file length": (file_length, 200),
    "edits in a file": (edits_in_a_file, 500),
    "uses of one layer": (uses_of_a_layer, 100),
    "conditions on one variable": (conditions, 30),
    "training loops in a script": (training_loops, 30),
    "depth of a call chain": (call_depth, 100),
    "cells of a notebook": (notebook_cells, 100),
}
