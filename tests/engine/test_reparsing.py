import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.migrating import project_of

from torchmigrate.engine.reparsing import check_syntax
from torchmigrate.sources.splices import Splice, spliced

CODE = """\
import os

@cached
def first(a):
    if a:
        return "é"

class Model:
    size = 1
    def second(self): pass
    class Inner:
        def third(self):
            return (1,
    2)  # End.

def last():
    x = 1"""
INSERTED = ["", "(", ")", "'''", "#", "\\", "x", " ", "\n", "\n    y = 2\n", "\n  else: 0\n", "; z"]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    [parsed] = project_of(CODE, tmp_path_factory.mktemp("project")).mentioning("Model")
    return parsed


def accepts(check, *arguments):
    try:
        check(*arguments)
    except SyntaxError:
        return False
    return True


@given(
    st.lists(st.integers(0, len(CODE)), min_size=4, max_size=4).map(sorted),
    st.sampled_from(INSERTED),
    st.sampled_from(INSERTED),
    st.booleans(),
)
def test_the_verdict_is_that_of_the_whole_text(source, places, first, second, replaces):
    a, b, c, d = places
    splices = [Splice(a, b if replaces else a, first), Splice(c, d if replaces else c, second)]
    assert accepts(check_syntax, source, splices) == accepts(ast.parse, spliced(CODE, splices))


def test_a_statement_may_be_added_to_the_end_of_a_function(source):
    after = CODE.index("\nclass Model")
    assert accepts(check_syntax, source, [Splice(after, after, "    a += 1\n")])
    assert not accepts(check_syntax, source, [Splice(after, after, "  a += 1\n")])


def test_a_function_whose_first_line_is_commented_out_is_caught(source):
    line = CODE.index("        def third")
    splices = [Splice(line, line, "        pass\n#")]
    assert not accepts(check_syntax, source, splices)
