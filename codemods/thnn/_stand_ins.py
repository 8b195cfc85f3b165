"""Functions with the kernels' own signatures, for the uses that cannot be rewritten in place."""

import textwrap
from collections.abc import Collection

from torchmigrate.rewriting import Code, Helper

from ._kernel import Kernel
from ._signatures import declared_by
from ._value_kernels import VALUE_KERNELS
from ._window_kernels import WINDOW_KERNELS

KERNELS = WINDOW_KERNELS | VALUE_KERNELS


def stand_in(name: str) -> Code:
    return Code("{function}", function=Helper(name, _definition(name, KERNELS[name])))


def stand_ins_by_name(names: Collection[str]) -> Code:
    entries = ", ".join(f'"{name}": {{{name}}}' for name in sorted(names))
    return Code("{" + entries + "}", **{name: stand_in(name) for name in names})


def _definition(name: str, kernel: Kernel) -> str:
    head, holes = declared_by(kernel.signature)
    lines = [kernel.code.format(**holes).replace("$", "")]
    if kernel.outputs:
        results = {buffer: f"new_{buffer}" for buffer in kernel.outputs}
        lines[0] = f"{', '.join(results.values())} = {lines[0]}"
        lines += [f"{buffer}.resize_({new}.shape).copy_({new})" for buffer, new in results.items()]
    body = textwrap.indent("\n".join(lines), " " * 8)
    return (
        f"def {name}(state, {head}):\n"
        '    """Fills its buffers as the THNN kernel of this name did."""\n'
        f"    with torch.no_grad():\n{body}\n"
    )
