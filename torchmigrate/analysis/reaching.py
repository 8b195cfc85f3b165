"""Reaching definitions of one variable: which assignments can be the last before each read."""

import ast
from collections.abc import Iterable, Sequence

from torchmigrate.analysis.syntax import Loop, block_of, parent, position, statement_of

State = frozenset[ast.AST]
_NOTHING: State = frozenset()
_EXITS = {ast.Return, ast.Raise, ast.Continue, ast.Break}
_SIMPLE = {ast.Assign, ast.AugAssign, ast.Expr, ast.Return}


def reaching_bindings(
    scope: ast.AST, bindings: Iterable[ast.AST], reads: Iterable[ast.AST]
) -> dict[ast.AST, Sequence[ast.AST]]:
    bindings = list(bindings)
    given = frozenset(binding for binding in bindings if isinstance(binding, ast.arg))
    walk = _Walk(scope, [binding for binding in bindings if binding not in given], reads)
    walk.block(vars(scope)["body"], given)
    return {read: sorted(state, key=position) for read, state in walk.seen.items()}


class _Walk:
    """Runs over only the statements that hold the variable, so cost follows its uses."""

    def __init__(self, scope: ast.AST, stores: list[ast.AST], reads: Iterable[ast.AST]) -> None:
        self.seen: dict[ast.AST, State] = {}
        self._scope = scope
        self._reads: dict[ast.stmt, list[ast.AST]] = {}
        self._stores: dict[ast.stmt, list[ast.AST]] = {}
        self._relevant: dict[int, set[ast.stmt]] = {}
        self._jumps: list[State] = []
        self._after_loop: dict[tuple[ast.stmt, State], State] = {}
        for table, nodes in ((self._reads, reads), (self._stores, stores)):
            for node in nodes:
                statement = statement_of(node)
                table.setdefault(statement, []).append(node)
                self._mark(statement)

    def _mark(self, node: ast.AST) -> None:
        while node is not self._scope:
            if isinstance(node, ast.stmt):
                marked = self._relevant.setdefault(id(block_of(node)), set())
                if node in marked:
                    return
                marked.add(node)
            node = parent(node)

    def block(self, block: list[ast.stmt], state: State) -> State:
        for statement in sorted(self._relevant.get(id(block), ()), key=position):
            is_simple = type(statement) in _SIMPLE
            state = (self._header if is_simple else self._statement)(statement, state)
        if not block or type(block[-1]) not in _EXITS:
            return state
        if isinstance(block[-1], ast.Continue | ast.Break):
            self._jumps.append(state)
        return _NOTHING

    def _statement(self, statement: ast.stmt, state: State) -> State:
        if isinstance(statement, Loop):
            # Each loop is walked twice, which would double the work at every level of nesting.
            if (statement, state) not in self._after_loop:
                self._after_loop[statement, state] = self._loop(statement, state)
            return self._after_loop[statement, state]
        if isinstance(statement, ast.Try | ast.TryStar):
            return self._try(statement, state)
        state = self._header(statement, state)
        if isinstance(statement, ast.If):
            return self.block(statement.body, state) | self.block(statement.orelse, state)
        if isinstance(statement, ast.With | ast.AsyncWith):
            return self.block(statement.body, state)
        if isinstance(statement, ast.Match):
            return state.union(*(self.block(case.body, state) for case in statement.cases))
        return state

    def _header(self, statement: ast.stmt, state: State) -> State:
        stores = self._stores.get(statement)
        if stores:
            state = state.union([store for store in stores if type(parent(store)) is ast.NamedExpr])
        for read in self._reads.get(statement, ()):
            self.seen[read] = self.seen[read] | state if read in self.seen else state
        return frozenset(stores) if stores else state

    def _loop(self, loop: Loop, state: State) -> State:
        outer_jumps, self._jumps = self._jumps, []
        entering = self._header(loop, state)
        after = self.block(loop.body, entering).union(*self._jumps)
        if not after <= entering:
            # A `for` evaluates its iterable once, so only a `while` sees the body's stores.
            if isinstance(loop, ast.While):
                entering = self._header(loop, entering | after)
            elif loop not in self._stores:
                entering |= after
            after = self.block(loop.body, entering).union(*self._jumps)
        self._jumps = outer_jumps
        return after | self.block(loop.orelse, state | after)

    def _try(self, attempt: ast.Try | ast.TryStar, state: State) -> State:
        finished = self.block(attempt.body, state)
        interrupted = self._header(attempt, state | finished)
        handled = [self.block(handler.body, interrupted) for handler in attempt.handlers]
        after = self.block(attempt.orelse, finished).union(*handled)
        return self.block(attempt.finalbody, after | interrupted) if attempt.finalbody else after
