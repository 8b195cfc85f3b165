"""Copy what is assigned to another part of the same tensor.

Shifting a buffer with `frames[:-1] = frames[1:]` and narrowing a mask with `keep[keep] = ...` read
the memory that they write. PyTorch now detects the overlap and raises an error.

```diff
-frames[:-1] = frames[1:]
+frames[:-1] = frames[1:].clone()
```

`copy_`, a slice kept in a variable and scaling by an element, as in `point /= point[2]`, are
covered too. A shift towards the end could repeat elements that it had just written; it now
shifts them all. Lists and NumPy arrays stay.
"""

import ast

from torchmigrate.analysis.flow import origins
from torchmigrate.analysis.syntax import comma_separated, last_name, receiver, same_code
from torchmigrate.analysis.tensors.usage import is_tensor_elsewhere
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

from ._releases import has_known_release

codemod = Codemod(__name__, __doc__, Effect.CRASH, only_before="1.7", applies=has_known_release)

MESSAGE = "a tensor can no longer be read where it is being written"


@codemod.on_node(ast.Assign)
def assignment(statement: ast.Assign) -> Outcomes:
    part, value = statement.targets[0], statement.value
    if not isinstance(part, ast.Subscript):
        return
    read = [each for each in (part.slice, value) if same_code(each, part.value)]
    if _reads_shifted(part, value):
        read.append(value)
    if read and (last_name(part.value) == "data" or is_tensor_elsewhere(part.value)):
        yield from map(_cloned, read)


@codemod.on_method("copy_")
def copy(call: ast.Call) -> Outcomes:
    part = receiver(call)
    if isinstance(part, ast.Subscript) and call.args and _reads_shifted(part, call.args[0]):
        yield _cloned(call.args[0])


@codemod.on_node(ast.AugAssign)
def update(statement: ast.AugAssign) -> Outcomes:
    whole, part = statement.target, statement.value
    if isinstance(part, ast.Subscript) and same_code(whole, part.value):
        yield from [_cloned(part)] if is_tensor_elsewhere(part.value) else ()


def _cloned(read: ast.expr) -> Fix:
    return Fix(read, MESSAGE, replace(read, "{it}.clone()", it=read))


def _reads_shifted(written: ast.Subscript, value: ast.expr) -> bool:
    is_sliced = any(isinstance(each, ast.Slice) for each in comma_separated(written.slice))
    held = origins(value) if is_sliced and isinstance(value, ast.Name) else None
    reads = [made for made, path in held if not path] if held else [value]
    return any(isinstance(read, ast.Subscript) and _is_shift(written, read) for read in reads)


def _is_shift(written: ast.Subscript, read: ast.Subscript) -> bool:
    """Whether both are slices of one tensor, and one of those that differ runs to its end."""
    if not same_code(written.value, read.value):
        return False
    pairs = zip(comma_separated(written.slice), comma_separated(read.slice), strict=False)
    differing = [pair for pair in pairs if not same_code(*pair)]
    return bool(differing) and all(
        isinstance(first, ast.Slice)
        and isinstance(second, ast.Slice)
        and not (first.upper and second.upper)
        for first, second in differing
    )
