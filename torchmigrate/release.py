"""Releases of PyTorch, as tuples that compare in order."""

import re
from functools import cache
from typing import NamedTuple

from torchmigrate.errors import Refusal

Release = tuple[int, int, int]

NEWEST: Release = (2, 14, 0)


@cache
def parse_release(text: str) -> Release:
    match = re.fullmatch(r"v?(\d+)\.(\d+)(?:\.(\d+))?(?:[.+]?[a-z][\w.+]*)?", text.strip())
    if not match:
        raise Refusal(f"{text!r} is not a PyTorch release; write it like 0.4.1 or 2.13")
    return int(match[1]), int(match[2]), int(match[3] or 0)


def format_release(release: Release) -> str:
    return ".".join(map(str, release if release[2] else release[:2]))


class SourceRelease(NamedTuple):
    """The release that a project was written for, or None if nothing shows it.

    With `earliest`, it may be any release from that one up to `release`. With `or_newer`, the
    project also claims to run on later ones.
    """

    release: Release | None
    evidence: str
    earliest: Release | None = None
    or_newer: bool = False
