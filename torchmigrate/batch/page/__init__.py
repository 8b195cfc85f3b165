"""The fleet's report as one self-contained HTML page."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.resources import files

import jinja2

from torchmigrate.batch.outcome import Outcome
from torchmigrate.batch.totals import Totals
from torchmigrate.wording import counted

# These keep the page of a large fleet small enough to send. The JSON and the patches are whole.
DIFF_LINES = 3000
LINE_LENGTH = 400
LIST_ITEMS = 200

_CHART_BARS = 12
_GIT_HEADERS = ("diff --git ", "index ", "new file mode ")


@dataclass(frozen=True)
class Row:
    outcome: Outcome
    patch_path: str

    def diff_lines(self) -> list[str]:
        lines = self.outcome.diff.removesuffix("\n").split("\n")
        return [line.removesuffix("\r") for line in lines if not line.startswith(_GIT_HEADERS)]


@dataclass(frozen=True)
class _Bar:
    codemod: str
    fixed: int
    left: int
    advice: int

    @property
    def total(self) -> int:
        return self.fixed + self.left + self.advice


def render_page(totals: Totals, rows: Iterable[Row], dry_run: bool) -> Iterator[bytes]:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"counted": counted, "clipped": _clipped, "number": "{:,}".format}
    script = _asset("report.js")
    chunks = environment.from_string(_asset("report.html")).generate(
        totals=totals.as_json(),
        bars=_bars(totals),
        rows=rows,
        dry_run=dry_run,
        style=_asset("report.css"),
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        chart_bars=_CHART_BARS,
        diff_lines=DIFF_LINES,
        list_items=LIST_ITEMS,
    )
    return (chunk.encode(errors="replace") for chunk in chunks)


def _bars(totals: Totals) -> list[_Bar]:
    bars = (
        _Bar(codemod, totals.fixed[codemod], totals.left[codemod], totals.advice[codemod])
        for codemod in totals.fixed + totals.left + totals.advice
    )
    return sorted(bars, key=lambda bar: (-bar.total, bar.codemod))


def _clipped(line: str) -> str:
    return line if len(line) <= LINE_LENGTH else line[:LINE_LENGTH] + "…"


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
