"""Replace `symeig`, `eig` and `matrix_rank`.

They were removed in PyTorch 1.13 and 2.0. `symeig` read the upper triangle, where `linalg.eigh`
reads the lower. `eig` gave real and imaginary parts as two columns, and real, packed vectors,
where `linalg.eig` gives complex tensors.

```diff
-values, vectors = torch.symeig(laplacian, eigenvectors=True)
+values, vectors = torch.linalg.eigh(laplacian, UPLO="U")
```

An eigenvector's sign is arbitrary, and can differ between releases as it does between devices.
In code for PyTorch 1.1 or older, `symeig`'s triangle is mirrored first, since it received the
whole gradient then.
"""

from torchmigrate.analysis.signatures import Given
from torchmigrate.analysis.syntax import literal
from torchmigrate.engine.codemod import Codemod
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Helper

from .._shared.old_functions import OldFunction, always, flag, options, subscribe
from ._symmetric import with_old_gradient

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="1.11")

SYMEIG = Helper(
    "legacy_symeig",
    '''
def legacy_symeig(input, eigenvectors=False, upper=True):
    """The removed `torch.symeig`. The eigenvectors are always computed."""
    return torch.linalg.eigh(input, UPLO="U" if upper else "L")
''',
)
EIG = Helper(
    "legacy_eig",
    '''
EigResult = collections.namedtuple("EigResult", ["eigenvalues", "eigenvectors"])


def legacy_eig(input, eigenvectors=False):
    """The removed `torch.eig`: a conjugate pair of vectors is a real and an imaginary column."""
    if not eigenvectors:
        return EigResult(torch.view_as_real(torch.linalg.eigvals(input)), input.new_empty(0))
    values, vectors = torch.linalg.eig(input)
    packed = torch.where(values.imag < 0, -vectors.imag, vectors.real)
    return EigResult(torch.view_as_real(values), packed)
''',
    ("collections", "torch"),
)
MATRIX_RANK = Helper(
    "legacy_matrix_rank",
    '''
def legacy_matrix_rank(input, tol=None, symmetric=False):
    """The removed `torch.matrix_rank`."""
    if isinstance(tol, bool):
        tol, symmetric = None, tol
    return torch.linalg.matrix_rank(input, atol=tol, hermitian=symmetric)
''',
)


def symmetric(function: str, given: Given) -> Code | None:
    upper = flag(given, "upper", True)
    if upper is None:
        return None
    matrix = with_old_gradient(given["input"], upper, changed_in="1.2")
    triangle = ', UPLO="U"' if upper else ""
    return Code(f"$torch.linalg.{function}({{it}}{triangle})", it=matrix)


def eigenvalues_as_pairs(given: Given) -> Code:
    return Code("$torch.view_as_real($torch.linalg.eigvals({it}))", it=given["input"])


def matrix_rank(given: Given) -> Code | None:
    if "tol" in given and type(literal(given["tol"])) is not float:
        return None
    arguments = [given["input"], *options(given, tol="atol", symmetric="hermitian")]
    return Code("$torch.linalg.matrix_rank({arguments})", arguments=arguments)


subscribe(
    codemod,
    OldFunction(
        "symeig",
        "input|self eigenvectors upper * out",
        SYMEIG,
        whole=lambda given: symmetric("eigh", given),
        first=lambda given: symmetric("eigvalsh", given),
        first_field="eigenvalues",
        is_ours=always,
    ),
    OldFunction(
        "eig",
        "input|a|self eigenvectors * out",
        EIG,
        first=eigenvalues_as_pairs,
        first_field="eigenvalues",
        is_ours=lambda given: bool(given) and flag(given, "eigenvectors", False) is not None,
    ),
    OldFunction("matrix_rank", "input|self tol symmetric * out", MATRIX_RANK, matrix_rank),
)
