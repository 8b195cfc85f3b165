"""The settings that `apply`, `check` and `batch` share."""

from dataclasses import dataclass

from torchmigrate.release import NEWEST, Release


@dataclass(frozen=True)
class Options:
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    from_torch: Release | None = None
    to_torch: Release = NEWEST
