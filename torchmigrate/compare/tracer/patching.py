"""Wraps torch's functions, and finds the user's code that called them."""

import functools
import os
import sys
from types import FrameType
from typing import Any, Callable, Dict, Iterator, Tuple

Function = Callable[..., Any]
Args = Tuple[Any, ...]
Kwargs = Dict[str, Any]

_TRACER = os.path.dirname(__file__) + os.sep
_NOT_THE_USERS = (_TRACER, os.path.dirname(os.__file__) + os.sep, "<")


def wrap(owner: Any, name: str, around: Callable[[Function, Args, Kwargs], Any]) -> None:
    """Send calls of `owner.name` through `around`, if this release of torch has that name."""
    original = getattr(owner, name, None)
    if original is None:
        return

    @functools.wraps(original)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        return around(original, args, kwargs)

    setattr(owner, name, wrapper)


def is_users(filename: str) -> bool:
    installed = "site-packages" in filename or "dist-packages" in filename
    return not installed and not filename.startswith(_NOT_THE_USERS)


def _callers() -> Iterator[FrameType]:
    frame = sys._getframe()
    while frame.f_back is not None:
        frame = frame.f_back
        if not frame.f_code.co_filename.startswith(_TRACER):
            yield frame


def called_by_user() -> bool:
    """Whether the user's code called the wrapped function itself, not through a library."""
    frame = next(_callers(), None)
    return frame is not None and is_users(frame.f_code.co_filename)


def running_selves() -> Iterator[Any]:
    """The `self` of each of the user's running methods, innermost first."""
    for frame in _callers():
        if frame.f_code.co_varnames[:1] == ("self",) and is_users(frame.f_code.co_filename):
            yield frame.f_locals.get("self")


class Places:
    """Writes `file:line` the same way in every copy of the repository."""

    def __init__(self, copy: str) -> None:
        self._prefix = copy + os.sep

    def of(self, filename: str, line: int) -> str:
        if filename.startswith(self._prefix):
            filename = os.path.normpath(filename[len(self._prefix) :])
        return f"{filename}:{line}"

    def here(self) -> str:
        """The innermost running line of the user's code."""
        for frame in _callers():
            if is_users(frame.f_code.co_filename):
                return self.of(frame.f_code.co_filename, frame.f_lineno)
        return ""
