"""Caches for the questions of the analysis. Answers stand until `forget_answers`."""

import sys
from collections.abc import Callable, Hashable
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar, cast

Ask = ParamSpec("Ask")
Answer = TypeVar("Answer")
Compute = Callable[[Any], Any]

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

    __slots__ = ("answers", "compute", "guess", "key", "passes", "place", "readers")

    def __init__(
        self, answers: dict[Hashable, Any], key: Hashable, compute: Compute, place: int, guess: Any
    ) -> None:
        self.answers = answers
        self.key = key
        self.compute = compute
        self.place = place
        self.guess = guess
        self.passes = 0
        self.readers: list[_Open] = []


class _Solver:
    """Finds fixed points for questions whose answers depend on themselves.

    A question that meets itself gets a guess, and is worked out again if the guess changes. As in
    Tarjan's algorithm, the answers in a cycle become final together, with its first question.
    """

    def __init__(self) -> None:
        self.asking: list[_Open] = []
        self.pending: list[_Open] = []
        self.outdated: list[_Open] = []
        self.earliest_guessed = _NONE
        self.unsure_answers = 0

    def guess(self, question: _Open) -> Any:
        self.unsure_answers += 1
        self.earliest_guessed = min(self.earliest_guessed, question.place)
        question.readers.append(self.asking[-1])
        return question.guess

    def solve(
        self, answers: dict[Hashable, Any], key: Hashable, compute: Compute, empty: Any
    ) -> Any:
        outer_earliest, self.earliest_guessed = self.earliest_guessed, _NONE
        pending, place, outer_outdated = self.pending, len(self.pending), len(self.outdated)
        question = answers[key] = _Open(answers, key, compute, place, empty)
        pending.append(question)
        try:
            self._work_out(question)
            while len(self.outdated) > outer_outdated and self.earliest_guessed >= place:
                again = dict.fromkeys(self.outdated[outer_outdated:])
                del self.outdated[outer_outdated:]
                for each in again:
                    self._work_out(each)
        except BaseException:
            del self.outdated[outer_outdated:]
            while len(pending) > place:
                dropped = pending.pop()
                del dropped.answers[dropped.key]
            raise
        if self.earliest_guessed < place:
            self.earliest_guessed = min(self.earliest_guessed, outer_earliest)
            return self.guess(question)
        while len(pending) > place:
            settled = pending.pop()
            settled.answers[settled.key] = settled.guess
        self.earliest_guessed = outer_earliest
        return question.guess

    def _work_out(self, question: _Open) -> None:
        question.passes += 1
        self.asking.append(question)
        try:
            answer = question.compute(question.key)
        finally:
            self.asking.pop()
        if question.readers and answer != question.guess:
            self.outdated += [each for each in question.readers if each.passes < MAX_PASSES]
            question.readers = []
        question.guess = answer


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
            if len(_solver.asking) > MAX_DEPTH:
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
