"""Replace `gesv`, `solve`, `trtrs`, `gels` and `lstsq`.

These solvers took the right-hand side first and gave a pair. They were removed between PyTorch
1.2 and 1.13. Their successors in `torch.linalg` take the matrix first and give the solution.

```diff
-weights, _ = torch.solve(targets, gram)
+weights = torch.linalg.solve(gram, targets)
```

A helper keeps the old behaviour where the pair is used or kept, or where the right-hand side may
be a vector, which came back as a column. Least squares always needs one: the rows below its
solution held the residual.
"""

import ast

from torchmigrate.analysis.flow import consumers
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.signatures import Given, can_reorder
from torchmigrate.analysis.syntax import call_given, last_name, literal, parent, project_of
from torchmigrate.analysis.tensors.methods import is_among_tensors_only
from torchmigrate.analysis.tensors.usage import is_surely_tensor
from torchmigrate.analysis.values import tensor_ranks
from torchmigrate.engine.codemod import Codemod
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, Helper

from .._shared.old_functions import OldFunction, always, is_matrix, subscribe
from .._shared.triangular import TRIANGULAR_SIGNATURE, solve_triangular

codemod = Codemod(__name__, __doc__, Effect.CRASH, needs="1.11")

SOLVE = Helper(
    "legacy_solve",
    '''
SolveResult = collections.namedtuple("SolveResult", ["solution", "LU"])


def legacy_solve(b, A):
    """The removed `torch.solve` and `torch.gesv`."""
    b = b.unsqueeze(1) if b.dim() == 1 else b
    while b.dim() < A.dim():
        b = b.unsqueeze(0)
    return SolveResult(torch.linalg.solve(A, b), torch.linalg.lu_factor(A.detach())[0])
''',
    ("collections", "torch"),
)
LSTSQ = Helper(
    "legacy_lstsq",
    '''
LstsqResult = collections.namedtuple("LstsqResult", ["solution", "QR"])


def legacy_lstsq(b, A):
    """The removed `torch.lstsq` and `torch.gels`: rows below the solution hold the residual."""
    b = b.unsqueeze(1) if b.dim() == 1 else b
    rows, columns = A.shape
    if rows < columns:
        return LstsqResult(torch.linalg.pinv(A, rtol=0.0) @ b, torch.geqrf(A.detach().t())[0].t())
    QR, reflectors = torch.geqrf(A.detach())
    rotated = torch.ormqr(QR, reflectors, b.detach(), transpose=True)
    solution = torch.linalg.lstsq(A, b, driver="gels").solution
    return LstsqResult(torch.cat([solution, rotated[columns:]]), QR)
''',
    ("collections", "torch"),
)
TRTRS = Helper(
    "legacy_trtrs",
    '''
def legacy_trtrs(b, A, upper=True, transpose=False, unitriangular=False):
    """The removed `torch.trtrs`: gives the solution and a copy of `A`."""
    b = b.unsqueeze(1) if b.dim() == 1 else b
    matrix, upper = (A.mT, not upper) if transpose else (A, bool(upper))
    x = torch.linalg.solve_triangular(matrix, b, upper=upper, unitriangular=unitriangular)
    return x, A.clone()
''',
)


def solve(given: Given) -> Code | None:
    b, matrix = given["b"], given["A"]
    refused_vectors = project_of(b).written_before("1.0") is False
    # Beside a batch, today's function may take a matrix for a batch of vectors.
    is_broadcast = 3 in tensor_ranks(matrix) and 2 in tensor_ranks(b)
    if can_reorder(b, matrix) and not is_broadcast and (refused_vectors or is_matrix(b)):
        return Code("$torch.linalg.solve({matrix}, {b})", matrix=matrix, b=b)
    return None


def trtrs(given: Given) -> Code | None:
    return solve_triangular(given) if is_matrix(given["b"]) else None


def gives_pair(given: Given) -> bool:
    """Other libraries' `solve` methods give one thing, and are seldom handed a tensor."""
    call = call_given(given["A"]) if "A" in given else None
    if call is None or not project_of(call).written_before("1.13"):
        return False
    parts = [part for use in consumers(call) for part in _first_of_pair(use)]
    if any(last_name(part) == "solution" for part in parts if isinstance(part, ast.Attribute)):
        return True
    return bool(parts) and (
        is_among_tensors_only(call) or any(map(is_surely_tensor, (given["A"], *parts)))
    )


def may_give_pair(given: Given) -> bool:
    """GPyTorch's lazy matrices are used like tensors, and their `solve` gives one thing."""
    call = call_given(given["A"]) if "A" in given else None
    if call is None or project_of(call).written_before("1.12"):
        return True
    return any(map(_first_of_pair, consumers(call)))


def _first_of_pair(result: ast.AST) -> list[ast.AST]:
    """The expressions that read it, if the result is taken apart here."""
    above = parent(result)
    if last_name(above) == "solution" or literal(getattr(above, "slice", None)) == 0:
        return [above]
    pair = above.targets[0] if isinstance(above, ast.Assign) else None
    return [*readers(pair.elts[0])] if isinstance(pair, ast.Tuple) and len(pair.elts) == 2 else []


SIGNATURE = "b|B|input|self A * out"
subscribe(
    codemod,
    OldFunction("gesv", SIGNATURE, SOLVE, first=solve, required=2, is_ours=always),
    OldFunction(
        "solve",
        SIGNATURE,
        SOLVE,
        first=solve,
        required=2,
        is_ours=gives_pair,
        may_be_ours=may_give_pair,
    ),
    OldFunction("gels", SIGNATURE, LSTSQ, required=2, is_ours=always),
    OldFunction("lstsq", SIGNATURE, LSTSQ, required=2, is_ours=gives_pair),
    OldFunction("trtrs", TRIANGULAR_SIGNATURE, TRTRS, first=trtrs, required=2, is_ours=always),
)
