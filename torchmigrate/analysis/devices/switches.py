"""The program's own switch or GPU option, where code at some place can read it."""

import ast
import re
from collections.abc import Sequence
from typing import NamedTuple

from torchmigrate.analysis.conditions import Condition
from torchmigrate.analysis.devices.gpus import gpu_of
from torchmigrate.analysis.devices.guards import guards_of, switches_left_on
from torchmigrate.analysis.devices.hardcoded import (
    guarded_placements,
    hard_coded,
    hard_codes_a_model,
)
from torchmigrate.analysis.devices.repeating import is_valid_at
from torchmigrate.analysis.devices.scope import is_dotted, variables_given
from torchmigrate.analysis.devices.settings import is_left_on, setting_on, truth_on
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.options import declarations_near
from torchmigrate.analysis.syntax import (
    argument,
    enclosing_def,
    literal,
    method_calls,
    source_of,
)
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


def switch_in_scope(at: ast.AST) -> Switch | None:
    """The condition under which the file's guarded code uses CUDA, if it can be tested here."""
    source = source_of(at)
    for (test, outcome), gpu in () if switches_left_on(at) else _switches(source):
        is_on = truth_on(test, "cuda") is outcome or not hard_codes_a_model(source)
        is_on = is_on or is_left_on(test)
        if is_on and is_valid_at(test, at) and not (gpu and not is_valid_at(gpu, at)):
            checks = truth_on(test, "cpu") is (not outcome)
            return Switch(
                source.text_of(test), outcome, source.text_of(gpu) if gpu else None, checks
            )
    return _declared_switch(at)


@memo
def _switches(source: Source) -> Sequence[tuple[Condition, ast.expr | None]]:
    found: dict[tuple[str, ast.AST | None], tuple[Condition, ast.expr | None]] = {}
    for placement in (*guarded_placements(source), *filter(switches_left_on, hard_coded(source))):
        guard, *others = guards_of(placement) or switches_left_on(placement)
        gpu = gpu_of(placement)
        if (
            not others
            and not _NOT_THE_SWITCH.search(test := ast.unparse(guard.test))
            and "\n" not in source.text_of(guard.test)
        ):
            chosen = (guard, gpu if isinstance(gpu, ast.expr) and is_dotted(gpu) else None)
            found.setdefault((test, enclosing_def(placement)), chosen)
    return list(found.values())


def _declared_switch(at: ast.AST) -> Switch | None:
    """An option such as `--no_cuda`, even one that the program forgot to read."""
    source = source_of(at)
    for option in _OFF_SWITCHES:
        for declaration in declarations_near(source, option):
            is_flag = literal(argument(declaration, None, "action")) == "store_true"
            if is_flag and source_of(declaration) is source and (options := _parsed_options(at)):
                return Switch(f"{options}.{option}", False, None, checks_hardware=False)
    return None


def _parsed_options(at: ast.AST) -> str | None:
    parsers = method_calls(source_of(at), "parse_args")
    names = [
        target for call in parsers for target in variables_given(call) if is_valid_at(target, at)
    ]
    return ast.unparse(names[0]) if len(names) == 1 else None


def gpu_option_in_scope(at: ast.AST) -> str | None:
    """The one option, such as `args.gpu`, by which the file's other placements choose a GPU."""
    return next(
        (ast.unparse(gpu) for gpu in _gpu_option(source_of(at)) if is_valid_at(gpu, at)), None
    )


@memo
def _gpu_option(source: Source) -> Sequence[ast.Attribute]:
    asked = [gpu for gpu in map(gpu_of, hard_coded(source)) if isinstance(gpu, ast.Attribute)]
    is_one = len({ast.unparse(gpu) for gpu in asked}) == 1
    return asked if is_one and setting_on(asked[0], "cuda") <= {0, None} else ()
