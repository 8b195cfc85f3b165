"""Gives a function a `device=None` parameter, and passes it down from callers that have one."""

import ast
from collections.abc import Callable, Sequence
from typing import NamedTuple

from torchmigrate.analysis import calls
from torchmigrate.analysis.classes import class_of
from torchmigrate.analysis.devices.scope import device_in_scope
from torchmigrate.analysis.kinds import Class, Function
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import referents
from torchmigrate.analysis.passing import is_transparent
from torchmigrate.analysis.scopes import running_scope
from torchmigrate.analysis.syntax import (
    AnyFunction,
    Def,
    calls_under,
    keyword,
    last_name,
    literal,
    source_of,
    without_call,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.rewriting import Code, Edit, add_parameter, change_call

from ._variable import NAMES, is_free

Finder = Callable[[ast.Call], Code | str | None]
"""The device that a caller has at its call."""

MAX_FUNCTIONS = 100
_PASS_ARGUMENTS_ON = ("staticmethod", "classmethod", "no_grad", "enable_grad", "lru_cache")
_CALLED_BY_LIBRARIES = ("forward", "backward", "cuda", "cpu", "to", "setUp", "setUpClass")


class Thread(NamedTuple):
    name: str
    edits: Sequence[Edit]
    supplied: bool
    """Whether any caller passes a device."""
    complete: bool
    """Whether no chain of calls in the project ends without one."""


@memo
def thread(function: AnyFunction, find: Finder) -> Thread | None:
    """None if the function cannot take a parameter. Callers without a device stay as they are."""
    name = parameter_name(function)
    if name is None or not isinstance(function, Def):
        return None
    supplies, relays, complete = _search_callers(function, find)
    passing = list(supplies)
    takers = {function: None}
    for call in passing:
        for callee in _callees(call):
            takers[callee] = None
            for relayed in relays.pop(callee, ()):
                passing += [] if relayed in supplies else [relayed]
                supplies[relayed] = str(parameter_name(callee))
    edits = [add_parameter(taker, str(parameter_name(taker))) for taker in takers]
    edits += [
        change_call(call, keywords={str(parameter_name(_callees(call)[0])): device})
        for call, device in supplies.items()
    ]
    return Thread(name, edits, bool(supplies), complete)


def _search_callers(
    function: Def, find: Finder
) -> tuple[dict[ast.Call, Code | str], dict[Def, list[ast.Call]], bool]:
    """The calls that have a device, those whose function must be passed one, and if that is all."""
    supplies: dict[ast.Call, Code | str] = {}
    relays: dict[Def, list[ast.Call]] = {}
    needy, complete = [function], True
    for callee in needy:
        callers = calls.callers(callee)
        complete &= not callers.escapes and len(callers.sites) == len(extensible_calls(callee))
        for call in extensible_calls(callee):
            caller = running_scope(call)
            if device := find(call):
                supplies[call] = device
            elif isinstance(caller, Def) and parameter_name(caller) and len(needy) < MAX_FUNCTIONS:
                relays.setdefault(caller, []).append(call)
                needy += [] if caller in needy else [caller]
            else:
                complete = False
    return supplies, relays, complete


def _callees(call: ast.Call) -> list[Def]:
    return [site.function for site in calls.sites(call) if isinstance(site.function, Def)]


@memo
def extensible_calls(function: Def) -> Sequence[ast.Call]:
    """The calls whose every possible callee, overrides included, can take the same parameter."""
    name = parameter_name(function)
    return [
        site.call
        for site in calls.callers(function).sites
        if _names_its_callee(site.call)
        and all(parameter_name(other.function) == name for other in calls.sites(site.call))
    ]


def _names_its_callee(call: ast.Call) -> bool:
    """A callback may also be a function from outside, which would not know the parameter."""
    callee = value_of(call.func)
    if not all(isinstance(kind, Function | Class) for kind in callee):
        return False
    if isinstance(call.func, ast.Attribute) and not referents(call.func):
        return all(callee.name in (call.func.attr, "__init__") for callee in _callees(call))
    return all(isinstance(found, Def | ast.ClassDef) for found in referents(call.func))


@memo
def parameter_name(function: AnyFunction) -> str | None:
    if not isinstance(function, Def) or not _has_own_signature(function):
        return None
    return next((name for name in NAMES if _is_free(name, function)), None)


def _has_own_signature(function: Def) -> bool:
    """Not one that Python, torch, a test runner or a decorator relies on."""
    name = function.name
    if name.startswith("test_") or (name.endswith("__") and name != "__init__"):
        return False
    decorators = (without_call(each) for each in function.decorator_list)
    plain = all(
        last_name(each) in _PASS_ARGUMENTS_ON or is_transparent(each) for each in decorators
    )
    is_hook = bool(class_of(function)) and name in _CALLED_BY_LIBRARIES
    in_run = source_of(function).path in source_of(function).project.targets
    return plain and in_run and not is_hook and name != "main"


def _is_free(name: str, function: Def) -> bool:
    # Another fix may make the function read a global of that name.
    if not is_free(name, function) or device_in_scope(function.body[0]) == name:
        return False
    if any(map(_reads_all_arguments, calls_under(function))):
        return False
    # `**kwargs` may already carry a value of that name.
    return function.args.kwarg is None or not (
        any(keyword(site.call, name) for site in calls.callers(function).sites)
        or name in {literal(node) for node in ast.walk(function)}
    )


def _reads_all_arguments(call: ast.Call) -> bool:
    return last_name(call.func) in ("locals", "vars", "save_hyperparameters") and not call.args
