import pytest
from support.repositories import write_files

MODEL = """\
import torch
from torch import nn


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.rnn = nn.GRU(2, 3)

    def forward(self, words):
        state = torch.zeros(1, 1, 3)
        return self.rnn(words, state)[0]
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The current folder. Its model makes a state on the CPU at line 11 and uses it at line 12."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TORCHMIGRATE_DEBUG", "1")
    return write_files(tmp_path, {"model.py": MODEL})
