"""Give Adam its betas as floats.

`Adam` and `AdamW` now refuse an integer among their betas, and `betas=(0, 0.9)` is the usual
setting for GANs. An `argparse` default of `0` is an integer too, even with `type=float`.

```diff
-critic = optim.Adam([weight], lr=0.1, betas=(0, 0.9))
+critic = optim.Adam([weight], lr=0.1, betas=(0.0, 0.9))
```

In code for a release before 2.0, a beta that cannot be seen, as in a configuration, is converted
too. A whole pair that cannot be seen stays.
"""

import ast

from torchmigrate.analysis.constructors import constructions_through, unpacked_options
from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.kinds import UNKNOWN, Items, Scalar, Value, some
from torchmigrate.analysis.options import declarations_near
from torchmigrate.analysis.syntax import argument, literal, project_of, source_of
from torchmigrate.analysis.values import value_of
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

codemod = Codemod(__name__, __doc__, Effect.CRASH)

MESSAGE = "Adam refuses betas that are not floats"


@codemod.on_reference("torch.optim.Adam", "torch.optim.AdamW")
def adam(reference: ast.expr) -> Outcomes:
    for call, skipped in constructions_through(reference):
        if betas := argument(call, 2 + skipped, "betas"):
            yield from _as_floats(betas)
        for _, held in unpacked_options(call, "betas"):
            yield from _as_floats(held)


def _as_floats(betas: ast.expr) -> Outcomes:
    if isinstance(betas, ast.Tuple | ast.List):
        yield from (_as_float(beta) for beta in betas.elts if _is_often_int(beta))
    elif any(_may_be_int(pair.element) for pair in some(value_of(betas), Items)):
        floats = "$builtins.tuple($builtins.float(beta) for beta in {betas})"
        yield Fix(betas, MESSAGE, replace(betas, floats, betas=betas))


def _may_be_int(value: Value) -> bool:
    return any(scalar.type == "int" for scalar in some(value, Scalar))


def _is_often_int(beta: ast.expr) -> bool:
    """`argparse` does not convert a default that is not a string."""
    read = [made for made, _ in producers(beta) if isinstance(made, ast.Attribute)]
    declared = [call for each in read for call in declarations_near(source_of(beta), each.attr)]
    defaults = [literal(argument(call, None, "default")) for call in declared]
    is_unseen = (
        not declared and value_of(beta) >= UNKNOWN and project_of(beta).written_before("2.0")
    )
    return bool(is_unseen) or int in map(type, defaults) or _may_be_int(value_of(beta))


def _as_float(beta: ast.expr) -> Fix:
    if type(literal(beta)) is int:
        return Fix(beta, MESSAGE, replace(beta, f"{literal(beta)}.0"))
    return Fix(beta, MESSAGE, replace(beta, "$builtins.float({beta})", beta=beta))
