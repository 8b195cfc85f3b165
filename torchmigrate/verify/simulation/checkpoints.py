"""`torch.save` records simulated devices, and `torch.load` restores or refuses them."""

from collections.abc import Iterator
from typing import Any

import torch

from torchmigrate.verify.simulation.machine import Machine, Replacement
from torchmigrate.verify.simulation.placement import CPU, label_of, placed_here, set_label


def replacements(machine: Machine) -> Iterator[Replacement]:
    def tag(storage: Any) -> str | None:
        placement = label_of(getattr(storage, "_untyped_storage", storage))
        return str(placement.device) if placement else None

    def restore(storage: Any, location: str) -> Any:
        if location == "meta":
            return None
        placement = placed_here(machine.resolve("torch.load", location))
        set_label(getattr(storage, "_untyped_storage", storage), placement)
        return storage

    def moved(storage: torch.UntypedStorage, device: Any, non_blocking: bool = False) -> Any:
        """For `map_location=lambda storage, _: storage.cuda(0)`."""
        target, source = machine.resolve("moving a storage", device), label_of(storage)
        if target == (source.device if source else CPU):
            return storage
        copy = storage.clone()  # type: ignore[no-untyped-call]
        set_label(copy, placed_here(target))
        return copy

    # What `register_package` does, in a form that can be undone.
    registry = [(0, tag, restore), *torch.serialization._package_registry]
    yield torch.serialization, "_package_registry", registry
    yield torch.storage, "_to", moved
