"""Errors that are shown to the user as one line."""


class Refusal(Exception):
    """Wrong usage or an unsafe state. Nothing was changed; the message says what to do."""


class Unreadable(Exception):
    """A file cannot be migrated. The message says why; other files are not affected."""
