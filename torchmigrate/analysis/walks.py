"""The one walk over a graph that the questions share."""

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

Vertex = TypeVar("Vertex", bound=Hashable)


def reachable(
    starts: Iterable[Vertex], step: Callable[[Vertex], Iterable[Vertex]], limit: int = sys.maxsize
) -> Iterator[Vertex]:
    """The starts and all that repeated steps reach, nearest first and once each.

    No step is taken once `limit` are known, nor before the caller asks for more.
    """
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for vertex in found:
        yield vertex
        for later in step(vertex) if len(found) < limit else ():
            if later not in seen:
                seen.add(later)
                found.append(later)
