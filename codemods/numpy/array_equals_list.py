"""Test for an empty array by its length.

Comparing an array with `[]` gave one truth value, with a warning. Since NumPy 1.25 it raises a
`ValueError`, because the shapes do not broadcast.

```diff
-if boxes != []:
+if len(boxes) != 0:
```

The value must be seen to be an array at least sometimes. An empty array now equals `[]`, as the
test was meant to find.
"""

import ast

from torchmigrate.analysis.kinds import UNKNOWN, Array, Items, Scalar, some
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)

SIGNS: dict[type, str] = {ast.Eq: "==", ast.NotEq: "!="}


@codemod.on_node(ast.Compare)
def comparison(node: ast.Compare) -> Outcomes:
    sign, other = SIGNS.get(type(node.ops[0])), node.comparators[0]
    if not sign or len(node.ops) > 1 or not isinstance(other, ast.List) or other.elts:
        return
    value = value_of(node.left)
    has_length = not some(value, Scalar) and (some(value, Items) or not value & UNKNOWN)
    if some(value, Array) and has_length:
        edit = replace(node, f"$builtins.len({{array}}) {sign} 0", array=node.left)
        yield Fix(node, "an array can no longer be compared with an empty list", edit)
