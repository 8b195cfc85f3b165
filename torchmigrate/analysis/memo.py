"""Caches for questions about a node. Answers are stored on the node and die with its tree."""

import sys
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

Ask = ParamSpec("Ask")
Answer = TypeVar("Answer")

MAX_DEPTH = 300
MAX_PASSES = 4
_MISSING = object()
_NONE = sys.maxsize

Key = tuple[Any, str]


def memo(question: Callable[Ask, Answer]) -> Callable[Ask, Answer]:
    """Cache on the first argument, keyed by the others. For questions that have no cycles."""
    slot = f"{question.__module__}.{question.__name__}"
    compute: Any = question

    def ask_alone(subject: Any) -> Any:
        answer = subject.__dict__.get(slot, _MISSING)
        if answer is _MISSING:
            answer = subject.__dict__[slot] = compute(subject)
        return answer

    def ask(subject: Any, *rest: Hashable) -> Any:
        answers = subject.__dict__.get(slot)
        if answers is None:
            answers = subject.__dict__[slot] = {}
        answer = answers.get(rest, _MISSING)
        if answer is _MISSING:
            answer = answers[rest] = compute(subject, *rest)
        return answer

    chosen = ask_alone if compute.__code__.co_argcount == 1 else ask
    return cast("Callable[Ask, Answer]", wraps(question)(chosen))


class _Solver:
    """Finds fixed points for questions whose answers depend on themselves.

    A question that meets itself gets the previous pass's answer as a guess. As in Tarjan's
    algorithm, the first question of such a cycle repeats it until no guess was wrong, and only
    then do the answers in the cycle become final.
    """

    def __init__(self) -> None:
        self.depth = 0
        self.pending: list[Key] = []
        self.place: dict[Key, int] = {}
        self.guesses: dict[Key, Any] = {}
        self.guessed: set[Key] = set()
        self.earliest_guessed = _NONE
        self.unsettled = False

    def solve(
        self, key: Key, compute: Callable[..., Any], rest: tuple[str, ...], empty: Any
    ) -> Any:
        if (place := self.place.get(key)) is not None:
            self.earliest_guessed = min(self.earliest_guessed, place)
            self.guessed.add(key)
            return self.guesses.get(key, empty)
        outer_earliest, outer_unsettled = self.earliest_guessed, self.unsettled
        place = len(self.pending)
        self.depth += 1
        try:
            for _ in range(MAX_PASSES):
                self._forget_from(place)
                self.place[key] = place
                self.pending.append(key)
                self.earliest_guessed, self.unsettled = _NONE, False
                answer = compute(key[0], *rest)
                if key in self.guessed and answer != self.guesses.get(key, empty):
                    self.unsettled = True
                self.guesses[key] = answer
                if self.earliest_guessed < place or not self.unsettled:
                    break
        except BaseException:
            self._forget_from(place)
            raise
        finally:
            self.depth -= 1
        if self.earliest_guessed >= place:
            for settled in self.pending[place:]:
                settled[0].__dict__[settled[1]] = self.guesses.pop(settled)
            self._forget_from(place)
            self.earliest_guessed, self.unsettled = _NONE, False
        self.earliest_guessed = min(self.earliest_guessed, outer_earliest)
        self.unsettled |= outer_unsettled
        if not self.depth:
            self.guesses.clear()
        return answer

    def _forget_from(self, place: int) -> None:
        while len(self.pending) > place:
            key = self.pending.pop()
            del self.place[key]
            self.guessed.discard(key)


_solver = _Solver()


def recursive(
    empty: Any, too_deep: Any
) -> Callable[[Callable[Ask, Answer]], Callable[Ask, Answer]]:
    """Like `memo`, for questions with cycles. Solving starts from the answer `empty`."""

    def decorate(question: Callable[Ask, Answer]) -> Callable[Ask, Answer]:
        name = f"{question.__module__}.{question.__name__}"

        @wraps(question)
        def ask(subject: Any, *rest: str) -> Any:
            slot = f"{name}{rest}" if rest else name
            answer = subject.__dict__.get(slot, _MISSING)
            if answer is not _MISSING:
                return answer
            if _solver.depth > MAX_DEPTH:
                return too_deep
            return _solver.solve((subject, slot), question, rest, empty)

        return cast("Callable[Ask, Answer]", ask)

    return decorate
