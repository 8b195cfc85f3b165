"""Writes the patches, `report.json` and `report.html`, holding one repository at a time."""

import json
import textwrap
from collections.abc import Iterator, Sequence

from torchmigrate.batch.entries import Entry
from torchmigrate.batch.outcome import Json
from torchmigrate.batch.page import Row, render_page
from torchmigrate.batch.store import Store, write_whole
from torchmigrate.batch.totals import Totals

FORMAT_VERSION = 1


def write_reports(store: Store, entries: Sequence[Entry], dry_run: bool) -> Totals:
    totals = Totals()
    urgency = {}
    for entry in entries:
        outcome = store.outcome(entry)
        totals.add(outcome)
        urgency[entry] = (not outcome.error, -outcome.left, not outcome.commits, entry.source)
        if outcome.diff:
            write_whole(store.patch(entry), [outcome.patch])
        else:
            store.patch(entry).unlink(missing_ok=True)
    write_whole(store.json_report, map(str.encode, _json(store, entries, totals, dry_run)))
    rows = (_row(store, entry) for entry in sorted(entries, key=urgency.__getitem__))
    write_whole(store.html_report, render_page(totals, rows, dry_run))
    return totals


def _row(store: Store, entry: Entry) -> Row:
    return Row(store.outcome(entry), store.patch(entry).relative_to(store.root).as_posix())


def _json(store: Store, entries: Sequence[Entry], totals: Totals, dry_run: bool) -> Iterator[str]:
    head = {"version": FORMAT_VERSION, "dry_run": dry_run, "totals": totals.as_json()}
    opening, closing = json.dumps(head | {"repositories": []}, indent=2).split("[]")
    yield opening + "["
    for number, entry in enumerate(entries):
        repository = json.dumps(_repository(_row(store, entry)), indent=2)
        yield (",\n" if number else "\n") + textwrap.indent(repository, "    ")
    yield f"\n  ]{closing}\n"


def _repository(row: Row) -> Json:
    outcome = row.outcome
    first = {
        "source": outcome.source,
        "status": outcome.status,
        "needs_person": outcome.needs_person,
    }
    rest = {key: value for key, value in vars(outcome).items() if key != "diff"}
    return first | rest | {"patch": row.patch_path if outcome.diff else None}
