"""Caches for questions about a node. Answers are stored on the node and die with its tree."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

Ask = ParamSpec("Ask")
Answer = TypeVar("Answer")

MAX_DEPTH = 120
MAX_PASSES = 4
_MISSING = object()


def memo(question: Callable[Ask, Answer]) -> Callable[Ask, Answer]:
    """Cache on the first argument, keyed by the others. For questions that have no cycles."""
    slot = f"{question.__module__}.{question.__name__}"
    compute: Any = question

    @wraps(question)
    def ask(subject: Any, *rest: Hashable) -> Any:
        answers = subject.__dict__.get(slot)
        if answers is None:
            answers = subject.__dict__[slot] = {}
        answer = answers.get(rest, _MISSING)
        if answer is _MISSING:
            answer = answers[rest] = compute(subject, *rest)
        return answer

    return cast("Callable[Ask, Answer]", ask)


class _Solver:
    """Finds a fixed point for questions whose answers depend on themselves.

    A question that meets itself gets the previous pass's answer. Whatever used such a guess is
    provisional until the outermost question has been repeated and no guess turned out wrong.
    """

    def __init__(self) -> None:
        self.depth = 0
        self.guesses_used = 0
        self.unsettled = False
        self.provisional: dict[Any, Any] = {}
        self.seen: set[Any] = set()
        self.open: dict[Any, bool] = {}

    def outermost(self, key: Any, compute: Callable[[], Any], empty: Any) -> Any:
        try:
            for _ in range(MAX_PASSES):
                self.unsettled = False
                self.seen.clear()
                answer = self.inner(key, compute, empty)
                if not self.unsettled:
                    break
            for (subject, slot), settled in self.provisional.items():
                subject.__dict__.setdefault(slot, settled)
            return answer
        finally:
            self.provisional.clear()
            self.seen.clear()
            self.open.clear()
            self.depth = 0

    def inner(self, key: Any, compute: Callable[[], Any], empty: Any) -> Any:
        if key in self.seen:
            self.guesses_used += 1
            if key in self.open:
                self.open[key] = True
            return self.provisional.get(key, empty)
        self.seen.add(key)
        self.open[key] = False
        before = self.guesses_used
        self.depth += 1
        answer = compute()
        self.depth -= 1
        was_guessed = self.open.pop(key)
        if self.guesses_used == before:
            key[0].__dict__[key[1]] = answer
        else:
            self.unsettled |= was_guessed and answer != self.provisional.get(key, empty)
            self.provisional[key] = answer
        return answer


_solver = _Solver()


def recursive(
    empty: Any, too_deep: Any
) -> Callable[[Callable[Ask, Answer]], Callable[Ask, Answer]]:
    """Like `memo`, for questions with cycles. Solving starts from the answer `empty`."""

    def decorate(question: Callable[Ask, Answer]) -> Callable[Ask, Answer]:
        name = f"{question.__module__}.{question.__name__}"
        compute: Any = question

        @wraps(question)
        def ask(subject: Any, *rest: str) -> Any:
            slot = f"{name}{rest}" if rest else name
            answer = subject.__dict__.get(slot, _MISSING)
            if answer is not _MISSING:
                return answer
            if _solver.depth > MAX_DEPTH:
                return too_deep
            solve = _solver.inner if _solver.depth else _solver.outermost
            return solve((subject, slot), lambda: compute(subject, *rest), empty)

        return cast("Callable[Ask, Answer]", ask)

    return decorate
