"""Follows volatile values from function to function, and turns the graph off where they compute."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from torchmigrate.analysis.calls import callers
from torchmigrate.analysis.conditions import negated
from torchmigrate.analysis.constructors import unpacked_options
from torchmigrate.analysis.flow import bindings_of, producers, reads_of
from torchmigrate.analysis.passing import Site, default_of
from torchmigrate.analysis.scopes import definitions, running_scope
from torchmigrate.analysis.syntax import (
    NOT_LITERAL,
    AnyFunction,
    Def,
    is_inside,
    is_read,
    is_repeatable,
    keyword,
    literal,
    parent,
    position,
    returned,
    statement_of,
)
from torchmigrate.analysis.tensors.gradients import cuts_history, is_without_grad
from torchmigrate.analysis.values import scalar_types
from torchmigrate.rewriting import Code, Edit, insert_before, replace, wrap_in
from torchmigrate.rewriting.layout import indent_of

from ._volatile_state import calls_reading, stores_of
from ._volatility import Spread, neighbours

_MAX_ROUNDS = 6


class Flag(NamedTuple):
    """A value is volatile when the truth of `test` equals `when`. With no test, `when` says.

    With `is_unpacked`, the test is a dictionary of options, and its entry counts.
    """

    test: ast.expr | None
    when: bool = True
    is_unpacked: bool = False

    @staticmethod
    def of(test: ast.expr, when: bool = True) -> Flag:
        if operand := negated(test):
            return Flag.of(operand, not when)
        constant = literal(test)
        return Flag(test, when) if constant is NOT_LITERAL else Flag(None, bool(constant) == when)

    @staticmethod
    def among_keywords(call: ast.Call) -> Flag:
        if named := keyword(call, "volatile"):
            return Flag.of(named.value)
        for options, flag in unpacked_options(call, "volatile"):
            [made, *others] = producers(options)
            is_sole = made.node and not others and is_inside(flag, made.node)
            is_in_reach = running_scope(flag) is running_scope(call) or type(flag) is ast.Constant
            return Flag.of(flag) if is_sole and is_in_reach else Flag(options, is_unpacked=True)
        return Flag(None, False)

    @property
    def text(self) -> str:
        return f"{self.when} {ast.unparse(self.test) if self.test else ''}"

    def seen_from(self, site: Site) -> Flag | None:
        """The same condition in a caller's words; None if it has none for it."""
        if self.test is None:
            return self
        held = definitions(self.test) if isinstance(self.test, ast.Name) else ()
        if len(held) != 1 or not isinstance(held[0], ast.arg):
            return None
        if held[0] is site.function.args.kwarg:
            return Flag.among_keywords(site.call)
        if self.is_unpacked:
            options = site.argument_for(held[0])
            return self._replace(test=options) if isinstance(options, ast.expr) else None
        given = site.argument_for(held[0]) or default_of(held[0])
        return Flag.of(given, self.when) if isinstance(given, ast.expr) else None

    def switch(self) -> Code | None:
        if self.test is None:
            return Code("$torch.no_grad()")
        parts = [self.test]
        if isinstance(self.test, ast.Compare):
            parts = [self.test.left, *self.test.comparators]
        if not all(map(is_repeatable, parts)):
            return None
        if self.is_unpacked:
            return Code('$torch.set_grad_enabled(not {test}.get("volatile"))', test=self.test)
        is_bool = scalar_types(self.test) == {"bool"}
        enabled = "not {test}" if self.when else "{test}" if is_bool else "bool({test})"
        return Code(f"$torch.set_grad_enabled({enabled})", test=self.test)


class Start(NamedTuple):
    """A volatile expression, with the place in the code that set its flag.

    With `reads_state`, it is a call that finds its volatile input on an object.
    """

    mark: ast.AST
    node: ast.AST
    flag: Flag
    reads_state: bool = False


class Flows:
    """`lost` holds the marks that lead to something that is not handled."""

    def __init__(self, starts: Iterable[Start]) -> None:
        self.lost: set[ast.AST] = set()
        self._edits: dict[ast.AST, list[Edit]] = defaultdict(list)
        self._without_graph: set[ast.AST] = set()
        known = dict.fromkeys(starts)
        for _ in range(_MAX_ROUNDS):
            groups = [*_spreads(known)]
            later = [found for group in groups for found in self._onward(*group)]
            if all(found in known for found in later):
                break
            known |= dict.fromkeys(later)
        self._scopes = {spread.scope for spread, _ in groups}
        for spread, members in groups:
            self._turn_off(spread, members)

    def edits_for(self, mark: ast.AST) -> list[Edit]:
        return self._edits[mark]

    def may_reach(self, node: ast.AST) -> bool:
        """A function may be handed any volatile value. The top of a script shows its own."""
        scope = running_scope(node)
        takes_any = self.lost or not isinstance(scope, ast.Module)
        return scope in self._scopes or bool(self._scopes and takes_any)

    def is_without_graph(self, node: ast.AST) -> bool:
        """Whether it has none where it was volatile, also because a caller has turned it off."""
        scope = running_scope(node)
        sites = callers(scope).sites if isinstance(scope, Def) and not self.lost else ()
        calls = [] if scope in self._scopes else [site.call for site in sites]
        return not self._without_graph.isdisjoint([node, *calls])

    def _onward(self, spread: Spread, members: list[Start]) -> Iterator[Start]:
        flag, marks = members[0].flag, dict.fromkeys(start.mark for start in members)
        onward = [(read, flag) for read in _reads_elsewhere(spread)] if flag.test is None else []
        if isinstance(spread.scope, AnyFunction) and spread.is_returned:
            sites = callers(spread.scope).sites
            onward += [(site.call, seen) for site in sites if (seen := flag.seen_from(site))]
            if not sites or not all(map(flag.seen_from, sites)):
                self.lost.update(marks)
        elif isinstance(spread.scope, Def) and not spread.recording:
            made = (result for result in returned(spread.scope) if isinstance(result, ast.Call))
            self.lost.update(() if spread.volatile.isdisjoint(made) else marks)
        yield from (Start(mark, node, seen) for mark in marks for node, seen in onward)
        for call, seen in _calls_on_state(spread, flag):
            yield from (Start(mark, call, seen, reads_state=True) for mark in marks)

    def _turn_off(self, spread: Spread, members: list[Start]) -> None:
        flag, scope = members[0].flag, spread.scope
        due = [each for each in spread.recording if not is_without_grad(_first_part(each))]
        switch = flag.switch() if not isinstance(scope, ast.Lambda) else None
        if due and flag.test is None and _can_decorate(scope) and spread.is_all_inference:
            done, edits = due, [insert_before(statement_of(scope), "@$torch.no_grad()")]
        elif due and flag.test is None and isinstance(scope, ast.Lambda) and spread.is_returned:
            done, edits = due, [replace(scope, "$torch.no_grad()({function})", function=scope)]
        elif switch:
            done = [s for s in due if indent_of(s) is not None and spread.can_lose_graph(s)]
            edits = [wrap_in(run, "with {switch}:", switch=switch) for run in neighbours(done)]
        else:
            done, edits = [], []
        for mark in dict.fromkeys(start.mark for start in members):
            self._edits[mark] += edits
            self.lost.update([mark] if done != due else ())
        if done == due:
            self._without_graph |= spread.volatile


def _first_part(statement: ast.stmt) -> ast.AST:
    return next(ast.iter_child_nodes(statement))


def _can_decorate(scope: ast.AST) -> bool:
    if not isinstance(scope, Def) or scope.name in ("__init__", "forward"):
        return False
    return not scope.decorator_list and indent_of(scope) is not None


def _spreads(starts: Iterable[Start]) -> Iterator[tuple[Spread, list[Start]]]:
    """One for each function and flag."""
    groups: dict[tuple[ast.AST, str], list[Start]] = defaultdict(list)
    for start in starts:
        if start.flag != Flag(None, False):
            groups[running_scope(start.node), start.flag.text].append(start)
    for (scope, _), members in groups.items():
        nodes = [start.node for start in members]
        running = {start.node for start in members if start.reads_state}
        spread = Spread(scope, nodes, running, conditional=members[0].flag.test is not None)
        others = _other_result(scope, spread)
        if (spread.is_mixed or others) and (flag := _branch_flag(nodes)):
            members = [start._replace(flag=flag) for start in members]
            nodes += others
            spread = Spread(scope, nodes, running, conditional=True)
        yield spread, members


def _other_result(scope: ast.AST, spread: Spread) -> list[ast.expr]:
    """The plain one, where a function returns either that or a volatile one."""
    results = returned(scope) if isinstance(scope, Def) else []
    plain = [result for result in results if result not in spread.volatile]
    return plain if len(results) == 2 and len(plain) == 1 and cuts_history(plain[0]) else []


def _branch_flag(nodes: list[ast.AST]) -> Flag | None:
    """The test of an `if` whose one branch makes volatile what the other makes plain."""
    statements = [statement_of(node) for node in nodes]
    branch = parent(statements[0])
    is_plain = all(isinstance(each, ast.Assign | ast.Return) for each in statements)
    if not isinstance(branch, ast.If) or not is_plain:
        return None
    for block, when in ((branch.body, True), (branch.orelse, False)):
        if set(statements) <= set(block) and not any(map(_is_called_on, nodes)):
            return Flag.of(branch.test, when)
    return None


def _is_called_on(node: ast.AST) -> bool:
    return isinstance(parent(node), ast.Call)


def _calls_on_state(spread: Spread, flag: Flag) -> Iterator[tuple[ast.Call, Flag]]:
    """As `self.forward()` after `self.set_input(x, volatile=True)`, here or in a caller."""
    stores = stores_of(spread.volatile)
    sites = callers(spread.scope).sites if stores and isinstance(spread.scope, Def) else ()
    for store in stores:
        places = [(store, flag), *((site.call, flag.seen_from(site)) for site in sites)]
        for after, seen in places:
            yield from ((call, seen) for call in calls_reading(store, after) if seen)


def _reads_elsewhere(spread: Spread) -> Iterator[ast.AST]:
    """Other functions' reads of a global or an attribute that only ever holds volatile values."""
    stores: set[ast.AST] = {
        node for node in spread.volatile if isinstance(node, ast.Name) and not is_read(node)
    }
    stores.update(stores_of(spread.volatile))
    for store in stores:
        for read in reads_of(store):
            if read not in spread.volatile and isinstance(read, ast.Name | ast.Attribute):
                is_elsewhere = running_scope(read) is not spread.scope
                if isinstance(read, ast.Attribute) and not is_elsewhere:
                    yield from [read] if position(read) > position(store) else ()
                elif is_elsewhere and stores.issuperset(bindings_of(read)):
                    yield read
