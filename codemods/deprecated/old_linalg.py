"""Move deprecated linear algebra to `torch.linalg`.

`triangular_solve`, `lu`, `lu_solve` and `chain_matmul` warn that they will be removed, as
`cholesky` and `qr` have been. The two solvers' successors take the right-hand side last.

```diff
-x = torch.lu_solve(targets, lu, pivots)
+x = torch.linalg.lu_solve(lu, pivots, targets)
```

Only forms with an exact equal change. `svd` and `norm` stay: they do not warn, and their
successors give other results for the same arguments.
"""

import ast

from torchmigrate.analysis.release_guards import is_guarded
from torchmigrate.analysis.signatures import Given, can_reorder
from torchmigrate.analysis.syntax import unpacks_arguments
from torchmigrate.engine.codemod import Codemod, Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import Code, replace

from .._shared.old_functions import OldFunction, flag, options, subscribe
from .._shared.triangular import TRIANGULAR_SIGNATURE, solve_triangular

codemod = Codemod(__name__, __doc__, Effect.ADVICE, needs="1.13")


def lu(given: Given) -> Code | None:
    """`lu_factor` would raise for a singular matrix, which `lu` accepted."""
    get_infos = flag(given, "get_infos", False)
    template = "$torch.linalg.lu_factor_ex({arguments})" + ("" if get_infos else "[:2]")
    arguments = [given["A"], *options(given, "pivot")]
    return None if get_infos is None else Code(template, arguments=arguments)


def lu_solve(given: Given) -> Code | None:
    arguments = [given["LU_data"], given["LU_pivots"], given["b"]]
    code = Code("$torch.linalg.lu_solve({arguments})", arguments=arguments)
    return code if can_reorder(*arguments) else None


subscribe(
    codemod,
    OldFunction("triangular_solve", TRIANGULAR_SIGNATURE, first=solve_triangular, required=2),
    OldFunction("lu", "A pivot get_infos", whole=lu),
    OldFunction("lu_solve", "b|input LU_data LU_pivots", whole=lu_solve, required=3),
)


@codemod.on_call("torch.chain_matmul")
def chain(call: ast.Call) -> Outcomes:
    """`multi_dot` refuses a single matrix."""
    if (
        len(call.args) > 1
        and not call.keywords
        and not unpacks_arguments(call)
        and not is_guarded(call)
    ):
        edit = replace(call, "$torch.linalg.multi_dot([{matrices}])", matrices=call.args)
        yield Fix(call, "`torch.chain_matmul` is deprecated", edit)
