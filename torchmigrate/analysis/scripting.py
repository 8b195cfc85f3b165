"""Whether TorchScript compiles a piece of code, which must then keep to its subset of Python."""

import ast

from torchmigrate.analysis import calls
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import AnyFunction, calls_under, enclosing_def, project_of
from torchmigrate.analysis.walks import reachable
from torchmigrate.sources.project import Project

_COMPILERS = ("torch.jit.script", "torch.jit.script_method")


def is_scripted(node: ast.AST) -> bool:
    """In a function that is decorated to be compiled, or one that such a function calls."""
    return enclosing_def(node) in _scripted_functions(project_of(node))


@memo
def _scripted_functions(project: Project) -> set[AnyFunction]:
    decorated: list[AnyFunction] = [
        function
        for source in project.matching("jit", rb"@[\w.]*script")
        for function in source.index.of_type(ast.FunctionDef)
        if any(qualified_name(each) in _COMPILERS for each in function.decorator_list)
    ]
    return set(reachable(decorated, _called_functions))


def _called_functions(function: AnyFunction) -> list[AnyFunction]:
    return [site.function for call in calls_under(function) for site in calls.sites(call)]
