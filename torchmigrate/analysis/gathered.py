"""What `*args`, `**kwargs` and the results of `map` hold."""

from __future__ import annotations

import ast

from torchmigrate.analysis import calls, library, values
from torchmigrate.analysis.kinds import UNKNOWN, Function, Kind, Library, Value, each, items, union
from torchmigrate.analysis.library.python import result_of_builtin
from torchmigrate.analysis.scopes import local_readers
from torchmigrate.analysis.syntax import function_of, parameters, parent
from torchmigrate.analysis.torch_names import WRAPPERS


def value_of_gathered(parameter: ast.arg) -> Value:
    """What the callers pass, and anything else. Mere forwarding is not worth the search."""
    function = function_of(parameter)
    is_opened = not all(
        isinstance(parent(use), ast.Starred | ast.keyword)
        for use in local_readers(parameter, parameter.arg)
    )
    sites = calls.callers(function).sites if is_opened else ()
    if parameter is function.args.vararg:
        named = len(parameters(function))
        extra = [given for site in sites for given in site.given[named - site.bound :]]
        return items("tuple", union([UNKNOWN, *map(values.value_of, extra)]))
    fields: dict[str, Value] = {}
    for site in sites:
        for given in site.call.keywords:
            if given.arg and not site.parameter_for(given.value):
                fields[given.arg] = fields.get(given.arg, UNKNOWN) | values.value_of(given.value)
    held = union([UNKNOWN, *fields.values()])
    return items("dict", held, tuple(fields.values()) or None, tuple(fields))


def value_of_map(operands: library.Operands) -> Value:
    def result(function: Kind) -> Value:
        if isinstance(function, Function):
            return values.result_of(function.node)
        if isinstance(function, Library) and function.name in WRAPPERS:
            return library.element(operands.value(1))
        return result_of_builtin(function)

    return items("iterator", each(operands.value(0), result))
