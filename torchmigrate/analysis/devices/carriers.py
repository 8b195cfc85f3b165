"""The ways by which a tensor is handed on that `flow` does not follow."""

import ast
from collections.abc import Iterator

from torchmigrate.analysis import calls, flow
from torchmigrate.analysis.classes import self_attributes
from torchmigrate.analysis.devices.spellings import parameter_defaulting_to
from torchmigrate.analysis.flow import Part, Path
from torchmigrate.analysis.names import qualified_name, readers
from torchmigrate.analysis.syntax import (
    call_given,
    is_read,
    last_name,
    method_called_on,
    method_name,
    parent,
)
from torchmigrate.analysis.torch_names import VARIABLE


def carried_on(node: ast.AST, path: Path) -> Iterator[Part]:
    """By a default, a class attribute, `*args`, `dict`, `get`, `map` or a named tuple."""
    if parameter := parameter_defaulting_to(node):
        yield from (Part(read, path) for read in readers(parameter))
    if call := call_given(node):
        yield from _through(call, node, path)
    if path and (taken := method_called_on(node)) and method_name(taken) in ("pop", "get"):
        yield Part(taken, path[1:])
    above = parent(node)
    if isinstance(above, ast.Assign) and isinstance(cls := parent(above), ast.ClassDef):
        names = [last_name(target) or "" for target in above.targets]
        mentions = (node for name in names for node in self_attributes(cls).get(name, ()))
        yield from (Part(read, path) for read in mentions if is_read(read))
    if path and isinstance(above, ast.Attribute) and is_read(above):
        for maker, _ in flow.producers(node):
            fields = _fields(maker) if isinstance(maker, ast.Call) else []
            if above.attr in fields and path[0] in (None, fields.index(above.attr)):
                yield Part(above, path[1:])


def _through(call: ast.Call, given: ast.AST, path: Path) -> Iterator[Part]:
    for site in calls.sites(call):
        rest = site.function.args.vararg
        if rest and given in call.args and not site.parameter_for(given):
            yield from (Part(read, (None, *path)) for read in readers(rest))
    name, key = qualified_name(call.func), getattr(parent(given), "arg", None)
    is_fallback = method_name(call) in ("get", "setdefault") and call.args[1:] == [given]
    if is_fallback or (name == "builtins.map" and qualified_name(call.args[0]) == VARIABLE):
        yield Part(call, path)
    elif name == "builtins.dict" and key:
        yield Part(call, (None, *path))
    elif fields := _fields(call):
        held = dict(zip(call.args, fields, strict=False))
        field = key or next((held[each] for each in held if each is given), None)
        yield Part(call, (fields.index(field) if field in fields else None, *path))


def _fields(call: ast.Call) -> list[str]:
    """The field names, if the call makes a named tuple."""
    if not isinstance(call.func, ast.Name):
        return []
    for made, _ in flow.origins(call.func) or ():
        if isinstance(made, ast.Call) and qualified_name(made.func) == "collections.namedtuple":
            texts = (node for given in made.args[1:2] for node in ast.walk(given))
            names = " ".join(str(node.value) for node in texts if isinstance(node, ast.Constant))
            return names.replace(",", " ").split()
    return []
