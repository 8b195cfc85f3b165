"""Whether TorchScript compiles a piece of code, which must then keep to its subset of Python."""

import ast
import re

from torchmigrate.analysis import calls
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import calls_in, qualified_name
from torchmigrate.analysis.syntax import (
    AnyFunction,
    argument,
    enclosing_def,
    project_of,
    source_of,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.analysis.walks import reachable
from torchmigrate.sources.project import Project, parsed
from torchmigrate.sources.source import Source

_COMPILERS = ("torch.jit.script", "torch.jit.script_method")
_COMPILING = re.compile(rb"@[\w.]*script|\bscript\(")


def is_scripted(node: ast.AST) -> bool:
    """In a function that is decorated or handed over to be compiled, or one that it calls."""
    project, folder = project_of(node), source_of(node).folder
    related = (source for source in _scripting(project) if project.may_import(source, folder))
    return any(enclosing_def(node) in _compiled_by(source) for source in parsed(related))


@memo
def _scripting(project: Project) -> list[Source]:
    return [source for source, code in project.containing("jit") if _COMPILING.search(code)]


@memo
def _compiled_by(source: Source) -> set[AnyFunction]:
    decorated: list[AnyFunction] = [
        function
        for function in source.index.of_type(ast.FunctionDef)
        if any(qualified_name(each) in _COMPILERS for each in function.decorator_list)
    ]
    handed = (value_of(argument(call, 0, "obj")) for call in calls_in(source, _COMPILERS[0]))
    run = [it.node for value in handed for kind in value for it in calls.functions_run_by(kind)]
    return set(reachable([*decorated, *run], calls.functions_called_in))
