"""The releases that a project names in its dependency files and its README."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from torchmigrate.analysis.dialect import ABOUT_OTHERS
from torchmigrate.era.calendar import is_plausible, last_before, paired_with
from torchmigrate.errors import Unreadable
from torchmigrate.release import Release, parse_release
from torchmigrate.sources.project import Project
from torchmigrate.sources.source import Source

_DEPENDENCY_FILE = re.compile(
    r"(^|/)([^/]*requirements?[^/]*\.(txt|in|ya?ml)|requirements/[^/]+\.txt|[^/]*(env|conda)[^/]*"
    r"\.ya?ml|[^/]*(package|freeze|dependenc)[^/]*\.txt"
    r"|setup\.(py|cfg)|pyproject\.toml|Pipfile|[^/]*Dockerfile[^/]*|METADATA|PKG-INFO)$",
    re.IGNORECASE,
)
_README = re.compile(r"(^|/)(readme|install(ation)?)(\.(md|rst|txt|markdown))?$", re.IGNORECASE)
_VERSION = r"(?P<version>\d\.\d+(?:\.\d+)?)"
_PIN = re.compile(
    r"(?<![\w.-])(?P<package>(?:py)?torch(?:vision)?)(?:-cpu|-gpu)?[\"']?\s*(?:=\s*[\"'])?\(?"
    rf"(?P<relation>===?|~=|>=?|<=?|[=^~:-]|(?<=[\"']))\s*{_VERSION}"
    r"[\w.*+]*(?:\s*,\s*(?P<cap><=?)\s*(?P<limit>\d+(?:\.\d+)*))?"
)
_PROSE = re.compile(
    r"(?<![\w.-])(?P<package>(?:py)?torch)(?![\w.]*[a-uw-z_])(?:\]\([^)\s]*\))?"
    r"(?P<between>(?:[\s*`_:,(\[=|~-]|&gt;|%3E|%3D|[>≥]|version|ver\.|v(?=\d)"
    r"|<=?|&lt;|before|below)*?)"
    rf"{_VERSION}(?![\d%]|\.\d)(?P<after>(?:\.x|[`*)])*\s?"
    r"(?:\+(?!c)|(?:or|and) (?:later|higher|above|newer))?)",
    re.IGNORECASE,
)
_DISOWNED = re.compile(r"\b(not|n't|no longer|older|old|previous|legacy|branch)\b", re.IGNORECASE)
_LEFT_BEHIND = re.compile(
    r"(the original( \w+)? was \w+ \w+|(ported|upgraded|migrated) from( the original)?"
    r"|dropped support for)\W+$",
    re.IGNORECASE,
)
_MAX_FILES = 50


class Statement(NamedTuple):
    """`at_least` marks a lower bound. `cap` is the first release that the project rules out."""

    release: Release
    at_least: bool
    cap: Release | None
    package: str
    source: Source
    start: int
    end: int

    @property
    def evidence(self) -> str:
        document = self.source.document
        quoted = " ".join(document.text[self.start : self.end].split())[:60]
        return f'{self.source.path}:{document.position(self.start).line} says "{quoted}"'


def pins(project: Project) -> Iterator[Statement]:
    """In dependency files, nearest the root first."""
    for source, text in _files(project, _DEPENDENCY_FILE):
        for found in _PIN.finditer(text):
            if "#" not in text[text.rfind("\n", 0, found.start()) + 1 : found.start()]:
                yield from _pin(found, source)


def _pin(found: re.Match[str], source: Source) -> Iterator[Statement]:
    def as_torch(version: str) -> Release:
        release = parse_release(version if "." in version else f"{version}.0")
        return paired_with(release) if found["package"] == "torchvision" else release

    release, relation = as_torch(found["version"]), found["relation"]
    cap: Release | None = (release[0], release[1], release[2] + 1)
    if relation == "<":
        release, cap = last_before(release), release
    elif found["cap"]:
        limit = as_torch(found["limit"])
        cap = (limit[0], limit[1], limit[2] + (found["cap"] == "<="))
    elif relation.startswith(">"):
        cap = None
    elif relation == "^" or (relation == "~=" and found["version"].count(".") == 1):
        cap = (release[0] + 1, 0, 0)
    if is_plausible(release):
        at_least = relation.startswith((">", "^"))
        yield Statement(release, at_least, cap, found["package"], source, *found.span())


def mentions(project: Project) -> Iterator[Statement]:
    """In READMEs, nearest the root first. A line about what is not supported does not count."""
    for source, text in _files(project, _README):
        for found in _PROSE.finditer(text):
            release = parse_release(found["version"])
            is_lua = found["package"].lower() == "torch" and "\n" in found["between"]
            line = source.document.line_at(found.start())
            is_past = _LEFT_BEHIND.search(text, max(0, found.start() - 60), found.start())
            is_disowned = _DISOWNED.search(line) or ABOUT_OTHERS.match(line)
            if is_plausible(release) and not (is_lua or is_past or is_disowned):
                at_least = bool(re.search(r">|≥|&gt;|%3E", found["between"]))
                at_least |= bool(found["after"].strip(".x`*) \r\n\t"))
                if re.search(r"<(?!=)|&lt;(?!=)|before|below", found["between"]):
                    release = last_before(release)
                yield Statement(release, at_least, None, "torch", source, *found.span())


def _files(project: Project, pattern: re.Pattern[str]) -> Iterator[tuple[Source, str]]:
    paths = sorted(filter(pattern.search, project.workspace.files), key=depth)
    for path in paths[:_MAX_FILES]:
        source = project.file(path)
        try:
            yield source, source.document.text
        except Unreadable:
            continue


def depth(path: str) -> int:
    """How far a file is from describing the whole project."""
    folder = posixpath.dirname(path)
    about_the_root = folder in ("", "requirements", "docker") or folder.endswith("-info")
    return 0 if about_the_root else path.count("/")
