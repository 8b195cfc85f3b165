"""`trtrs` and its later name `triangular_solve`, as `torch.linalg.solve_triangular`."""

from torchmigrate.analysis.signatures import Given, can_reorder
from torchmigrate.rewriting import Code

from .old_functions import flag, options

TRIANGULAR_SIGNATURE = "b|input|self A upper transpose unitriangular * out"


def solve_triangular(given: Given) -> Code | None:
    upper, transpose = flag(given, "upper", True), flag(given, "transpose", False)
    if upper is None or transpose is None or not can_reorder(given["b"], given["A"]):
        return None
    matrix = Code("{matrix}.mT", matrix=given["A"]) if transpose else given["A"]
    triangle = Code(f"upper={upper != transpose}")
    arguments = [matrix, given["b"], triangle, *options(given, "unitriangular")]
    return Code("$torch.linalg.solve_triangular({arguments})", arguments=arguments)
