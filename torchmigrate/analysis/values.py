"""What an expression is, through assignments, attributes, arguments and returns, across files.

The answer describes the code as it ran on the release that it was written for.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from torchmigrate.analysis import (
    calls,
    containers,
    expressions,
    flow,
    gathered,
    library,
)
from torchmigrate.analysis.annotations import annotated_value
from torchmigrate.analysis.classes import (
    class_of,
    find_method,
    is_autograd_function,
    self_parameter,
)
from torchmigrate.analysis.evidence import (
    is_ruled_out_as_tensor,
    is_used_as_tensor,
    tensor_shown_by_uses,
    with_rank_shown,
    without_changes_in_place,
    without_containers,
)
from torchmigrate.analysis.kinds import (
    NONE,
    NOTHING,
    TENSOR,
    UNKNOWN,
    Class,
    Function,
    Instance,
    Items,
    Kind,
    Library,
    Scalar,
    Tensor,
    Value,
    each,
    items,
    one,
    only,
    sole_constant,
    some,
    union,
)
from torchmigrate.analysis.library.layers import is_module
from torchmigrate.analysis.memo import recursive
from torchmigrate.analysis.names import Referent, qualified_name, referents
from torchmigrate.analysis.parts import Part, unpacked
from torchmigrate.analysis.scopes import definitions, sole_parameter
from torchmigrate.analysis.syntax import (
    AnyFunction,
    Def,
    decorated_with,
    function_of,
    parameters,
    returned,
    yields,
)


def value_of(node: ast.AST | None) -> Value:
    if type(node) is ast.Name:
        return _name(node)
    if type(node) is ast.Constant:
        return value_of_constant(node.value)
    return UNKNOWN if node is None else _computed(node)


def library_name(node: ast.AST) -> str | None:
    """Like `names.qualified_name`, but also through assignments: `act = F.relu`."""
    if name := qualified_name(node):
        return name
    found = only(value_of(node), Library)
    return found[0].name if len(found) == 1 else None


def constant_of(node: ast.AST | None) -> Any:
    """The one constant that an expression always is, else NOT_LITERAL."""
    return sole_constant(value_of(node))


def scalar_types(node: ast.AST | None) -> set[str]:
    """Such as `{"int"}`. Empty unless the expression is surely a Python number, string or None."""
    return {kind.type for kind in only(value_of(node), Scalar)}


def is_tensor(node: ast.AST | None) -> bool:
    """Whether every origin makes a tensor. `tensors.usage.is_surely_tensor` also looks at uses."""
    return bool(only(value_of(node), Tensor))


def tensor_ranks(node: ast.AST | None) -> set[int | None]:
    """Empty unless the expression is surely a tensor. None stands for a rank that is not known."""
    return {kind.rank for kind in only(value_of(node), Tensor)}


def possible_ranks(node: ast.AST | None) -> set[int | None]:
    """The same for the tensors that it may be."""
    return {kind.rank for kind in some(value_of(node), Tensor)}


def users_parameter(node: ast.AST) -> ast.arg | None:
    """The parameter that a name holds, if nothing in the project calls its function."""
    parameter = sole_parameter(node)
    return parameter if parameter and not calls.callers(function_of(parameter)).sites else None


def untraced_parameter(node: ast.AST) -> ast.arg | None:
    """The same, if no use shows what it is either."""
    return users_parameter(node) if value_of(node) - NONE == UNKNOWN else None


def holds_module(node: ast.AST) -> bool:
    """Whether the expression may be a `torch.nn.Module`."""
    return any(map(is_module, value_of(node)))


@recursive(empty=NOTHING, too_deep=UNKNOWN)
def _computed(node: ast.AST) -> Value:
    evaluate = expressions.EVALUATORS.get(type(node))
    return evaluate(node) if evaluate else UNKNOWN


@lru_cache(maxsize=4096, typed=True)
def value_of_constant(constant: object) -> Value:
    kind: Any = "none" if constant is None else type(constant).__name__
    return UNKNOWN if kind in ("complex", "ellipsis") else one(Scalar(kind, constant))


def value_of_parts(parts: Iterable[Part]) -> Value:
    found = []
    for node, path in map(unpacked, parts):
        value = value_of(node)
        for key in path:
            value = library.entry(value, key) if isinstance(key, str) else _element(value, key)
        found.append(value)
    return union(found)


def _element(container: Value, index: int | None) -> Value:
    def held(kind: Kind) -> Value:
        if isinstance(kind, Instance) and (iterator := find_method(kind.node, "__iter__")):
            return library.element(result_of(iterator), index)
        return library.element_of(kind, index)

    return each(container, held)


def value_of_referent(referent: Referent) -> Value:
    if isinstance(referent, ast.AST):
        return value_of_binding(referent)
    return library.named(referent) if isinstance(referent, str) else one(referent)


@recursive(empty=NOTHING, too_deep=UNKNOWN)
def value_of_binding(binding: ast.AST) -> Value:
    if isinstance(binding, Def):
        return one(Function(binding))
    if isinstance(binding, ast.ClassDef):
        return one(Class(binding))
    if isinstance(binding, ast.alias):
        return union(map(value_of_referent, referents(binding))) or UNKNOWN
    if isinstance(binding, ast.arg):
        value = without_containers(binding, _parameter(binding))
    else:
        value = _with_entries_replaced(binding, value_of_parts(flow.assigned(binding)))
    if value >= UNKNOWN and is_used_as_tensor(binding):
        value = value - UNKNOWN | tensor_shown_by_uses(binding)
    return without_changes_in_place(binding, with_rank_shown(binding, value))


def _with_entries_replaced(binding: ast.AST, value: Value) -> Value:
    """After `batch[key] = batch[key].numpy()`, a dict that came with tensors holds other things."""
    tables = [kind for kind in some(value, Items) if kind.type == "dict" and not kind.fields]
    if not any(only(kind.element, Tensor) for kind in tables):
        return value
    added = value_of_parts(containers.added_through(binding))
    others = added.difference(some(added, Tensor))
    return value | items("dict", others) if others else value


def _parameter(parameter: ast.arg) -> Value:
    function = function_of(parameter)
    if parameter in (function.args.vararg, function.args.kwarg):
        return gathered.value_of_gathered(parameter)
    if (cls := class_of(function)) and parameters(function)[:1] == [parameter]:
        if self_parameter(function):
            return one(Instance(cls, exact=False))
        if decorated_with(function, "classmethod"):
            return one(Class(cls))
    elif cls and getattr(function, "name", "") == "backward" and is_autograd_function(cls):
        return TENSOR
    declared = annotated_value(parameter.annotation)
    if declared is not None and declared != TENSOR:
        return declared
    passed = value_of_parts(flow.assigned(parameter))
    return passed - UNKNOWN | declared if declared and passed >= UNKNOWN else passed


@recursive(empty=NOTHING, too_deep=UNKNOWN)
def result_of(function: AnyFunction) -> Value:
    """What calling one of the project's functions gives."""
    if produced := yields(function):
        parts = [Part(each.value, () if type(each) is ast.Yield else (None,)) for each in produced]
        return items("iterator", value_of_parts(parts))
    if results := returned(function):
        return union([value_of(result) for result in results])
    is_abstract = isinstance(function, Def) and isinstance(function.body[-1], ast.Raise | ast.Pass)
    return UNKNOWN if is_abstract else NONE


def _name(node: ast.Name) -> Value:
    """Not cached, as its bindings are."""
    found = referents(node) if type(node.ctx) is ast.Load else definitions(node)
    if len(found) == 1:
        value = value_of_referent(found[0])
    elif found:
        value = union([value_of_referent(referent) for referent in found])
    else:
        return library.named("builtins.xrange") if node.id == "xrange" else UNKNOWN
    if is_ruled_out_as_tensor(node, node):
        return value.difference(some(value, Tensor)) or UNKNOWN
    return value
