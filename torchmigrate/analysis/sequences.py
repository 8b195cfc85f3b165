"""The layers that a `Sequential` runs one after another."""

import ast

from torchmigrate.analysis import flow
from torchmigrate.analysis.containers import added_later, contents
from torchmigrate.analysis.syntax import last_name, parent


def layer_before(layer: ast.Call) -> ast.AST | None:
    """The one that is written before it among a call's arguments, or in a list."""
    holder = parent(layer)
    row = holder.args if isinstance(holder, ast.Call) else getattr(holder, "elts", [])
    return row[row.index(layer) - 1] if layer in row[1:] else None


def layers_in(sequence: ast.Call) -> list[ast.AST]:
    """Those that it is made with, then those that are added to it."""
    return [*layers_given(sequence), *(part.node for part in added_later(sequence) if part.node)]


def layers_given(call: ast.Call) -> list[ast.AST]:
    """One by one, in an `OrderedDict`, or as `*layers`."""
    last = call.args[-1] if call.args else None
    if isinstance(last, ast.Call) and last_name(last.func) == "OrderedDict" and last.args:
        return [getattr(pair, "elts", [pair])[-1] for pair in getattr(last.args[0], "elts", ())]
    if not isinstance(last, ast.Starred):
        return list(call.args)
    lists = [maker for maker, _ in flow.producers(last.value) if isinstance(maker, ast.List)]
    parts = (part for each in lists for part in contents(each, (None,)) or ())
    return [
        it for node, path in parts if node for it in (getattr(node, "elts", ()) if path else [node])
    ]
