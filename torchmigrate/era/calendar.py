"""When each release of PyTorch came out, and the torchvision that went with it."""

from datetime import date

from torchmigrate.release import Release, parse_release

_RELEASES = """
0.1.12 2017-05-02 0.1.8   0.2 2017-08-05 0.1.9   0.3 2017-12-05 0.2.0   0.3.1 2018-02-14 0.2.0
0.4 2018-04-24 0.2.1      0.4.1 2018-07-26 0.2.1 1.0 2018-12-07 0.2.2   1.1 2019-05-01 0.3
1.2 2019-08-08 0.4        1.3 2019-10-10 0.4.1   1.4 2020-01-15 0.5     1.5 2020-04-21 0.6
1.6 2020-07-28 0.7        1.7 2020-10-27 0.8     1.8 2021-03-04 0.9     1.9 2021-06-15 0.10
1.10 2021-10-21 0.11      1.11 2022-03-10 0.12   1.12 2022-06-28 0.13   1.13 2022-10-28 0.14
2.0 2023-03-15 0.15       2.1 2023-10-04 0.16    2.2 2024-01-30 0.17    2.3 2024-04-24 0.18
2.4 2024-07-24 0.19       2.5 2024-10-17 0.20    2.6 2025-01-29 0.21    2.7 2025-04-23 0.22
""".split()  # noqa: SIM905

DATES = {
    parse_release(release): date.fromisoformat(day)
    for release, day in zip(_RELEASES[::3], _RELEASES[1::3], strict=True)
}
_TORCHVISION = dict(zip(DATES, map(parse_release, _RELEASES[2::3]), strict=True))


def current_on(day: date) -> Release:
    return max((release for release, out in DATES.items() if out <= day), default=min(DATES))


def paired_with(torchvision: Release) -> Release:
    fitting = [release for release, vision in _TORCHVISION.items() if vision <= torchvision]
    return max(fitting, default=min(DATES))


def last_before(release: Release) -> Release:
    return max((earlier for earlier in DATES if earlier < release), default=min(DATES))


def is_plausible(release: Release) -> bool:
    """Tells a release of PyTorch from one of Python or CUDA written next to its name."""
    major, minor, _ = release
    return (major == 0 and 1 <= minor <= 5) or (major == 1 and minor <= 13) or major == 2
