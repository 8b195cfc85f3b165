"""Writes the `after` side of a codemod's fixtures, and what the old code printed.

python tests/record.py CODEMOD[/FIXTURE] [--old-python PYTHON]
"""

import argparse
import difflib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from support.fixtures import all_fixtures
from support.migrating import lay_out


def record_after(fixture):
    migrated = fixture.migrate(fixture.before)
    fixture.path("after.py").unlink(missing_ok=True)
    shutil.rmtree(fixture.path("after"), ignore_errors=True)
    for path, content in migrated.plan.results.items():
        is_single = fixture.path("before.py").exists()
        target = fixture.path("after.py") if is_single else fixture.path("after") / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
        sides = [
            side.decode("latin-1").splitlines(True)
            for side in (fixture.before.get(path, b""), content)
        ]
        sys.stdout.writelines(difflib.unified_diff(*sides, str(fixture), path, n=0))
    for found in migrated.reported:
        print(f"{fixture} {found.path}:{found.start.line}: {found.message}: {found.remedy}")
    for skipped in migrated.plan.skipped:
        print(f"{fixture} {skipped.path}: {skipped.reason}")


def record_output(fixture, python):
    with tempfile.TemporaryDirectory() as folder:
        lay_out(fixture.before, Path(folder))
        done = subprocess.run(
            [python, "-W", "ignore", "main.py"], cwd=folder, stdout=subprocess.PIPE
        )
    if done.returncode == 0:
        fixture.path("out").write_bytes(done.stdout)
    print(f"{fixture} printed:\n{done.stdout.decode()}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--old-python", help="runs the `before` side to record its output")
    options = parser.parse_args()
    chosen = [it for it in all_fixtures() if {it.codemod, str(it)} & set(options.names)]
    if not chosen:
        parser.error("no such fixture; spell the codemod with hyphens, and write a `before` side")
    for fixture in chosen:
        record_after(fixture)
        if options.old_python:
            record_output(fixture, options.old_python)


if __name__ == "__main__":
    main()
