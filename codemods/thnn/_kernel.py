"""A THNN kernel's parameters after `library_state`, and the code that computes its result.

The kernel filled `out`, and `indices` too if the code gives a pair. The code of a kernel without
`outputs` is statements that do their own filling. `_signatures` explains the notation.
"""

from collections.abc import Iterator
from typing import NamedTuple

F = "$torch.nn.functional"
ATEN = "$torch.ops.aten"


class Kernel(NamedTuple):
    signature: str
    code: str
    outputs: tuple[str, ...] = ("out",)


Rows = Iterator[tuple[str, Kernel]]


def pair(name: str, forward: Kernel, backward: Kernel) -> Rows:
    yield f"{name}_updateOutput", forward
    yield f"{name}_updateGradInput", backward
