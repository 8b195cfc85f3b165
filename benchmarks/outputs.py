"""Compares what two runs of a program printed."""

import math
import re

NUMBER = re.compile(r"(-?\d+\.?\d*(?:e[-+]?\d+)?)")


def same_output(got: str, expected: str) -> bool:
    """Text must match exactly, numbers within float32 noise."""
    ours, theirs = NUMBER.split(got.strip()), NUMBER.split(expected.strip())
    return ours[::2] == theirs[::2] and all(
        math.isclose(float(a), float(b), rel_tol=1e-3, abs_tol=1e-5)
        for a, b in zip(ours[1::2], theirs[1::2], strict=True)
    )
