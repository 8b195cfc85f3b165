"""Which code ran without a graph because a Variable was volatile."""

import ast
from collections.abc import Iterator, Sequence
from functools import cached_property

from torchmigrate.analysis.calls import sites
from torchmigrate.analysis.derivation import backward_calls, cuts_history, derived, trains
from torchmigrate.analysis.kinds import Class, Items, Tensor, Unknown, some
from torchmigrate.analysis.library.tables import words
from torchmigrate.analysis.names import qualified_name
from torchmigrate.analysis.scopes import definitions, running_scope
from torchmigrate.analysis.syntax import (
    AnyFunction,
    block_of,
    is_read,
    literal,
    method_name,
    own_nodes,
    parent,
    position,
    receiver,
    returned,
    source_of,
    statement_of,
)
from torchmigrate.analysis.values import value_of

from ._weights import weight_verdicts

_SIMPLE = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.Return)
_NEVER_LAYERS = words("""
    cuda cpu to format append view long float type update squeeze unsqueeze max sum mean contiguous
    t transpose
""")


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
    """

    def __init__(self, scope: ast.AST, starts: Sequence[ast.AST], conditional: bool) -> None:
        self.scope = scope
        barred: set[ast.AST] = set(self._reads_after_clearing())
        self.is_mixed = False
        while True:
            self.volatile = derived(starts, barred)
            mixed = set() if conditional else set(filter(self._is_mixed, self.volatile)) - {*starts}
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

    @cached_property
    def recording(self) -> list[ast.stmt]:
        """The statements in which a volatile value meets weights, which now records a graph."""
        found = {statement_of(node) for node in self.volatile if self._meets_weights(node)}
        return sorted((each for each in found if isinstance(each, _SIMPLE)), key=position)

    def _meets_weights(self, node: ast.AST) -> bool:
        if not isinstance(node, ast.Call | ast.BinOp) or cuts_history(node):
            return False
        operands = _operands(node)
        if self.volatile.isdisjoint(operands):
            return False
        if isinstance(node, ast.Call) and _may_run_layers(node):
            return True
        return any(
            any(weight_verdicts(each)) or self.has_history(each)
            for each in operands
            if each not in self.volatile
        )

    def has_history(self, node: ast.AST, seen: frozenset[ast.AST] = frozenset()) -> bool:
        """Whether some of the value may be computed from weights without being volatile."""
        if node in seen or len(seen) > 12 or cuts_history(node):
            return False
        if isinstance(node, ast.Name) and is_read(node):
            return _may_hold_tensor(node) and any(
                self._was_given_history(binding, seen | {node})
                for binding in definitions(node)
                if running_scope(binding) is self.scope
            )
        if isinstance(node, ast.Call | ast.BinOp) and node not in self.volatile:
            if not _may_hold_tensor(node):
                return False
            if isinstance(node, ast.Call) and _may_run_layers(node):
                return True
            if any(any(weight_verdicts(each)) for each in _operands(node)):
                return True
        return any(self.has_history(each, seen) for each in _operands(node))

    def _was_given_history(self, binding: ast.AST, seen: frozenset[ast.AST]) -> bool:
        if binding in self.volatile:
            return False
        if isinstance(binding, ast.arg):
            return True
        statement = statement_of(binding)
        value = getattr(statement, "iter", None) or getattr(statement, "value", None)
        return value is not None and self.has_history(value, seen)

    def can_lose_graph(self, statement: ast.stmt) -> bool:
        """Whether nothing else in the statement needs a gradient later."""
        value = vars(statement)["value"]
        if trains(statement):
            return False
        if not self.has_history(value):
            return True
        later = derived([value])
        return not any(backward_calls(later)) and later.isdisjoint(self._escaping)

    @cached_property
    def _escaping(self) -> list[ast.expr]:
        """What is returned, yielded or stored on an object."""
        found = []
        for node in own_nodes(self.scope):
            is_stored = isinstance(node, ast.Assign) and any(
                isinstance(target, ast.Attribute) for target in node.targets
            )
            if is_stored or isinstance(node, ast.Return | ast.Yield):
                found.append(vars(node)["value"])
            elif isinstance(node, ast.Call) and method_name(node) == "append":
                found += node.args if isinstance(receiver(node), ast.Attribute) else ()
        return [value for value in found if value]

    @property
    def is_all_inference(self) -> bool:
        """Whether the whole function can do without a graph."""
        return not trains(self.scope) and not any(map(self.has_history, self._escaping))

    @property
    def is_returned(self) -> bool:
        results = returned(self.scope) if isinstance(self.scope, AnyFunction) else []
        return bool(results) and all(
            result in self.volatile and not self.has_history(result) for result in results
        )


def neighbours(statements: Sequence[ast.stmt]) -> Iterator[list[ast.stmt]]:
    """The statements, in runs that follow each other in one block."""
    run: list[ast.stmt] = []
    for statement in statements:
        block = block_of(statement)
        if run and run[-1] not in block[: block.index(statement)][-1:]:
            yield run
            run = []
        run.append(statement)
    yield from [run] if run else ()


def _operands(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, ast.Call):
        owner = [receiver(node)] if method_name(node) and not _may_run_layers(node) else []
        return [*owner, *node.args, *(given.value for given in node.keywords)]
    if isinstance(node, ast.Attribute):
        return []
    return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]


def _may_run_layers(call: ast.Call) -> bool:
    if qualified_name(call.func) or some(value_of(call.func), Class):
        return False
    if sites(call) or not method_name(call):
        return True
    owner = value_of(receiver(call))
    if some(owner, Tensor) or some(owner, Items):
        return False
    return method_name(call) not in _NEVER_LAYERS


def _may_hold_tensor(node: ast.AST) -> bool:
    return any(isinstance(kind, Tensor | Unknown | Items) for kind in value_of(node))
