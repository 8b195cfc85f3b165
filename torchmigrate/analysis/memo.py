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


class _Open:
    """Stands on a node in the place of an answer that is not final yet."""

    __slots__ = ("guess", "place", "slot", "subject", "was_guessed")

    def __init__(self, subject: Any, slot: str, place: int, guess: Any) -> None:
        self.subject = subject
        self.slot = slot
        self.place = place
        self.guess = guess
        self.was_guessed = False


class _Solver:
    """Finds fixed points for questions whose answers depend on themselves.

    A question that meets itself gets the previous pass's answer as a guess. As in Tarjan's
    algorithm, the first question of such a cycle repeats it until no guess was wrong, and only
    then do the answers in the cycle become final.
    """

    def __init__(self) -> None:
        self.depth = 0
        self.pending: list[_Open] = []
        self.guesses: dict[tuple[Any, str], Any] = {}
        self.earliest_guessed = _NONE
        self.unsettled = False

    def guess(self, question: _Open) -> Any:
        self.earliest_guessed = min(self.earliest_guessed, question.place)
        question.was_guessed = True
        return question.guess

    def solve(
        self, subject: Any, slot: str, compute: Callable[..., Any], rest: Any, empty: Any
    ) -> Any:
        outer_earliest, outer_unsettled = self.earliest_guessed, self.unsettled
        pending, place = self.pending, len(self.pending)
        guess = self.guesses.pop((subject, slot), empty) if self.guesses else empty
        question = subject.__dict__[slot] = _Open(subject, slot, place, guess)
        pending.append(question)
        self.depth += 1
        try:
            passes = 1
            while True:
                self.earliest_guessed, self.unsettled = _NONE, False
                answer = compute(subject, *rest) if rest else compute(subject)
                self.unsettled |= question.was_guessed and answer != question.guess
                question.guess = answer
                if not self.unsettled or self.earliest_guessed < place or passes == MAX_PASSES:
                    break
                self._forget_from(place + 1)
                question.was_guessed = False
                passes += 1
        except BaseException:
            self._forget_from(place)
            raise
        finally:
            self.depth -= 1
        if self.earliest_guessed < place:
            self.earliest_guessed = min(self.earliest_guessed, outer_earliest)
            self.unsettled |= outer_unsettled
            return answer
        while len(pending) > place:
            settled = pending.pop()
            settled.subject.__dict__[settled.slot] = settled.guess
        self.earliest_guessed, self.unsettled = outer_earliest, outer_unsettled
        if not self.depth:
            self.guesses.clear()
        return answer

    def _forget_from(self, place: int) -> None:
        while len(self.pending) > place:
            question = self.pending.pop()
            self.guesses[question.subject, question.slot] = question.guess
            del question.subject.__dict__[question.slot]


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
                return _solver.guess(answer) if type(answer) is _Open else answer
            if _solver.depth > MAX_DEPTH:
                return too_deep
            return _solver.solve(subject, slot, question, rest, empty)

        return cast("Callable[Ask, Answer]", ask)

    return decorate
