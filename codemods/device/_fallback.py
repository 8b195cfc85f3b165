"""Code that has no equal on other devices runs only where there is CUDA."""

import ast

from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.syntax import parent, project_of
from torchmigrate.rewriting import Code, Edit, replace, wrap_in
from torchmigrate.rewriting.layout import indent_of
from torchmigrate.rewriting.templates import Filling
from torchmigrate.sources.project import Project

AVAILABLE = Code("$torch.cuda.is_available()")


def only_with_cuda(node: ast.expr, otherwise: Filling = "None") -> Edit:
    statement = parent(node)
    if isinstance(statement, ast.Expr) and indent_of(statement) is not None:
        return wrap_in([statement], "if {test}:", test=AVAILABLE)
    return replace(
        node, "{node} if {test} else {other}", node=node, test=AVAILABLE, other=otherwise
    )


def early_check(at: ast.AST) -> Code:
    """For code that may run before the program picks its GPUs: `is_available()` would fix them."""
    return Code("$torch.cuda.device_count() > 0") if _picks_gpus(project_of(at)) else AVAILABLE


@memo
def _picks_gpus(project: Project) -> bool:
    return project.mentions("CUDA_VISIBLE_DEVICES")
