"""The machines that can be simulated."""

from enum import StrEnum


class MachineKind(StrEnum):
    CUDA = "cuda"
    MPS = "mps"
    CPU = "cpu"


DEFAULT_GPUS = 2
