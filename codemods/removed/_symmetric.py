"""The gradient of a function that reads one triangle of a symmetric matrix.

Old releases gave all of it to that triangle. It is now shared between the two.
"""

import ast

from torchmigrate.analysis.flow import producers
from torchmigrate.analysis.kinds import Scalar, only
from torchmigrate.analysis.syntax import last_name, project_of
from torchmigrate.analysis.values import value_of
from torchmigrate.rewriting import Code, Helper

MIRROR = Helper(
    "mirror_triangle",
    '''
def mirror_triangle(matrix, upper=True):
    """The symmetric matrix with this triangle, which so receives the whole gradient."""
    if upper:
        return matrix.triu() + matrix.triu(1).mT
    return matrix.tril() + matrix.tril(-1).mT
''',
)
_SYMMETRIC = ("mm", "bmm", "matmul", "eye", "diag", "diag_embed", "detach")
_MAX_DEPTH = 4


def with_old_gradient(matrix: ast.expr, upper: bool, changed_in: str) -> ast.expr | Code:
    if not project_of(matrix).written_before(changed_in) or _is_built_symmetric(matrix, 0):
        return matrix
    side = "" if upper else ", upper=False"
    return Code(f"{{mirror}}({{matrix}}{side})", mirror=MIRROR, matrix=matrix)


def _is_built_symmetric(node: ast.expr, depth: int) -> bool:
    """For sums of products such as `x.t() @ x`, both gradients lead to the same further back."""
    if only(value_of(node), Scalar):
        return True
    made = producers(node) if depth < _MAX_DEPTH else []
    return bool(made) and all(not path and _is_symmetric(maker, depth) for maker, path in made)


def _is_symmetric(maker: ast.AST | None, depth: int) -> bool:
    if isinstance(maker, ast.BinOp):
        operands = (_is_built_symmetric(side, depth + 1) for side in (maker.left, maker.right))
        return isinstance(maker.op, ast.MatMult) or all(operands)
    return isinstance(maker, ast.Call) and last_name(maker.func) in _SYMMETRIC
