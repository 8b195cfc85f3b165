"""Calls that compute from a volatile Variable which was left on an object for them."""

import ast
from collections.abc import Iterable, Iterator

from torchmigrate.analysis.calls import functions_called_in, sites
from torchmigrate.analysis.flow import reads_of
from torchmigrate.analysis.syntax import (
    AnyFunction,
    calls_under,
    is_inside,
    is_read,
    own_nodes,
    parent,
    statement_of,
    statements_after,
)
from torchmigrate.analysis.tensors.gradients import trains
from torchmigrate.analysis.walks import reachable

_MAX_FUNCTIONS = 20


def stores_of(values: Iterable[ast.AST]) -> list[ast.Attribute]:
    """The attributes to which these expressions are assigned."""
    given = (above for node in values if type(above := parent(node)) is ast.Assign)
    return [each for above in given for each in above.targets if isinstance(each, ast.Attribute)]


def calls_reading(store: ast.Attribute, after: ast.AST) -> Iterator[ast.Call]:
    """Those that follow a node in its block, until the attribute is set again or code trains."""
    reads = reads_of(store)
    for statement in statements_after(statement_of(after)):
        run = {call: _functions_run_by(call) for call in calls_under(statement)}
        code = [statement, *(function for functions in run.values() for function in functions)]
        if trains(statement) or any(_sets(each, store.attr) for each in code):
            return
        for call, functions in run.items():
            if any(is_inside(read, function) for function in functions for read in reads):
                yield call


def _functions_run_by(call: ast.Call) -> list[AnyFunction]:
    first = [site.function for site in sites(call)]
    return list(reachable(first, functions_called_in, _MAX_FUNCTIONS))


def _sets(code: ast.AST, name: str) -> bool:
    attributes = (node for node in own_nodes(code) if isinstance(node, ast.Attribute))
    return any(node.attr == name and not is_read(node) for node in attributes)
