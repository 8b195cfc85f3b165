"""Copy what is assigned to another part of the same tensor.

Shifting a buffer with `frames[:-1] = frames[1:]` and narrowing a mask with `keep[keep] = ...` read
the memory that they write. PyTorch now detects the overlap and raises an error.

```diff
-frames[:-1] = frames[1:]
+frames[:-1] = frames[1:].clone()
```

A shift towards the end could repeat elements that it had just written; it now shifts them all.
Lists and NumPy arrays stay.
"""

import ast

from torchmigrate.analysis.syntax import comma_separated, same_code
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
    if isinstance(value, ast.Subscript) and _is_shift(part, value):
        read.append(value)
    for each in read if read and is_tensor_elsewhere(part.value) else ():
        yield Fix(each, MESSAGE, replace(each, "{it}.clone()", it=each))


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
