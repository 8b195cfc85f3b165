"""Where one `device = ...` statement can stand for several places of a function or a script."""

import ast
from collections.abc import Sequence
from typing import NamedTuple

from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.programs import lookups_by_name
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.scopes import bindings_by_scope, owning_scope, running_scope
from torchmigrate.analysis.syntax import (
    Loop,
    ancestors,
    block_of,
    is_inside,
    parent,
    position,
    source_of,
)
from torchmigrate.rewriting import Code, Edit, insert_before
from torchmigrate.rewriting.layout import indent_of, is_elif
from torchmigrate.rewriting.templates import Filling

NAMES = ("device", "torch_device", "target_device")


class Choice(NamedTuple):
    """A device as code, and the edits elsewhere that this code relies on."""

    device: Code | ast.expr | str
    edits: Sequence[Edit] = ()


def set_before(statement: ast.stmt, name: str, device: Filling) -> Choice:
    return Choice(name, [insert_before(statement, "{name} = {device}", name=name, device=device)])


def statement_before(nodes: Sequence[ast.AST], scope: ast.AST) -> ast.stmt | None:
    """The last statement that runs before all the nodes, which are in order, and in no loop."""
    above = [node for node in ancestors(nodes[0]) if isinstance(node, ast.stmt)]
    inside = above[: above.index(scope)] if isinstance(scope, ast.stmt) else above
    found = None
    for statement in reversed(inside):
        block = set(block_of(statement))
        holds_all = all(block.intersection(ancestors(node)) for node in nodes)
        if not holds_all or isinstance(parent(statement), Loop) or is_elif(statement):
            break
        found = statement if indent_of(statement) is not None else found
    return found


@memo
def runs_no_function_before(statement: ast.stmt) -> bool:
    """Whether the top of a file gets to a statement before it can call any of its own functions."""
    source = source_of(statement)
    index = source.index
    defined: list[ast.AST] = [*index.of_type(ast.FunctionDef), *index.of_type(ast.ClassDef)]
    top = [each for each in defined if running_scope(each) is source.tree]
    # A decorator may enter the definition in a registry.
    uses = [use for each in top for use in (*readers(each), *vars(each)["decorator_list"])]
    return not any(
        source_of(use) is source
        and running_scope(use) is source.tree
        and position(use) < position(statement)
        and use not in getattr(parent(use), "bases", ())
        for use in (*uses, *lookups_by_name(source))
    )


def free_name(scope: ast.AST) -> str | None:
    """A name for a device that means nothing else in a function or a module."""
    return next((name for name in NAMES if is_free(name, scope)), None)


def is_free(name: str, scope: ast.AST) -> bool:
    source = source_of(scope)
    if scope in bindings_by_scope(source, name):
        return False
    uses = [use for use in source.index.names.get(name, ()) if is_inside(use, scope)]
    if isinstance(scope, ast.Module):
        return all(owning_scope(name, use) for use in uses)
    return not uses
