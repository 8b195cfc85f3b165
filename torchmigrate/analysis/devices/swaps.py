"""Layers that a program may wrap or strip after they are built, as LoRA and WeightDrop do."""

import ast
from collections.abc import Iterator

from torchmigrate.analysis import flow
from torchmigrate.analysis.attributes import stores_on_others
from torchmigrate.analysis.classes import class_of_self, is_torch_module, library_bases
from torchmigrate.analysis.devices.building import runs_while_built
from torchmigrate.analysis.kinds import UNKNOWN, Instance, Made, some
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import calls_in, qualified_name
from torchmigrate.analysis.scopes import running_scope
from torchmigrate.analysis.syntax import (
    assigned_value,
    call_of,
    last_name,
    literal,
    parent,
    project_of,
    statement_of,
    targets_of,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.sources.project import Project

_NO_KIND_OF_LAYER = ("Module", "Sequential", "ModuleList", "ModuleDict", "Parameter",
                     "DataParallel")  # fmt: skip
_SETTERS = {
    "setattr": rb"setattr\((?!self,)|setattr\(.*getattr\(|named_children",
    "add_module": rb"named_children",
}


def may_be_wrapped(layer: ast.Call, kind: str) -> bool:
    """Whether another module may take its place. `kind` is its class, such as `Linear`."""
    targets = [it for it in targets_of(statement_of(layer)) if isinstance(it, ast.Attribute)]
    names = {target.attr for target in targets}
    return any(map(_is_wrapped_elsewhere, targets)) or any(
        name in names if isinstance(name, str) else not kinds or kind in kinds
        for name, kinds in _swaps(project_of(layer))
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
    return layer in _stripped(project_of(layer))


@memo
def _stripped(project: Project) -> set[ast.AST | None]:
    tables = (
        table.value
        for source in project.matching("_parameters", rb"del .*\._parameters\[")
        for table in source.index.attributes.get("_parameters", ())
        if isinstance(statement_of(table), ast.Delete)
    )
    owners = (
        owner
        for source in project.mentioning("delattr")
        for call in calls_in(source, "builtins.delattr")
        for owner in call.args[:1]
    )
    return {made for owner in (*tables, *owners) for made, _ in flow.producers(owner)}


@memo
def _swaps(project: Project) -> list[tuple[object, set[str]]]:
    """For each, the attribute's name if it is fixed, and the layers that its function names."""
    return [
        (literal(name), _layers_named_in(running_scope(name)))
        for name, value in _stores_by_name(project)
        if _is_wrapper(value)
    ]


def _stores_by_name(project: Project) -> Iterator[tuple[ast.expr, ast.expr]]:
    """The name and the value, where code replaces a module's part."""
    for word, pattern in _SETTERS.items():
        for source in project.matching(word, pattern):
            for call in filter(None, map(call_of, source.index.mentions(word))):
                owner = getattr(call.func, "value", None) or next(iter(call.args), call)
                if len(call.args) > 1 and not (class_of_self(owner) and runs_while_built(call)):
                    yield call.args[-2], call.args[-1]
    for source in project.matching("_modules", rb"(?<!self)\._modules\[.*\] *=[^=]"):
        for table in source.index.attributes.get("_modules", ()):
            entry = parent(table)
            if isinstance(entry, ast.Subscript) and (value := assigned_value(entry)):
                yield entry.slice, value


def _is_wrapper(module: ast.expr) -> bool:
    """A subclass of one of torch's layers has that layer's weights."""
    value = value_of(module)
    return any(made.name == "torch.nn.Sequential" for made in some(value, Made)) or any(
        is_torch_module(own.node)
        and all(base.split(".")[-1] in _NO_KIND_OF_LAYER for base in library_bases(own.node))
        for own in some(value, Instance)
    )


def _layers_named_in(scope: ast.AST) -> set[str]:
    """Those that `isinstance` asks for, which are then the only ones to be replaced."""
    tests = (it for it in ast.walk(scope) if type(it) is ast.Call)
    asked = (it.args[-1] for it in tests if it.args and last_name(it.func) == "isinstance")
    classes = (qualified_name(node) or "" for each in asked for node in ast.walk(each))
    names = (name.split(".")[-1] for name in classes if name.startswith("torch.nn."))
    return {name for name in names if name not in _NO_KIND_OF_LAYER and not name.islower()}
