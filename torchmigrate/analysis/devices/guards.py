"""Whether code runs only behind a switch that can turn CUDA off.

A switch often comes from options or files that cannot be followed, so its name counts as
evidence.
"""

import ast
import re
from collections.abc import Iterator, Sequence

from torchmigrate.analysis import calls
from torchmigrate.analysis.classes import class_of
from torchmigrate.analysis.conditions import Condition, set_by_parent
from torchmigrate.analysis.devices.own_methods import calls_of_own_method, switches_cuda_on
from torchmigrate.analysis.devices.settings import sources_of_setting, truth_on
from torchmigrate.analysis.memo import memo, recursive
from torchmigrate.analysis.names import qualified_name, readers
from torchmigrate.analysis.syntax import (
    AnyFunction,
    Def,
    ancestors,
    block_of,
    enclosing_def,
    last_name,
    literal,
    parent,
    position,
    source_of,
)

_MEANS_CPU = re.compile(r"cpu|(?<![a-z])(no|not|disable|without)_?(use_?)?(cuda|gpu)", re.I)
_MEANS_CUDA = re.compile(r"cuda|gpu", re.I)
_HINTS_AT_CUDA = re.compile(
    r"device|nccl|distributed|local_rank|world_size|fp16|(?<![a-z])ddp", re.I
)
# Moves, files and amounts that mention a device without choosing one.
_NO_SWITCH = re.compile(
    r"\.(cuda|cpu)\(|os\.path\..*|\w*per_(gpu|device)\w*|\w*(cpus|cpu_count|(num|n)_cpu)\b", re.I
)
_ASKS_HARDWARE = re.compile(r"is_available|device_count|get_device\(|cuda(?![.(])", re.I)
_SKIPS = re.compile(r"(skip|require|only|mark).*(cuda|gpu)", re.I)
_FOR_CUDA_ONLY = re.compile(r"cuda|gpu|^test_|^setUp", re.I)
_EXITS = ("exit", "_exit", "quit", "skip", "skipTest", "error")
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


@memo
def _is_guard(test: ast.expr, outcome: bool) -> bool:
    """A name that only hints at CUDA is no switch if the default options pass it without any."""
    if not chooses_cuda(test, outcome):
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
    caught = [
        last_name(handler.type) if handler.type else "Exception" for handler in above.handlers
    ]
    is_probe = not any(hasattr(statement, "body") for statement in above.body)
    in_body = position(node) < position(above.handlers[0])
    return is_probe and in_body and bool({"Exception", "AssertionError"} & set(caught))


def conditions_of(node: ast.AST) -> Iterator[Condition]:
    """Like `conditions_around`, with every early exit and check of the hardware before it."""
    while above := parent(node):
        if isinstance(node, ast.stmt):
            for statement, condition in _checks_in(block_of(node)[0]):
                if position(statement) < position(node):
                    yield condition
        yield from set_by_parent(node)
        node = above


@memo
def _checks_in(first: ast.stmt) -> Sequence[tuple[ast.stmt, Condition]]:
    """The statements of a block that let the rest of it run only on a condition."""
    found = [(statement, _check(statement)) for statement in block_of(first)]
    return [
        (statement, check) for statement, check in found if check and not demands_cuda(statement)
    ]


def _check(statement: ast.stmt) -> Condition | None:
    if isinstance(statement, ast.Assert) and _ASKS_HARDWARE.search(ast.unparse(statement.test)):
        return Condition(statement.test, True)
    if isinstance(statement, ast.If):
        for branch, outcome in ((statement.body, False), (statement.orelse, True)):
            last = branch[-1] if branch else None
            if isinstance(last, ast.Return | ast.Continue | ast.Break) or (
                last and _gives_up(last) and _ASKS_HARDWARE.search(ast.unparse(statement.test))
            ):
                return Condition(statement.test, outcome)
    return None


def _gives_up(statement: ast.stmt) -> bool:
    call = statement.value if isinstance(statement, ast.Expr) else None
    return isinstance(statement, ast.Raise) or (
        isinstance(call, ast.Call) and last_name(call.func) in _EXITS
    )


def refuses_without_cuda(statement: ast.stmt) -> bool:
    """`assert available`, or `if not available:` with an exit, perhaps after `switch and`."""
    if isinstance(statement, ast.Assert):
        return _asks_for_cuda(statement.test)
    if not isinstance(statement, ast.If) or statement.orelse:
        return False
    test, last = statement.test, statement.body[-1]
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        test = test.values[-1]
    is_missing = isinstance(test, ast.UnaryOp) and _asks_for_cuda(test.operand)
    return is_missing and _gives_up(last) and "skip" not in ast.unparse(last).lower()


def _asks_for_cuda(test: ast.expr) -> bool:
    return isinstance(test, ast.Call) and qualified_name(test.func) == "torch.cuda.is_available"


def demands_cuda(statement: ast.stmt) -> bool:
    """Whether it refuses whatever the options say, which guards nothing: it only fails early."""
    if not refuses_without_cuda(statement) or isinstance(vars(statement)["test"], ast.BoolOp):
        return False
    holder = parent(statement)
    if isinstance(holder, ast.If):
        return "__main__" in ast.unparse(holder.test)
    return isinstance(holder, ast.Module) or (
        isinstance(holder, Def) and not _FOR_CUDA_ONLY.search(holder.name)
    )


@memo
def is_entry_point(function: Def) -> bool:
    """A `main`, or a function that the top of its script calls with nothing to pass it."""
    if class_of(function) or enclosing_def(function):
        return False
    uses = readers(function)
    in_script = bool(uses) and all(under_main_check(use) for use in uses)
    return function.name == "main" or (in_script and not function.args.args)


def under_main_check(node: ast.AST) -> bool:
    tests = [above.test for above in ancestors(node) if isinstance(above, ast.If)]
    return any("__main__" in ast.unparse(test) for test in tests)


@memo
def chooses_cuda(test: ast.AST, outcome: bool, steps: int = _MAX_STEPS_BACK) -> bool:
    """Whether a test that comes out this way means that CUDA is there or is wanted."""
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return chooses_cuda(test.operand, not outcome, steps)
    if isinstance(test, ast.BoolOp):
        return any(chooses_cuda(operand, outcome, steps) for operand in test.values)
    if isinstance(test, ast.Compare):
        return _comparison_chooses_cuda(test, outcome, steps)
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
