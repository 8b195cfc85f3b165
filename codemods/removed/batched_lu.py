"""Replace `btrifact`, `btrisolve` and `btriunpack`.

PyTorch 1.2 removed these names for batched LU factorisation. `torch.linalg.lu_solve` takes the
right-hand side last, and only as matrices, where `btrisolve` also took a batch of vectors.

```diff
-lu, pivots = torch.btrifact(hessians)
+lu, pivots = torch.linalg.lu_factor(hessians)
```

`btrisolve` goes through a helper that takes both. The `info` argument of `btrifact`, a tensor
that it filled in, is reported.
"""

from functools import partial

from torchmigrate.analysis.signatures import Given
from torchmigrate.engine.codemod import Codemod
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Helper

from .._shared.old_functions import OldFunction, always, options, subscribe

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="1.13")

BTRISOLVE = Helper(
    "legacy_btrisolve",
    '''
def legacy_btrisolve(b, LU_data, LU_pivots):
    """The removed `torch.btrisolve`: `b` is a batch of vectors or of matrices."""
    if b.dim() < LU_data.dim():
        x = torch.linalg.lu_solve(LU_data, LU_pivots.contiguous(), b.unsqueeze(-1))
        return x.squeeze(-1).contiguous()
    return torch.linalg.lu_solve(LU_data, LU_pivots.contiguous(), b).contiguous()
''',
)


def factor(function: str, given: Given) -> Code:
    arguments = [given["A"], *options(given, "pivot")]
    return Code(f"$torch.linalg.{function}({{arguments}})", arguments=arguments)


def factorisation(name: str, function: str) -> OldFunction:
    whole = partial(factor, function)
    successor = f"$torch.linalg.{function}"
    return OldFunction(name, "A|input|self * pivot out", Code(successor), whole, is_ours=always)


subscribe(
    codemod,
    factorisation("btrifact", "lu_factor"),
    factorisation("btrifact_with_info", "lu_factor_ex"),
    OldFunction(
        "btrisolve", "b|input|self LU_data LU_pivots * out", BTRISOLVE, required=3, is_ours=always
    ),
    OldFunction(
        "btriunpack", "LU_data LU_pivots unpack_data unpack_pivots", Code("$torch.lu_unpack")
    ),
)
