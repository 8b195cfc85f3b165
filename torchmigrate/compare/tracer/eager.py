"""Keeps TorchScript from compiling the user's code, which would then call no wrapper.

`PYTORCH_JIT=0` is meant for this, but torch 1.1 cannot be imported under it.
"""

import torch
from torch import nn

from .patching import wrap


class ScriptModule(nn.Module):
    def __init__(self, optimize: bool = True) -> None:
        super().__init__()


def install() -> None:
    for name in ("script", "script_method", "trace"):
        wrap(torch.jit, name, lambda _, args, kwargs: (*args, *kwargs.values())[0])
    vars(torch.jit).update(ScriptModule=ScriptModule)
