"""Finds the line of the user's program that is running."""

import functools
import os
import site
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice
from types import FrameType

import torch

from torchmigrate.verify.faults import Site

_MACHINERY = tuple(
    folder + os.sep
    for folder in (os.path.dirname(torch.__file__), os.path.dirname(os.path.dirname(__file__)))
)
_PACKAGES = tuple(
    folder + os.sep for folder in (*site.getsitepackages(), site.getusersitepackages())
)
_STANDARD_LIBRARY = (sysconfig.get_path("stdlib") + os.sep, "<frozen ")


class Author(Enum):
    USER = auto()
    PACKAGE = auto()
    MACHINERY = auto()


@functools.cache
def author_of(path: str) -> Author:
    if path.startswith(_MACHINERY):
        return Author.MACHINERY
    if path.startswith(_PACKAGES) or f"{os.sep}site-packages{os.sep}" in path:
        return Author.PACKAGE
    return Author.MACHINERY if path.startswith(_STANDARD_LIBRARY) else Author.USER


def running_site() -> Site | None:
    """The innermost line of the user's files, or failing that of an installed package."""
    frame: FrameType | None = sys._getframe(1)
    in_package = None
    while frame is not None:
        author = author_of(frame.f_code.co_filename)
        if author is Author.USER:
            return Site(frame.f_code.co_filename, frame.f_lineno)
        if author is Author.PACKAGE and in_package is None:
            in_package = frame
        frame = frame.f_back
    return Site(in_package.f_code.co_filename, in_package.f_lineno) if in_package else None


def running_weights() -> Iterator[torch.Tensor]:
    """A weight of each module that has a method running, innermost first."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        owner = frame.f_locals.get("self")
        if isinstance(owner, torch.nn.Module) and "_parameters" in vars(owner):
            yield from islice(owner.parameters(), 1)
