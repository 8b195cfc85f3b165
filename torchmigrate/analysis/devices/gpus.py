"""Which GPUs the placements of a file ask for."""

import ast

from torchmigrate.analysis.devices.spellings import (
    cuda_mentions,
    cuda_type,
    gpu_named_by,
    is_cuda_call,
    is_cuda_package,
    is_placement,
)
from torchmigrate.analysis.devices.takers import device_argument
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.syntax import argument
from torchmigrate.sources.source import Source


def gpu_of(placement: ast.expr) -> int | ast.expr | None:
    """Which GPU a placement asks for: a number, an expression, or None for the current one."""
    if is_cuda_call(placement):
        return gpu_named_by(device_argument(placement) or argument(placement, None, "device_id"))
    return None if cuda_type(placement) or is_cuda_package(placement) else gpu_named_by(placement)


@memo
def gpu_numbers(source: Source) -> frozenset[int]:
    asked = {node: gpu_of(node) for node in cuda_mentions(source)}
    return frozenset(gpu for node, gpu in asked.items() if type(gpu) is int and is_placement(node))
