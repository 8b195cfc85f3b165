"""Layers that a program may wrap or strip after they are built, as LoRA and WeightDrop do."""

import ast
from typing import NamedTuple

from torchmigrate.analysis import flow
from torchmigrate.analysis.attributes import stores_on_others
from torchmigrate.analysis.classes import class_of_self, is_torch_module, library_bases
from torchmigrate.analysis.devices.building import runs_while_built
from torchmigrate.analysis.kinds import UNKNOWN, Instance, Made, some
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import calls_in, qualified_name
from torchmigrate.analysis.scopes import running_scope
from torchmigrate.analysis.syntax import (
    NOT_LITERAL,
    assigned_value,
    call_of,
    last_name,
    literal,
    parent,
    project_of,
    source_of,
    statement_of,
    targets_of,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.sources.project import Project, parsed_near
from torchmigrate.sources.source import Source

_NO_KIND_OF_LAYER = ("Module", "Sequential", "ModuleList", "ModuleDict", "Parameter",
                     "DataParallel")  # fmt: skip
_SWAPPING = (
    ("setattr", rb"setattr\((?!self,)|setattr\(.*getattr\(|named_children"),
    ("add_module", rb"named_children"),
    ("_modules", rb"(?<!self)\._modules\[.*\] *=[^=]"),
)
_STRIPPING = (("_parameters", rb"del .*\._parameters\["), ("delattr", rb"weight|_parameters"))


def may_be_wrapped(layer: ast.Call, kind: str) -> bool:
    """Whether another module may take its place. `kind` is its class, such as `Linear`."""
    targets = [it for it in targets_of(statement_of(layer)) if isinstance(it, ast.Attribute)]
    names = {target.attr for target in targets}
    return any(map(_is_wrapped_elsewhere, targets)) or any(
        _may_replace(swap, names, kind) and _wraps(swap) for swap in _swaps_near(source_of(layer))
    )


@memo
def _is_wrapped_elsewhere(layer: ast.Attribute) -> bool:
    """As by `model.head = Wrapper(...)` or `model.body[0] = Wrapper(...)`."""
    sources = project_of(layer).matching(layer.attr, rb"\.%s\[.*\] *=[^=]" % layer.attr.encode())
    entries = (parent(it) for each in sources for it in each.index.attributes.get(layer.attr, ()))
    untraced = (it for it in stores_on_others(layer.attr, layer) if value_of(it.value) == UNKNOWN)
    values = map(assigned_value, (*untraced, *(it for it in entries if type(it) is ast.Subscript)))
    return any(map(_is_wrapper, filter(None, values)))


def may_lose_weight(layer: ast.Call) -> bool:
    """As by `del layer._parameters[name]`. The weight is then missing, or left on the CPU."""
    sources = parsed_near(source_of(layer), _spelling(project_of(layer), _STRIPPING))
    return any(layer in _stripped_in(source) for source in sources)


@memo
def _stripped_in(source: Source) -> set[ast.AST | None]:
    tables = source.index.attributes.get("_parameters", ())
    owners = [table.value for table in tables if isinstance(statement_of(table), ast.Delete)]
    for call in calls_in(source, "builtins.delattr"):
        if len(call.args) == 2 and literal(call.args[1]) in ("weight", NOT_LITERAL):
            owners.append(call.args[0])
    layers = (owner for owner in owners if not class_of_self(owner))
    return {made for layer in layers for made, _ in flow.producers(layer)}


class _Swap(NamedTuple):
    """Code that stores a part of a module by name."""

    owner: ast.expr
    name: ast.expr
    value: ast.expr


@memo
def _swaps_near(home: Source) -> list[_Swap]:
    sources = _spelling(home.project, _SWAPPING)
    return [swap for each in parsed_near(home, sources) for swap in _swaps_in(each)]


@memo
def _spelling(project: Project, patterns: tuple[tuple[str, bytes], ...]) -> list[Source]:
    """The sources, not yet parsed, that have one of the words and match its pattern."""
    found = (source for word, pattern in patterns for source in project.sifted(word, pattern))
    return list(dict.fromkeys(found))


@memo
def _swaps_in(source: Source) -> list[_Swap]:
    index = source.index
    found = [
        _Swap(getattr(call.func, "value", call.args[0]), *call.args[-2:])
        for word in ("setattr", "add_module")
        if word == "setattr" or source.has_text("named_children")
        for call in map(call_of, index.mentions(word))
        if call and len(call.args) > 1
    ]
    for table in index.attributes.get("_modules", ()):
        entry = parent(table)
        if isinstance(entry, ast.Subscript) and (value := assigned_value(entry)):
            found.append(_Swap(table.value, entry.slice, value))
    return found


def _may_replace(swap: _Swap, names: set[str], kind: str) -> bool:
    if isinstance(name := literal(swap.name), str):
        return name in names
    kinds = _layers_named_in(running_scope(swap.name))
    return not kinds or kind in kinds


@memo
def _wraps(swap: _Swap) -> bool:
    is_own = class_of_self(swap.owner)
    return _is_wrapper(swap.value) and not (is_own and runs_while_built(swap.owner))


def _is_wrapper(module: ast.expr) -> bool:
    """A subclass of one of torch's layers has that layer's weights."""
    value = value_of(module)
    return any(made.name == "torch.nn.Sequential" for made in some(value, Made)) or any(
        is_torch_module(own.node)
        and all(base.split(".")[-1] in _NO_KIND_OF_LAYER for base in library_bases(own.node))
        for own in some(value, Instance)
    )


@memo
def _layers_named_in(scope: ast.AST) -> set[str]:
    """Those that `isinstance` asks for, which are then the only ones to be replaced."""
    tests = (it for it in ast.walk(scope) if type(it) is ast.Call)
    asked = (it.args[-1] for it in tests if it.args and last_name(it.func) == "isinstance")
    classes = (qualified_name(node) or "" for each in asked for node in ast.walk(each))
    names = (name.split(".")[-1] for name in classes if name.startswith("torch.nn."))
    return {name for name in names if name not in _NO_KIND_OF_LAYER and not name.islower()}
