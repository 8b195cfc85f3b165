"""The device, or the switch that chooses it, that code already holds at some place."""

import ast
import re
from collections.abc import Sequence
from typing import NamedTuple

from torchmigrate.analysis import flow
from torchmigrate.analysis.conditions import Condition
from torchmigrate.analysis.devices.guards import guards_of
from torchmigrate.analysis.devices.hardcoded import gpu_of, guarded_placements, hard_coded
from torchmigrate.analysis.devices.repeating import is_valid_at
from torchmigrate.analysis.devices.settings import setting_on, sources_of_setting, truth_on
from torchmigrate.analysis.devices.spellings import (
    device_argument,
    is_cuda_call,
    is_cuda_name,
    is_device_object,
)
from torchmigrate.analysis.kinds import Made, Tensor, some
from torchmigrate.analysis.library.layers import is_module
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import calls_in, readers
from torchmigrate.analysis.options import declarations_of
from torchmigrate.analysis.scopes import owning_scope
from torchmigrate.analysis.syntax import (
    ancestors,
    argument,
    call_of,
    enclosing_def,
    is_read,
    last_name,
    literal,
    parent,
    receiver,
    source_of,
)
from torchmigrate.analysis.values import value_of
from torchmigrate.sources.source import Source

# Tests of one tensor, of how many GPUs to use, or of the hardware alone are no switch.
_NOT_THE_SWITCH = re.compile(
    r"\.is_cuda|get_device|isinstance|multi|parallel|distributed|rank|world|fp16|ddp|> 1|>= 2"
    r"|^\S*is_available\(\)$"
)
_OFF_SWITCHES = ("no_cuda", "nocuda", "disable_cuda", "no_gpu", "cpu", "use_cpu")


class Switch(NamedTuple):
    """The program uses CUDA where `test`, as code, comes out as `outcome`."""

    test: str
    outcome: bool
    gpu: str | None
    checks_hardware: bool


def device_in_scope(at: ast.AST) -> str | None:
    """The nearest variable that holds the program's device, unless there are several."""
    by_scope: dict[ast.AST | None, set[str]] = {}
    for holder in _holders(source_of(at)):
        if is_valid_at(holder, at) and _is_the_accelerator(holder):
            by_scope.setdefault(owning_scope(_root(holder), at), set()).add(_code(holder))
    nearest = next((by_scope[scope] for scope in (*ancestors(at), None) if scope in by_scope), ())
    return next(iter(nearest)) if len(nearest) == 1 else None


def _code(node: ast.AST) -> str:
    return node.arg if isinstance(node, ast.arg) else ast.unparse(node)


def _root(node: ast.AST) -> str:
    return _code(node).partition(".")[0]


def _is_dotted(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) or (
        isinstance(node, ast.Attribute) and _is_dotted(node.value)
    )


@memo
def _holders(source: Source) -> Sequence[ast.AST]:
    """Variables that are given a device, or that torch is given as one."""
    index = source.index
    found: list[ast.AST] = []
    for call in calls_in(source, "torch.device"):
        found += _targets(call)
    for node in guarded_placements(source):
        found += _targets(node) if is_cuda_name(node) else ()
    takers = [
        *map(call_of, index.attributes.get("to", ())),
        *map(parent, index.keywords.get("device", ())),
    ]
    given = [device_argument(call) for call in takers if isinstance(call, ast.Call)]
    found += [node for node in given if node and _is_dotted(node) and _holds_device(node)]
    found += filter(_is_device_parameter, index.declarations.get("device", ()))
    known = {_code(node) for node in found}
    for store in index.attributes.get("device", ()):
        value = getattr(parent(store), "value", None)
        found += [store] if not is_read(store) and value and _code(value) in known else ()
    distinct = {(_code(node), enclosing_def(node)): node for node in reversed(found)}
    return list(distinct.values())


def _targets(value: ast.AST) -> list[ast.expr]:
    while isinstance(parent(value), ast.IfExp):
        value = parent(value)
    statement = parent(value)
    return [*filter(_is_dotted, statement.targets)] if isinstance(statement, ast.Assign) else []


def _holds_device(node: ast.expr) -> bool:
    """`.to(x)` also takes dtypes and tensors, and `x.device` may be any tensor's."""
    if isinstance(node, ast.Attribute) and node.attr == "device":
        return any(sources_of_setting(node)) and not some(value_of(node.value), Tensor)
    made = some(value_of(node), Made)
    is_named_so = "device" in str(last_name(node)).lower()
    return is_named_so or any(kind.name == "torch.device" for kind in made)


def _is_device_parameter(binding: ast.AST) -> bool:
    if not isinstance(binding, ast.arg):
        return False
    given = [node for node, _ in flow.assigned(binding) if node]
    return any(
        is_device_object(made) for node in given for made, _ in flow.producers(node) if made
    ) or not (given or readers(binding))


def _given_to(holder: ast.AST) -> Sequence[ast.AST | None]:
    return [holder] if is_read(holder) else [node for node, _ in flow.assigned(holder)]


@memo
def _is_the_accelerator(holder: ast.AST) -> bool:
    """Whether what was on CUDA stays there when it follows this variable."""
    given = [node for node in _given_to(holder) if node]
    makers = [made for node in given for made, _ in flow.producers(node) if made]
    if any(_is_of_a_tensor(made) for made in makers):
        return False
    names = {name for node in given for name in setting_on(node, "cuda")}
    if "cpu" not in names or None in names:
        return None not in names
    is_fixed = all(
        literal(device_argument(made) if isinstance(made, ast.Call) else made) == "cpu"
        for made in makers
    )
    return not is_fixed and not _hard_codes_a_model(source_of(holder))


def _is_of_a_tensor(node: ast.AST) -> bool:
    """Such a device is where one tensor is, which may be the very one that is being moved."""
    return last_name(node) == "device" and not any(sources_of_setting(node))


@memo
def _hard_codes_a_model(source: Source) -> bool:
    """Then a switch that is off by default was not what decided where the model ran."""
    owners = [
        receiver(node)
        for node in hard_coded(source)
        if isinstance(node, ast.Call) and is_cuda_call(node)
    ]
    return any(
        any(map(is_module, value_of(owner))) or isinstance(parent(parent(parent(owner))), ast.Expr)
        for owner in owners
    )


def switch_in_scope(at: ast.AST) -> Switch | None:
    """The condition under which the file's guarded code uses CUDA, if it can be tested here."""
    source = source_of(at)
    for (test, outcome), gpu in _switches(source):
        is_on = truth_on(test, "cuda") is outcome or not _hard_codes_a_model(source)
        if is_on and is_valid_at(test, at) and not (gpu and not is_valid_at(gpu, at)):
            checks = truth_on(test, "cpu") is (not outcome)
            return Switch(
                source.text_of(test), outcome, source.text_of(gpu) if gpu else None, checks
            )
    return _declared_switch(at)


@memo
def _switches(source: Source) -> Sequence[tuple[Condition, ast.expr | None]]:
    found: dict[tuple[str, ast.AST | None], tuple[Condition, ast.expr | None]] = {}
    for placement in guarded_placements(source):
        guard, *others = guards_of(placement)
        gpu = gpu_of(placement)
        if (
            not others
            and not _NOT_THE_SWITCH.search(test := ast.unparse(guard.test))
            and "\n" not in source.text_of(guard.test)
        ):
            chosen = (guard, gpu if isinstance(gpu, ast.expr) and _is_dotted(gpu) else None)
            found.setdefault((test, enclosing_def(placement)), chosen)
    return list(found.values())


def _declared_switch(at: ast.AST) -> Switch | None:
    """An option such as `--no_cuda`, even one that the program forgot to read."""
    source = source_of(at)
    for option in _OFF_SWITCHES:
        for declaration in declarations_of(source.project, option):
            is_flag = literal(argument(declaration, None, "action")) == "store_true"
            if is_flag and source_of(declaration) is source and (options := _parsed_options(at)):
                return Switch(f"{options}.{option}", False, None, checks_hardware=False)
    return None


def _parsed_options(at: ast.AST) -> str | None:
    parsers = filter(None, map(call_of, source_of(at).index.attributes.get("parse_args", ())))
    names = [target for call in parsers for target in _targets(call) if is_valid_at(target, at)]
    return _code(names[0]) if len(names) == 1 else None


def gpu_option_in_scope(at: ast.AST) -> str | None:
    """The one option, such as `args.gpu`, by which the file's other placements choose a GPU."""
    return next((_code(gpu) for gpu in _gpu_option(source_of(at)) if is_valid_at(gpu, at)), None)


@memo
def _gpu_option(source: Source) -> Sequence[ast.Attribute]:
    asked = [gpu for gpu in map(gpu_of, hard_coded(source)) if isinstance(gpu, ast.Attribute)]
    is_one = len({_code(gpu) for gpu in asked}) == 1
    return asked if is_one and setting_on(asked[0], "cuda") <= {0, None} else ()
