"""What holds of a fixture holds of the same program laid out differently."""

import ast
import io
import random
import tokenize

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from support.fixtures import all_fixtures
from support.layouts import scrambled
from support.migrating import migrate
from support.running import assert_same_output, run
from torchmigrate.codemods.python._tokens import statements

from benchmarks.soundness import compiles, damage
from torchmigrate.sources.tokens import comments_in

SINGLE_FILES = [
    fixture
    for fixture in all_fixtures()
    if fixture.path("after.py").exists() and compiles(fixture.before["main.py"])
]


@pytest.mark.parametrize("fixture", SINGLE_FILES, ids=str)
@settings(max_examples=2, deadline=None, derandomize=True, database=None, phases=[Phase.generate])
@given(seed=st.integers(0, 2**32))
def test_layout_does_not_matter(fixture, seed):
    before = scrambled(fixture.before["main.py"], random.Random(seed))
    migrated = fixture.migrate({"main.py": before})
    after = migrated.files["main.py"]
    assert not migrated.plan.skipped
    assert list(damage("main.py", before, after)) == []
    assert b"\r" not in before or after.count(b"\r\n") == after.count(b"\n")
    assert fixture.migrate(migrated.files).files == migrated.files
    if fixture.path("out").exists() and len(migrated.reported) == len(fixture.marked_lines):
        assert_same_output(run(migrated.files, *fixture.runs[0]), fixture.path("out").read_text())


PIECES = ["print ", "x", "(", ")", ",", "'a#'", '"""\n"""', "#c", "\n", "\r\n", " ", "\t", ";", ":",
          "async", "=", "`", "07", "lambda ", "def ", "except ", "raise ", "exec ", ">>", "\\\n",
          "'", "é", " in ", "."]  # fmt: skip
SOUP = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(text=SOUP)
def test_syntax_repair_gives_python_3_or_nothing(text):
    migrated = migrate({"main.py": text.encode()}, "python")
    assert not any("passed over" in skipped.reason for skipped in migrated.plan.skipped)
    if migrated.plan.steps:
        ast.parse(migrated.code)
    tokens = [token for statement in statements(text) for token in statement]
    assert all(text[token.start : token.end] == token.text for token in tokens)


@settings(max_examples=500, deadline=None, derandomize=True, database=None)
@given(text=SOUP)
def test_comments_are_found_as_python_finds_them(text):
    if compiles(text):
        tokens = tokenize.generate_tokens(io.StringIO(text, newline=None).readline)
        expected = [token.string.rstrip() for token in tokens if token.type == tokenize.COMMENT]
        assert comments_in(text) == expected
