"""Replace the old Cholesky and QR functions.

PyTorch 1.2 removed `potrf`, `potrs` and `potri`, which used the upper factor unless told
otherwise; their successors use the lower one. `torch.cholesky` and `torch.qr` raise from 2.14 on.

```diff
-factor = torch.potrf(x.t().mm(x))
+factor = torch.linalg.cholesky(x.t().mm(x), upper=True)
```

`potrs` goes through a helper where its right-hand side may be a vector, which came back as a
column. In code for PyTorch 1.0 or older, `potrf`'s triangle is mirrored first, since it received
the whole gradient then; a matrix that is built from products needs no mirroring.
"""

import ast

from torchmigrate.analysis.signatures import Given
from torchmigrate.analysis.tensors.methods import is_among_tensors_only
from torchmigrate.engine.codemod import Codemod
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Helper

from .._shared.old_functions import OldFunction, always, flag, is_matrix, options, subscribe
from ._symmetric import with_old_gradient

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="1.10")

POTRF = Helper(
    "legacy_potrf",
    '''
def legacy_potrf(a, upper=True):
    """The removed `torch.potrf`."""
    return torch.linalg.cholesky(a, upper=upper)
''',
)
POTRS = Helper(
    "legacy_potrs",
    '''
def legacy_potrs(b, u, upper=True):
    """The removed `torch.potrs`: a vector comes back as a column."""
    return torch.cholesky_solve(b.unsqueeze(1) if b.dim() == 1 else b, u, upper=upper)
''',
)
POTRI = Helper(
    "legacy_potri",
    '''
def legacy_potri(u, upper=True):
    """The removed `torch.potri`."""
    return torch.cholesky_inverse(u, upper=upper)
''',
)
CHOLESKY = Helper(
    "legacy_cholesky",
    '''
def legacy_cholesky(input, upper=False):
    """The removed `torch.cholesky`."""
    return torch.linalg.cholesky(input, upper=upper)
''',
)
QR = Helper(
    "legacy_qr",
    '''
def legacy_qr(input, some=True):
    """The removed `torch.qr`."""
    return torch.linalg.qr(input, mode="reduced" if some else "complete")
''',
)


def upper_by_default(function: str, given: Given, *operands: ast.expr | Code) -> Code:
    upper = [] if flag(given, "upper", True) is False else options(given, "upper")
    default = [] if "upper" in given else [Code("upper=True")]
    arguments = [*operands, *upper, *default]
    return Code(f"$torch.{function}({{arguments}})", arguments=arguments)


def potrs(given: Given) -> Code | None:
    code = upper_by_default("cholesky_solve", given, given["b"], given["u"])
    return code if is_matrix(given["b"]) else None


def potrf(given: Given) -> Code:
    upper, matrix = flag(given, "upper", True), given["a"]
    mirrored = matrix if upper is None else with_old_gradient(matrix, upper, changed_in="1.1")
    return upper_by_default("linalg.cholesky", given, mirrored)


def potri(given: Given) -> Code:
    return upper_by_default("cholesky_inverse", given, given["u"])


def cholesky(given: Given) -> Code:
    return Code("$torch.linalg.cholesky({given})", given=[given["input"], *options(given, "upper")])


def qr(given: Given) -> Code | None:
    some = flag(given, "some", True)
    mode = "" if some else ', mode="complete"'
    return None if some is None else Code(f"$torch.linalg.qr({{it}}{mode})", it=given["input"])


def is_on_tensor(given: Given) -> bool:
    """SymPy's and GPyTorch's matrices have methods of these names too."""
    return "input" in given and is_among_tensors_only(given["input"])


subscribe(
    codemod,
    OldFunction("potrf", "a|input|self upper * out", POTRF, potrf, is_ours=always),
    OldFunction(
        "potrs", "b|input|self u|input2 upper * out", POTRS, potrs, required=2, is_ours=always
    ),
    OldFunction("potri", "u|input|self upper * out", POTRI, potri, is_ours=always),
    OldFunction(
        "cholesky",
        "input|A|self upper * out",
        CHOLESKY,
        cholesky,
        is_ours=is_on_tensor,
        works_until="2.14",
    ),
    OldFunction("qr", "input|self some * out", QR, qr, is_ours=is_on_tensor, works_until="2.14"),
)
