"""The type tests that notice when a layer gets the class for another number of dimensions."""

import ast

from torchmigrate.analysis.names import references, type_test_of
from torchmigrate.analysis.syntax import position, project_of
from torchmigrate.engine.codemod import Outcomes, Report
from torchmigrate.plan import Effect


def tests_of_class(call: ast.Call, old: str, new: str) -> Outcomes:
    for test in sorted(_tests_naming(call, old) ^ _tests_naming(call, new), key=position):
        yield Report(
            test,
            f"some `{old}` layers must become `{new}`, which this test tells apart",
            "check that it still picks the layers that it should",
            Effect.SILENT,
        )


def _tests_naming(near: ast.AST, cls: str) -> set[ast.Call]:
    return set(filter(None, map(type_test_of, references(project_of(near), cls))))
