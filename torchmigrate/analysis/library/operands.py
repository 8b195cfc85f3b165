"""A call's arguments, as the rules for library functions see them."""

import ast
from collections.abc import Callable
from typing import Any, NamedTuple

from torchmigrate.analysis.kinds import Value, sole_constant
from torchmigrate.analysis.syntax import NOT_LITERAL, argument, project_of, unpacks_arguments

Evaluate = Callable[[ast.AST | None], Value]


class Operands(NamedTuple):
    call: ast.Call
    evaluate: Evaluate
    added_later: Callable[[], Value]
    """What is put into the result afterwards, if it is a container."""
    skipped: int = 0

    def node(self, index: int | None, *names: str) -> ast.expr | None:
        return argument(self.call, None if index is None else index + self.skipped, *names)

    def value(self, index: int | None, *names: str) -> Value:
        return self.evaluate(self.node(index, *names))

    def constant(self, index: int | None, *names: str, default: Any = NOT_LITERAL) -> Any:
        """The argument's one possible value, or `default` if it is surely not given."""
        if self.lacks(index, *names):
            return default
        return sole_constant(self.value(index, *names))

    def lacks(self, index: int | None, *names: str) -> bool:
        if self.node(index, *names):
            return False
        if index is None:
            return all(given.arg for given in self.call.keywords)
        return not unpacks_arguments(self.call)

    def written_before(self, release: str) -> bool | None:
        return project_of(self.call).written_before(release)

    @property
    def positional(self) -> list[ast.expr]:
        return self.call.args[self.skipped :]

    def after_first(self) -> "Operands":
        """`torch.sum(x, 1)` has the operands of `x.sum(1)`."""
        return Operands(self.call, self.evaluate, self.added_later, self.skipped + 1)

    def of(self, call: ast.Call) -> "Operands":
        """The operands of another call, such as the one that built a layer."""
        return Operands(call, self.evaluate, self.added_later)
