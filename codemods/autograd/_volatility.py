"""Which code ran without a graph because a Variable was volatile."""

import ast
from collections.abc import Iterator, Sequence
from functools import cached_property

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.kinds import UNKNOWN, Function, Made, only, some
from torchmigrate.analysis.memo import recursive
from torchmigrate.analysis.scopes import (
    definitions,
    may_be_parameter,
    owning_scope,
    running_scope,
    scope_of,
)
from torchmigrate.analysis.syntax import (
    AnyFunction,
    ancestors,
    block_of,
    calls_under,
    is_read,
    last_name,
    literal,
    method_name,
    own_nodes,
    parent,
    position,
    receiver,
    returned,
    source_of,
    statement_of,
    yields,
)
from torchmigrate.analysis.tensors.gradients import (
    computed_from,
    cuts_history,
    makes_variable,
    reaches_backward,
    trains,
)
from torchmigrate.analysis.tensors.leaves import weight_verdicts
from torchmigrate.analysis.values import value_of
from torchmigrate.rewriting.layout import indent_of

from ._graphs import may_bring_graph, may_hold_tensor, may_run_layers, operands

_WRAPPED = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.Return,
            ast.If, ast.For, ast.While, ast.Assert)  # fmt: skip


def is_setting(attribute: ast.AST, to: bool) -> bool:
    """`x.volatile = True`, or `False`."""
    statement = parent(attribute)
    return isinstance(statement, ast.Assign) and literal(statement.value) is to


def reads_after(variable: ast.Name) -> list[ast.Name]:
    """The later reads that can see the same value as this one."""
    held, scope = set(definitions(variable)), running_scope(variable)
    return [
        read
        for read in source_of(variable).index.names[variable.id]
        if is_read(read) and position(read) > position(variable) and running_scope(read) is scope
        if held.intersection(definitions(read))
    ]


class Spread:
    """All that is computed from some volatile expressions of one function or module.

    Unless `conditional`, a variable counts only if each assignment that reaches it is volatile.
    Those of the starts that are `running` meet weights whatever their arguments.
    """

    def __init__(
        self, scope: ast.AST, starts: Sequence[ast.AST], running: set[ast.AST], conditional: bool
    ) -> None:
        self.scope = scope
        self._running = running
        self._conditional = conditional
        self._cleared: set[ast.AST] = set(self._reads_after_clearing())
        barred = set(self._cleared)
        self.is_mixed = False
        while True:
            self.volatile = computed_from(starts, barred)
            is_spoilt = self._may_be_rewrapped if conditional else self._is_mixed
            mixed = set(filter(is_spoilt, self.volatile)) - {*starts}
            if not mixed:
                break
            barred |= mixed
            self.is_mixed = True

    def _reads_after_clearing(self) -> Iterator[ast.Name]:
        for attribute in source_of(self.scope).index.attributes.get("volatile", ()):
            if is_setting(attribute, False) and isinstance(attribute.value, ast.Name):
                yield from reads_after(attribute.value)

    def _is_mixed(self, node: ast.AST) -> bool:
        if not isinstance(node, ast.Name) or not is_read(node):
            return False
        return not self.volatile.issuperset(definitions(node))

    def _may_be_rewrapped(self, node: ast.AST) -> bool:
        """As after `if frozen: x = Variable(x.data)`, which clears the flag."""
        held = definitions(node) if self._is_mixed(node) and isinstance(node, ast.Name) else ()
        plain = (parent(each) for each in held if each not in self.volatile)
        values = (each.value for each in plain if isinstance(each, ast.Assign))
        return any(not self.volatile.isdisjoint(ast.walk(value)) for value in values)

    @cached_property
    def recording(self) -> list[ast.stmt]:
        """The statements in which a volatile value meets weights, which now records a graph."""
        met = [*filter(self._meets_weights, self.volatile), *self._running]
        found = {_with_own_lines(statement_of(node)) for node in met}
        return sorted((each for each in found if isinstance(each, _WRAPPED)), key=position)

    def _meets_weights(self, node: ast.AST) -> bool:
        if not isinstance(node, ast.Call | ast.BinOp) or cuts_history(node):
            return False
        given = operands(node)
        if self.volatile.isdisjoint(given):
            return False
        if isinstance(node, ast.Call) and may_run_layers(node):
            return True
        return any(
            any(weight_verdicts(each)) or each in self._tracked
            for each in given
            if each not in self.volatile
        )

    @cached_property
    def _tracked(self) -> set[ast.AST]:
        """What may hold a graph that does not come from a volatile value."""
        plain = (node for node in own_nodes(self.scope) if node not in self.volatile)
        return computed_from(filter(may_bring_graph, plain), self._cleared)

    @cached_property
    def _doubtful(self) -> set[ast.AST]:
        """The same, and the results of calls that may not pass the flag on."""
        calls = (node for node in self.volatile if isinstance(node, ast.Call))
        doubted = [call for call in calls if self._may_drop_flag(call)]
        return self._tracked | computed_from(doubted, self._cleared)

    def _may_drop_flag(self, call: ast.Call) -> bool:
        others = [each for each in operands(call) if each not in self.volatile]
        if len(others) == len(operands(call)) or not may_run_layers(call) or cuts_history(call):
            return False
        if only(value_of(call.func), Made):
            return False  # Each of torch's own layers passed it on.
        is_function = bool(some(value_of(call.func), Function))
        rewraps = any(_rewraps(site.function) for site in sites(call))
        return is_function or rewraps or any(map(may_hold_tensor, others))

    def _is_trained(self, parts: set[ast.AST]) -> bool:
        """What is always volatile can only get to a backward pass if something clears the flag."""
        suspects = self._doubtful if self._conditional else self._doubtful | self.volatile
        return reaches_backward(parts & suspects, self._cleared)

    def can_lose_graph(self, statement: ast.stmt) -> bool:
        """Whether nothing in the statement needs a gradient later."""
        parts = set(ast.walk(vars(statement).get("value") or statement))
        if trains(statement) or self._is_trained(parts):
            return False
        return computed_from(parts & self._tracked, self._cleared).isdisjoint(self._escaping)

    @cached_property
    def _escaping(self) -> list[ast.expr]:
        """What is returned, yielded or stored where it outlives the call."""
        found = []
        for node in own_nodes(self.scope):
            is_stored = isinstance(node, ast.Assign) and any(map(self._outlives, node.targets))
            if is_stored or isinstance(node, ast.Return | ast.Yield):
                found.append(vars(node)["value"])
            elif isinstance(node, ast.Call) and method_name(node) == "append":
                found += node.args if self._outlives(receiver(node)) else ()
        return [value for value in found if value]

    def _outlives(self, holder: ast.AST) -> bool:
        if isinstance(holder, ast.Subscript):
            return self._outlives(holder.value)
        if isinstance(holder, ast.Name):
            is_given = is_read(holder) and may_be_parameter(holder)
            return is_given or owning_scope(holder.id, holder) is not scope_of(holder)
        return isinstance(holder, ast.Attribute)

    @property
    def is_all_inference(self) -> bool:
        """Whether the whole function can do without a graph."""
        return (
            not trains(self.scope)
            and self._tracked.isdisjoint(self._escaping)
            and not self._is_trained(self._doubtful | self.volatile)
            and not any(map(_runs_unseen_code, self._tracked - self.volatile))
        )

    @property
    def is_returned(self) -> bool:
        if not isinstance(self.scope, AnyFunction):
            return False
        results = [each.value for each in yields(self.scope)] or returned(self.scope)
        return bool(results) and all(
            result in self.volatile and result not in self._doubtful for result in results
        )


@recursive(empty=False, too_deep=True)
def _rewraps(function: ast.AST) -> bool:
    """Whether it has a `Variable(x.data)`, also in what it calls."""
    return any(
        (makes_variable(call) and "data" in map(last_name, call.args))
        or any(_rewraps(site.function) for site in sites(call))
        for call in calls_under(function)
    )


def _runs_unseen_code(node: ast.AST) -> bool:
    """A callback, which may well train."""
    is_callback = isinstance(node, ast.Call) and not method_name(node)
    return is_callback and value_of(vars(node)["func"]) == UNKNOWN


def _with_own_lines(statement: ast.stmt) -> ast.stmt:
    """The `if` around an `elif`, or around a statement that shares its line."""
    holder = parent(statement)
    if indent_of(statement) is None and isinstance(holder, ast.If | ast.For | ast.While):
        return _with_own_lines(holder)
    return statement


def neighbours(statements: Sequence[ast.stmt]) -> Iterator[list[ast.stmt]]:
    """The statements, in runs that follow each other in one block, less those inside another."""
    run: list[ast.stmt] = []
    for statement in (each for each in statements if {*statements}.isdisjoint(ancestors(each))):
        block = block_of(statement)
        if run and run[-1] not in block[: block.index(statement)][-1:]:
            yield run
            run = []
        run.append(statement)
    yield from [run] if run else ()
