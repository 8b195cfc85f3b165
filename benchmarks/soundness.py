"""Runs every codemod over folders of code, and checks what must hold of any migration.

python -m benchmarks.soundness [--from-torch RELEASE] FOLDER ...

Nothing in the folders is changed or run.
"""

import argparse
import io
import sys
import tempfile
import tokenize
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from pyflakes import checker, messages  # type: ignore[import-untyped]

from torchmigrate.discovery import find_scopes, open_workspace
from torchmigrate.engine.planner import plan_migration
from torchmigrate.options import Options
from torchmigrate.plan import Plan
from torchmigrate.release import parse_release
from torchmigrate.sources.document import open_document
from torchmigrate.sources.source import parse
from torchmigrate.sources.workspace import SOURCE_SUFFIXES, Workspace


def comments(text: str) -> Counter[str]:
    tokens = tokenize.generate_tokens(io.StringIO(text, newline=None).readline)
    return Counter(token.string.rstrip() for token in tokens if token.type == tokenize.COMMENT)


def undefined_names(text: str) -> set[str]:
    found = checker.Checker(parse(text)).messages
    return {each.message_args[0] for each in found if isinstance(each, messages.UndefinedName)}


def damage(path: str, before: bytes | None, after: bytes) -> Iterator[str]:
    """What is wrong with a file's new content."""
    old = "" if before is None else open_document(path, before).text
    new = open_document(path, after).text
    try:
        undefined = undefined_names(new)
    except SyntaxError as error:
        yield f"{path}: does not parse: {error}"
        return
    try:
        undefined -= undefined_names(old)
    except SyntaxError:
        return  # The old text is Python 2, which neither check can read.
    yield from (f"{path}: {name} became undefined" for name in sorted(undefined))
    yield from (f"{path}: lost {comment}" for comment in comments(old) - comments(new))
    if not path.endswith(".ipynb") and compiles(old) and not compiles(new):
        yield f"{path}: no longer compiles"


def compiles(text: str) -> bool:
    try:
        compile(parse(text), "file", "exec", dont_inherit=True)
    except SyntaxError:
        return False
    return True


def faults(workspace: Workspace, options: Options, plan: Plan) -> Iterator[str]:
    yield from (
        f"{each.path}: {each.reason}" for each in plan.skipped if "passed over" in each.reason
    )
    for path, content in plan.results.items():
        yield from damage(path, plan.originals[path], content)
    if plan.steps:
        for found in second_run(workspace, options, plan).findings:
            if found.fixed:
                place, line = f"{found.path}:{found.start.line}", found.source_line.strip()
                yield f"{place}: {found.codemod} changes it again: {line}"


def second_run(workspace: Workspace, options: Options, first: Plan) -> Plan:
    results = first.results
    files = sorted({*workspace.files, *results})
    with tempfile.TemporaryDirectory() as scratch:
        for path in files:
            copy = Path(scratch, path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            if path in results:
                copy.write_bytes(results[path])
            else:
                copy.symlink_to(workspace.root / path)
        return plan_migration(
            workspace._replace(root=Path(scratch), files=files, targets=files), options
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--from-torch", type=parse_release, help="0.2 turns every gate on")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", SyntaxWarning)
    options = Options(from_torch=arguments.from_torch)
    totals: Counter[str] = Counter()
    for folder in arguments.folders:
        workspace = open_workspace(find_scopes([folder])[0])
        plan = plan_migration(workspace, options)
        for fault in faults(workspace, options, plan):
            print(f"{folder.name}/{fault}", flush=True)
            totals["faults"] += 1
        scripts = [path for path in workspace.targets if path.endswith(SOURCE_SUFFIXES[0])]
        totals["lines"] += sum(
            (workspace.root / path).read_bytes().count(b"\n") for path in scripts
        )
        totals["fixes"] += sum(found.fixed for found in plan.findings)
    print(", ".join(f"{totals[name]:,} {name}" for name in ("lines", "fixes", "faults")))
    sys.exit(bool(totals["faults"]))


if __name__ == "__main__":
    main()
