import re

import pytest
from support.fixtures import all_fixtures
from support.running import assert_same_output, run

from torchmigrate.engine.catalogue import all_codemods

FIXTURES = all_fixtures()
RUNNABLE = [fixture for fixture in FIXTURES if fixture.path("out").exists()]


def as_text(files):
    return {path: content.decode("latin-1") for path, content in files.items()}


@pytest.mark.parametrize("fixture", FIXTURES, ids=str)
def test_rewrites_and_reports(fixture):
    migrated = fixture.migrate(fixture.before)
    assert as_text(migrated.files) == as_text(fixture.after)
    assert {(found.path, found.start.line) for found in migrated.reported} == fixture.marked_lines
    assert not migrated.plan.skipped


@pytest.mark.parametrize("fixture", FIXTURES, ids=str)
def test_second_run_changes_nothing(fixture):
    once = fixture.migrate(fixture.before, everything=True).files
    assert as_text(fixture.migrate(once, everything=True).files) == as_text(once)


@pytest.mark.parametrize("fixture", RUNNABLE, ids=str)
def test_prints_what_the_old_code_printed(fixture):
    together = fixture.migrate(fixture.before, everything=True).files
    for files in [fixture.after] if together == fixture.after else [fixture.after, together]:
        for machine, args in fixture.runs:
            assert_same_output(run(files, machine, args), fixture.path("out").read_text())


@pytest.mark.parametrize("codemod", all_codemods(), ids=lambda codemod: codemod.name)
def test_documented_example_is_from_a_fixture(codemod):
    own = [fixture for fixture in FIXTURES if fixture.codemod == codemod.name]
    example = re.search(r"```(?:diff|python|text)\n(.*?)```", codemod.description, re.S)
    assert own and example and codemod.reason
    assert len(codemod.title) <= 72
    for line in example[1].splitlines():
        sides = [fixture.after if line.startswith("+") else fixture.before for fixture in own]
        code = line[1:] if line[:1] in "+-" else line
        assert any(code.strip().encode() in text for side in sides for text in side.values()), line
