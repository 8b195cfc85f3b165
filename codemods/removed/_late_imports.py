"""Moves an import that now fails into the functions that need it, so that the others work."""

import ast

from torchmigrate.analysis.conditions import precedes
from torchmigrate.analysis.readers import is_taken_elsewhere, readers
from torchmigrate.analysis.scopes import running_scope
from torchmigrate.analysis.syntax import parent, statement_of
from torchmigrate.rewriting import Edit, insert_before, remove_import

MAX_DEFERRED = 3


def deferred(alias: ast.alias) -> list[Edit]:
    """Import it just before its first uses, if those are few and all in this file's functions."""
    statement, uses = parent(alias), readers(alias)
    if not isinstance(statement, ast.ImportFrom) or not isinstance(parent(statement), ast.Module):
        return []
    statements = dict.fromkeys(map(statement_of, uses))
    users = [user for user in statements if not any(precedes(it, user) for it in statements)]
    in_functions = all(isinstance(running_scope(use), ast.FunctionDef) for use in uses)
    if not 0 < len(users) <= MAX_DEFERRED or not in_functions or is_taken_elsewhere(alias):
        return []
    line = f"from {statement.module} import {ast.unparse(alias)}"
    return [remove_import(alias), *(insert_before(user, line) for user in users)]
