"""The settings that `apply`, `check` and `batch` share."""

from typing import NamedTuple

from torchmigrate.release import NEWEST, Release


class Options(NamedTuple):
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    from_torch: Release | None = None
    to_torch: Release = NEWEST
