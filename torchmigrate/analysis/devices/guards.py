"""Whether code runs only behind a switch that can turn CUDA off.

A switch often comes from options or files that cannot be followed, so its name counts as
evidence.
"""

import ast
import re

from torchmigrate.analysis import calls
from torchmigrate.analysis.classes import class_of
from torchmigrate.analysis.conditions import Condition, negated, recovers_from
from torchmigrate.analysis.devices.checks import conditions_of
from torchmigrate.analysis.devices.gpus import gpu_numbers
from torchmigrate.analysis.devices.own_methods import (
    calls_of_own_method,
    is_only_way_to_move,
    switches_cuda_on,
)
from torchmigrate.analysis.devices.settings import is_left_on, sources_of_setting, truth_on
from torchmigrate.analysis.devices.spellings import cuda_mentions, is_cuda_call
from torchmigrate.analysis.memo import memo, recursive
from torchmigrate.analysis.names import calls_in, is_call_of, qualified_name
from torchmigrate.analysis.programs import programs_with
from torchmigrate.analysis.syntax import (
    AnyFunction,
    Def,
    ancestors,
    calls_under,
    enclosing,
    enclosing_def,
    is_compound,
    last_name,
    literal,
    method_name,
    position,
    source_of,
)
from torchmigrate.sources.source import Source

_MEANS_CPU = re.compile(r"cpu|(?<![a-z])(no|not|disable|without)_?(use_?)?(cuda|gpu)", re.I)
_MEANS_CUDA = re.compile(r"cuda|gpu", re.I)
_HINTS_AT_CUDA = re.compile(
    r"device|nccl|distributed|local_rank|world_size|fp16|(?<![a-z])ddp", re.I
)
# Moves, files and amounts that mention a device without choosing one.
_NO_SWITCH = re.compile(
    r"\.(cuda|cpu)\(|os\.path\..*|\w*per_(gpu|device)\w*|\w*(cpus|cpu_count|(num|n)_cpu)\b", re.I
)
_SKIPS = re.compile(r"(skip|require|only|mark).*(cuda|gpu)", re.I)
_ASKS_MACHINE = re.compile(r"is_available|device_count")
_MAX_STEPS_BACK = 4


@recursive(empty=True, too_deep=False)
def is_behind_switch(node: ast.AST) -> bool:
    return bool(guards_of(node)) or is_protected(node)


def is_protected(node: ast.AST) -> bool:
    """By a `try`, by a decorator that skips a test, or by a guard in every caller."""
    if any(_protects(above, node) for above in ancestors(node)):
        return True
    function = next((above for above in ancestors(node) if isinstance(above, AnyFunction)), None)
    if function is None:
        return False
    if isinstance(function, Def) and function.name == "cuda" and class_of(function):
        if is_only_way_to_move(function):
            return False
        # The callers of one that switches CUDA on are given a guard.
        return switches_cuda_on(function) or all(
            map(is_behind_switch, calls_of_own_method(function))
        )
    sites, escapes = calls.callers(function)
    users = [site.call for site in sites if not _is_outside_test(site.call, function)]
    return bool(users) and not escapes and all(map(is_behind_switch, users))


def _is_outside_test(call: ast.Call, function: AnyFunction) -> bool:
    """That a test is skipped without CUDA does not guard the code that it tests."""
    return source_of(call) is not source_of(function) and any(map(_is_skipped, ancestors(call)))


def _is_skipped(node: ast.AST) -> bool:
    return any(_SKIPS.search(ast.unparse(each)) for each in getattr(node, "decorator_list", ()))


def guards_of(node: ast.AST) -> list[Condition]:
    """The conditions around a node that choose CUDA, innermost first."""
    return [each for each in conditions_of(node) if _is_guard(*each)]


def switches_left_on(node: ast.AST) -> list[Condition]:
    """Those that guard nothing in the project, though its users may turn them off."""
    return [each for each in conditions_of(node) if chooses_cuda(*each) and is_always_passed(*each)]


def is_always_passed(test: ast.expr, outcome: bool) -> bool:
    """A parameter that nothing turns off, or any default in a program that has no other switch."""
    if outcome and is_left_on(test):
        return True
    return truth_on(test, "cpu") is outcome and all(
        map(_insists_on_cuda, programs_with(source_of(test)))
    )


@memo
def _insists_on_cuda(source: Source) -> bool:
    """Whether it never asks the machine, and its switches are on and guard only `.cuda()`."""
    if not source.has_text("cuda"):
        return True
    if calls_in(source, "torch.cuda.device") or len(gpu_numbers(source)) > 1:
        return False  # Such code stays, so its switch is what keeps it off other machines.
    return not _ASKS_MACHINE.search(source.text) and all(
        is_cuda_call(mention) and truth_on(test, "cpu") is outcome
        for mention in cuda_mentions(source)
        for test, outcome in conditions_of(mention)
        if chooses_cuda(test, outcome) and last_name(test) != "is_cuda"
    )


@memo
def _is_guard(test: ast.expr, outcome: bool) -> bool:
    """A name that only hints at CUDA is no switch if the default options pass it without any.

    Nor is one that is always passed.
    """
    if not chooses_cuda(test, outcome) or is_always_passed(test, outcome):
        return False
    text = ast.unparse(test)
    is_hint = _HINTS_AT_CUDA.search(text) and not (_MEANS_CUDA.search(text) or "cpu" in text)
    if not is_hint:
        return True
    is_lookup = isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.In | ast.NotIn)
    return not is_lookup and truth_on(test, "cpu") is not outcome


def _protects(above: ast.AST, node: ast.AST) -> bool:
    if isinstance(above, Def | ast.ClassDef):
        return _is_skipped(above)
    if not isinstance(above, ast.Try) or not above.handlers or len(above.body) > 2:
        return False
    caught = {name for handler in above.handlers for name in recovers_from(handler)}
    is_probe = not any(is_compound(statement) for statement in above.body)
    in_body = position(node) < position(above.handlers[0])
    is_caught = (
        is_probe and in_body and bool({"BaseException", "Exception", "AssertionError"} & caught)
    )
    return is_caught and not _insists_outside(above)


def _insists_outside(attempt: ast.Try) -> bool:
    """Beside a bare `.cuda()`, a `try` is there for some other error."""
    function = enclosing_def(attempt)
    moves = [call for call in calls_under(function or attempt) if method_name(call) == "cuda"]
    tried = {*calls_under(*attempt.body)}
    others = (move for move in moves if move not in tried and not guards_of(move))
    return any(enclosing(move, ast.Try) in (None, attempt) for move in others)


@memo
def chooses_cuda(test: ast.AST, outcome: bool, steps: int = _MAX_STEPS_BACK) -> bool:
    """Whether a test that comes out this way means that CUDA is there or is wanted."""
    if operand := negated(test):
        return chooses_cuda(operand, not outcome, steps)
    if isinstance(test, ast.BoolOp):
        one_suffices = isinstance(test.op, ast.Or) == outcome
        if one_suffices and any(_chooses_cpu(operand, outcome, steps) for operand in test.values):
            return False
        return any(chooses_cuda(operand, outcome, steps) for operand in test.values)
    if isinstance(test, ast.Compare):
        return _comparison_chooses_cuda(test, outcome, steps)
    if qualified_name(test) == "torch.cuda.is_available":
        return False  # Without its brackets it is always true.
    if is_call_of(test, "torch.cuda.is_available", "torch.cuda.device_count"):
        return outcome
    text = _NO_SWITCH.sub("", ast.unparse(test))
    if text.startswith("hasattr(") and "torch" not in text and text.endswith("'cuda')"):
        return False  # It asks whether something is a tensor.
    if _MEANS_CPU.search(text) and "is_available" not in text:
        return not outcome
    if _MEANS_CUDA.search(text) or _HINTS_AT_CUDA.search(text):
        return outcome
    if not steps or not isinstance(test, ast.Name | ast.Attribute | ast.Call):
        return False
    return any(
        chooses_cuda(source, outcome, steps - 1)
        for source in sources_of_setting(test)
        if isinstance(source, ast.expr) and _is_flag(source)
    )


def rules_out_cuda(test: ast.AST, outcome: bool) -> bool:
    """Whether this outcome leads to the branch without CUDA, whatever else the test asks."""
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) == outcome:
        return any(rules_out_cuda(operand, outcome) for operand in test.values)
    return chooses_cuda(test, not outcome)


def _chooses_cpu(test: ast.AST, outcome: bool, steps: int) -> bool:
    return chooses_cuda(test, not outcome, steps) and not chooses_cuda(test, outcome, steps)


def _is_flag(source: ast.expr) -> bool:
    """A tensor made with `.cuda()` or `device=` is no switch, though its code mentions both."""
    if isinstance(source, ast.Call):
        return (
            not source.keywords
            and last_name(source.func) not in ("cuda", "cpu", "to")
            and all(
                isinstance(given, ast.Constant | ast.Name | ast.Attribute) for given in source.args
            )
        )
    return isinstance(source, ast.Name | ast.Attribute | ast.BoolOp | ast.UnaryOp | ast.Compare)


def _comparison_chooses_cuda(test: ast.Compare, outcome: bool, steps: int) -> bool:
    subject, relation, other = test.left, test.ops[0], test.comparators[0]
    if isinstance(subject, ast.Constant):
        subject, other = other, subject
    holds = outcome != isinstance(relation, ast.NotEq | ast.IsNot | ast.NotIn | ast.Lt | ast.LtE)
    value = literal(other)
    if isinstance(relation, ast.Lt | ast.LtE | ast.Gt | ast.GtE) or value is True:
        return chooses_cuda(subject, holds, steps)
    if value in (None, -1, "", "-1") or value is False:
        return chooses_cuda(subject, not holds, steps)
    if value == 0:  # No GPUs, or the first one.
        return chooses_cuda(subject, True, steps)
    if isinstance(value, int):
        return chooses_cuda(subject, holds, steps)
    names_device = chooses_cuda(other, True, 0) or chooses_cuda(other, False, 0)
    return chooses_cuda(other if names_device or isinstance(value, str) else subject, holds, 0)
