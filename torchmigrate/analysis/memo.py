"""Caches for the questions of the analysis. Answers stand until `forget_answers`."""

import sys
from collections.abc import Callable, Hashable
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar, cast

Ask = ParamSpec("Ask")
Answer = TypeVar("Answer")

MAX_DEPTH = 220
MAX_PASSES = 4
_MISSING = object()
_NONE = sys.maxsize

_erasers: list[Callable[[], None]] = []


def memo(question: Callable[Ask, Answer]) -> Callable[Ask, Answer]:
    """For questions that have no cycles."""
    cached = cache(question)
    _erasers.append(cached.cache_clear)
    return cast("Callable[Ask, Answer]", cached)


def forget_answers() -> None:
    """Let go of the syntax trees that the answers hold."""
    for erase in _erasers:
        erase()


class _Open:
    """Stands in the place of an answer that is not final yet."""

    __slots__ = ("answers", "guess", "key", "place", "was_guessed")

    def __init__(self, answers: dict[Hashable, Any], key: Hashable, place: int, guess: Any) -> None:
        self.answers = answers
        self.key = key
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
        self.guesses: dict[tuple[int, Hashable], Any] = {}
        self.earliest_guessed = _NONE
        self.unsettled = False
        self.unsure_answers = 0

    def guess(self, question: _Open) -> Any:
        self.unsure_answers += 1
        self.earliest_guessed = min(self.earliest_guessed, question.place)
        question.was_guessed = True
        return question.guess

    def solve(
        self, answers: dict[Hashable, Any], key: Hashable, compute: Callable[[Any], Any], empty: Any
    ) -> Any:
        outer_earliest, outer_unsettled = self.earliest_guessed, self.unsettled
        pending, place = self.pending, len(self.pending)
        guess = self.guesses.pop((id(answers), key), empty) if self.guesses else empty
        question = answers[key] = _Open(answers, key, place, guess)
        pending.append(question)
        self.depth += 1
        try:
            passes = 1
            while True:
                self.earliest_guessed, self.unsettled = _NONE, False
                answer = compute(key)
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
            settled.answers[settled.key] = settled.guess
        self.earliest_guessed, self.unsettled = outer_earliest, outer_unsettled
        if not self.depth:
            self.guesses.clear()
        return answer

    def _forget_from(self, place: int) -> None:
        while len(self.pending) > place:
            question = self.pending.pop()
            self.guesses[id(question.answers), question.key] = question.guess
            del question.answers[question.key]


_solver = _Solver()


def recursive(
    empty: Any, too_deep: Any
) -> Callable[[Callable[Ask, Answer]], Callable[Ask, Answer]]:
    """Like `memo`, for questions with cycles. Solving starts from the answer `empty`."""

    def decorate(question: Any) -> Any:
        answers: dict[Hashable, Any] = {}
        _erasers.append(answers.clear)
        takes_one = question.__code__.co_argcount == 1
        compute = question if takes_one else lambda arguments: question(*arguments)

        def ask(key: Hashable) -> Any:
            answer = answers.get(key, _MISSING)
            if answer is not _MISSING:
                return _solver.guess(answer) if type(answer) is _Open else answer
            if _solver.depth > MAX_DEPTH:
                _solver.unsure_answers += 1
                return too_deep
            return _solver.solve(answers, key, compute, empty)

        return wraps(question)(ask if takes_one else lambda *arguments: ask(arguments))

    return decorate


def derived(question: Callable[Ask, Answer]) -> Callable[Ask, Answer]:
    """Like `memo`, for questions that ask `recursive` ones, and leave any cycle to them.

    An answer that rests on a guess is not kept.
    """
    answers: dict[Hashable, Any] = {}
    _erasers.append(answers.clear)
    compute: Any = question

    @wraps(question)
    def ask(*arguments: Hashable) -> Any:
        answer = answers.get(arguments, _MISSING)
        if answer is _MISSING:
            unsure_before = _solver.unsure_answers
            answer = compute(*arguments)
            if _solver.unsure_answers == unsure_before:
                answers[arguments] = answer
        return answer

    return cast("Callable[Ask, Answer]", ask)
