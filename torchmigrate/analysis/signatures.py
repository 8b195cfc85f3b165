"""A call's arguments by name, for a library function whose signature is given as text."""

import ast

from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.syntax import last_name, unpacks_arguments

Given = dict[str, ast.expr]

_CHANGES_STATE = ("rand", "normal", "bernoulli", "multinomial", "sample", "dropout", "pop", "next")


def bind(call: ast.Call, signature: str, *leading: ast.expr) -> Given | None:
    """None if the call does not fit, or unpacks its arguments. `leading` go before its own.

    In a signature such as `input|self upper * out`, `|` adds a spelling and `*` ends the
    parameters that can be given by position.
    """
    by_position = [names.partition("|")[0] for names in signature.partition("*")[0].split()]
    positional = [*leading, *call.args]
    if unpacks_arguments(call) or len(positional) > len(by_position):
        return None
    given = dict(zip(by_position, positional, strict=False))
    known = spellings(signature)
    for named in call.keywords:
        name = known.get(str(named.arg))
        if name is None or name in given:
            return None
        given[name] = named.value
    return given


def spellings(signature: str) -> dict[str, str]:
    """From each keyword that the signature accepts to the parameter's first name."""
    groups = [names.split("|") for names in signature.split()]
    return {spelling: group[0] for group in groups for spelling in group}


def can_reorder(*expressions: ast.expr) -> bool:
    """Whether evaluating them in another order gives the same values and random numbers."""
    return sum(any(map(_may_change_state, ast.walk(each))) for each in expressions) < 2


def _may_change_state(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    name = last_name(node.func) or "_"
    is_plain = isinstance(node.func, ast.Attribute) or qualified_name(node.func)
    on_self = isinstance(node.func, ast.Attribute) and last_name(node.func.value) == "self"
    return not is_plain or on_self or name.endswith("_") or name.startswith(_CHANGES_STATE)
