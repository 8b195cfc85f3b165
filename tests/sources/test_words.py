from hypothesis import given
from hypothesis import strategies as st

from torchmigrate.sources.words import Role, Words

PIECES = ["size", "sizes", "self", "def", "é", "_", ".", " ", "\t", "\n", "\r\n", "\r", "(", "#"]
FILES = st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=4)


@given(FILES, st.sampled_from(Role))
def test_a_search_finds_what_the_index_does(texts, role):
    code = [(number, text.encode()) for number, text in enumerate(texts)]
    indexed = Words(code)
    indexed.index()
    assert Words(code).find("size", role) == indexed.find("size", role)
    assert [*Words(code).within("size", b".size")] == [*indexed.within("size", b".size")]
