"""Elements of tensors that serve as keys of dictionaries and sets."""

import ast

from torchmigrate.analysis.flow import (
    assigned,
)
from torchmigrate.analysis.kinds import UNKNOWN, Items, Tensor, only, some
from torchmigrate.analysis.syntax import (
    comma_separated,
    is_read,
    method_name,
    project_of,
)
from torchmigrate.analysis.tensors.plain import (
    REDUCTIONS,
)
from torchmigrate.analysis.values import value_of, value_of_parts
from torchmigrate.engine.codemod import Fix, Outcomes
from torchmigrate.plan import Effect
from torchmigrate.rewriting import replace

from ._elements import MESSAGE, is_element


def looked_up(key: ast.expr, table: ast.expr) -> Outcomes:
    """A tensor is hashed by its identity, so an element that was just made is never found."""
    if all(isinstance(part, ast.Slice | ast.Constant) for part in comma_separated(key)):
        return
    if isinstance(key, ast.Tuple):
        if only(value_of(table), Items) and _is_hashed(table):
            yield from hashed(key)
    elif some(value_of(key), Tensor) and _is_hashed(table):
        yield from hashed(key)


def hashed(key: ast.expr) -> Outcomes:
    for part in key.elts if isinstance(key, ast.Tuple) else ():
        yield from hashed(part)
    kinds = some(value_of(key), Tensor)
    is_computed = isinstance(key, ast.BinOp) or method_name(key) in REDUCTIONS
    is_new = {kind.rank for kind in kinds} == {0} if is_computed else kinds and is_element(key)
    # Unlike `.item()`, `int` also takes a key that is sometimes a number already.
    if is_new and all(kind.dtype != "float" for kind in kinds):
        yield Fix(key, MESSAGE, replace(key, "$builtins.int({key})", key=key), effect=Effect.CRASH)


def _is_hashed(table: ast.expr) -> bool:
    """A vocabulary is mostly unpickled, so then its class's attribute of that name has to tell."""
    value = value_of(table)
    if value == UNKNOWN and isinstance(table, ast.Attribute):
        namesakes = project_of(table).attributes_named(table.attr)
        stored = [part for each in namesakes if not is_read(each) for part in assigned(each)]
        value = value_of_parts(stored)
        return bool(only(value, Items)) and {each.type for each in some(value, Items)} == {"dict"}
    return any(each.type in ("dict", "set") for each in some(value, Items))
