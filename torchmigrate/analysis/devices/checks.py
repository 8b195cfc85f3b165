"""Statements that end a block early: exits, and checks of the hardware."""

import ast
import re
from collections.abc import Iterator, Sequence

from torchmigrate.analysis.conditions import Condition, set_by_parent
from torchmigrate.analysis.memo import memo
from torchmigrate.analysis.names import is_call_of
from torchmigrate.analysis.syntax import Def, block_of, last_name, parent, position

_ASKS_HARDWARE = re.compile(r"is_available|device_count|get_device\(|cuda(?![.(])", re.I)
_FOR_CUDA_ONLY = re.compile(r"cuda|gpu|^test_|^setUp", re.I)
_EXITS = ("exit", "_exit", "quit", "skip", "skipTest", "error")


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
    """`assert available`, or an exit where it is not, perhaps after `switch and`."""
    if isinstance(statement, ast.Assert):
        return _asks_for_cuda(statement.test)
    if not isinstance(statement, ast.If):
        return False
    test = statement.test
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) and not statement.orelse:
        test = test.values[-1]
    if statement.orelse and _asks_for_cuda(test):
        is_missing, last = True, statement.orelse[-1]
    else:
        is_negated = isinstance(test, ast.UnaryOp) and _asks_for_cuda(test.operand)
        is_negated |= _counts_gpus(test, "== 0", "< 1")
        is_missing, last = is_negated and not statement.orelse, statement.body[-1]
    return is_missing and _gives_up(last) and "skip" not in ast.unparse(last).lower()


def _asks_for_cuda(test: ast.expr) -> bool:
    return is_call_of(test, "torch.cuda.is_available") or _counts_gpus(test, "> 0", ">= 1")


def _counts_gpus(test: ast.expr, *endings: str) -> bool:
    count = test.left if isinstance(test, ast.Compare) else None
    return is_call_of(count, "torch.cuda.device_count") and ast.unparse(test).endswith(endings)


def demands_cuda(statement: ast.stmt) -> bool:
    """Whether it refuses whatever the options say, which guards nothing: it only fails early."""
    if not refuses_without_cuda(statement) or isinstance(vars(statement)["test"], ast.BoolOp):
        return False
    if isinstance(statement, ast.If) and statement.orelse and _leaves_results(statement.body):
        return False
    holder = parent(statement)
    if isinstance(holder, ast.If):
        return "__main__" in ast.unparse(holder.test)
    return isinstance(holder, ast.Module) or (
        isinstance(holder, Def) and not _FOR_CUDA_ONLY.search(holder.name)
    )


def _leaves_results(branch: Sequence[ast.stmt]) -> bool:
    """Then the code after it would miss them, if it ran without CUDA."""
    return not all(isinstance(statement, ast.Expr) for statement in branch)
