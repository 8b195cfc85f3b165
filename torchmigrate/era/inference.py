"""Weighs the evidence: dependency files, then the README, then old APIs, then commit dates."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta

from torchmigrate.analysis.memo import memo
from torchmigrate.era import calendar, idioms, statements
from torchmigrate.era.statements import Statement
from torchmigrate.release import Release, SourceRelease, parse_release
from torchmigrate.sources.project import Project

# Research code is written on the release that was current some weeks before its last commit.
_ADOPTION = timedelta(days=45)
# A recent commit may be a fork or an import of old code, so it dates nothing.
_DATES_COUNT_UNTIL = date(2025, 1, 1)
_YEARS = timedelta(days=3 * 365)
_EARLIEST_LIKELY = (0, 2, 0)


def infer_source_release(project: Project) -> SourceRelease:
    pins = list(statements.pins(project))
    stated = (
        _chosen(pin for pin in pins if pin.package != "torchvision" and _depth(pin) == 0)
        or _chosen(said for said in _mentions(project) if _depth(said) == 0)
        or _chosen(pin for pin in pins if pin.package != "torchvision")
        or _chosen(_mentions(project))
        or _chosen(pin for pin in pins if pin.cap and not _outlived(pin, project))
    )
    if stated and not stated.at_least:
        return _no_older_than_its_code(project, SourceRelease(stated.release, stated.evidence))
    if stated:
        bound = _no_older_than_its_code(project, _above_bound(project, stated))
        return bound._replace(or_newer=not stated.cap)
    found = _from_code_and_dates(project)
    return _no_older_than_its_code(project, found) if found.release else _modern(project, found)


@memo
def may_have_run_on(project: Project, later: str) -> bool:
    """Whether its authors may have gone on to a release after the source release."""
    edited = project.workspace.last_edited()
    if edited and edited < _DATES_COUNT_UNTIL:
        return calendar.current_on(edited) >= parse_release(later)
    if not project.source_release.or_newer:
        return False
    ceiling = idioms.oldest_ceiling(project)
    return not ceiling or ceiling.release >= parse_release(later)


def may_be_written_since(project: Project, later: str) -> bool:
    """`torch>=0.4` is true also of code for today's releases, unless dates or old APIs deny it."""
    return project.source_release.or_newer and may_have_run_on(project, later)


def ended_just_after(project: Project, release: str) -> bool:
    """Whether the last edit came so soon after a release that the code may be for either side."""
    edited, out = project.workspace.last_edited(), calendar.DATES[parse_release(release)]
    return edited is not None and out <= edited < out + _ADOPTION


def _mentions(project: Project) -> Iterator[Statement]:
    """Not those of a release that came out years after the code, as "PyTorch 2.7" for Python's."""
    for said in statements.mentions(project):
        edited = project.workspace.last_edited()
        if (
            not edited
            or said.release <= calendar.current_on(edited + _YEARS)
            or edited >= _DATES_COUNT_UNTIL
        ):
            yield said


def _outlived(vision: Statement, project: Project) -> bool:
    """The first releases of torchvision ran with any torch, so a date says more."""
    edited = project.workspace.last_edited()
    return vision.release < (0, 3, 0) and edited is not None and edited < _DATES_COUNT_UNTIL


def _depth(statement: Statement) -> int:
    return statements.depth(statement.source.path)


def _chosen(found: Iterable[Statement]) -> Statement | None:
    """The newest release in the file that is nearest the root; an exact one over a bound."""
    listed = list(found)
    in_first_file = [each for each in listed if each.source.path == listed[0].source.path]
    return max(in_first_file, key=lambda each: (each.release, not each.at_least), default=None)


def _above_bound(project: Project, bound: Statement) -> SourceRelease:
    """`torch>=0.4` in a project that was kept up for years says little about its last release."""
    edited = project.workspace.last_edited()
    out = calendar.DATES.get(calendar.last_before((bound.release[0], bound.release[1], 99)))
    is_stale = edited and out and edited - out > _YEARS
    if (
        not edited
        or not is_stale
        or bound.cap
        or edited >= _DATES_COUNT_UNTIL
        or idioms.oldest_ceiling(project)
    ):
        return SourceRelease(bound.release, bound.evidence)
    # Such code ran on both, so whatever changed in between did it no harm.
    return SourceRelease(
        calendar.current_on(edited - _YEARS),
        f"{bound.evidence}, but the code was edited until {edited}",
    )


def _from_code_and_dates(project: Project) -> SourceRelease:
    ceiling = idioms.oldest_ceiling(project)
    edited = project.workspace.last_edited()
    dated: Release | None = None
    if edited and edited < _DATES_COUNT_UNTIL:
        dated = calendar.current_on(edited - _ADOPTION)
        if dated < (0, 4, 0) and edited >= calendar.DATES[0, 4, 0] and idioms.uses_0_4(project):
            dated = (0, 4, 0)
    if ceiling and dated is None:
        return _up_to(project, ceiling)
    if ceiling and dated and ceiling.release <= dated:
        return SourceRelease(*ceiling)
    if dated:
        return SourceRelease(dated, f"the code was last edited on {edited}")
    if ceiling := idioms.python_2_ceiling(project):
        return _up_to(project, ceiling)
    return SourceRelease(None, "no dependency file, README, old API or commit date shows it")


def _up_to(project: Project, ceiling: idioms.Idiom) -> SourceRelease:
    """An old API shows how new the code can be, and nothing of how old."""
    earliest = (0, 4, 0) if idioms.uses_0_4(project) else _EARLIEST_LIKELY
    if floor := idioms.newest_floor(project, above=earliest):
        earliest = floor.release
    return SourceRelease(*ceiling, earliest if earliest < ceiling.release else None)


def _no_older_than_its_code(project: Project, found: SourceRelease) -> SourceRelease:
    """A README is often older than the code beside it."""
    assert found.release
    if floor := idioms.newest_floor(project, above=found.release):
        return SourceRelease(floor.release, f"{floor.evidence}, although {found.evidence}")
    return found


def _modern(project: Project, unknown: SourceRelease) -> SourceRelease:
    floor = idioms.newest_floor(project, above=calendar.last_before((2, 0, 0)))
    return SourceRelease(*floor) if floor else unknown
