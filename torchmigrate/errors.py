"""Errors that are shown to the user as one line."""

from collections.abc import Iterable


class Refusal(Exception):
    """Wrong usage or an unsafe state. Nothing was changed; the message says what to do."""


class Unreadable(Exception):
    """A file cannot be migrated. The message says why; other files are not affected."""


class NotPython(Unreadable):
    """A sound notebook in another language."""


class CannotRewrite(Exception):
    """An edit cannot be written safely at its place, so its fix is reported instead."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A clause that names the nearest choice, to append to an error."""
    import difflib

    nearest = difflib.get_close_matches(word, list(choices), n=1, cutoff=0.4)
    return f"; did you mean {nearest[0]!r}?" if nearest else ""
