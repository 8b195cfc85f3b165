"""Puts a machine in place, and takes all of it away again."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest import mock

import torch

from torchmigrate.verify.machines import DEFAULT_GPUS, MachineKind
from torchmigrate.verify.simulation import (
    checkpoints,
    gradients,
    legacy,
    parallel,
    runtime,
    streams,
)
from torchmigrate.verify.simulation.machine import Machine
from torchmigrate.verify.simulation.mode import DeviceMode

_PARTS = (runtime, streams, legacy, gradients, checkpoints, parallel)


@contextmanager
def simulate(kind: str, gpus: int = DEFAULT_GPUS) -> Iterator[Machine]:
    """Run the block on a machine with `gpus` devices ("cuda"), one ("mps") or none ("cpu")."""
    machine = Machine(MachineKind(kind), gpus)
    with ExitStack() as undo:
        # Compiled graphs would hide operations.
        undo.enter_context(mock.patch.dict(os.environ, TORCHDYNAMO_DISABLE="1"))
        undo.callback(torch.set_default_dtype, torch.get_default_dtype())
        undo.callback(torch.set_default_device, None)
        for owner, name, stand_in in [r for part in _PARTS for r in part.replacements(machine)]:
            undo.enter_context(mock.patch.object(owner, name, stand_in, create=True))
        undo.enter_context(DeviceMode(machine))
        undo.callback(setattr, machine, "installed", False)
        yield machine
