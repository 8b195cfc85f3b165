import pytest
from support.migrating import project_of

from torchmigrate.sources import project, words

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

FILES = {f"{name}.py": f"shared = {name}\n" for name in "abcdef"}


@pytest.fixture
def indexed(tmp_path, monkeypatch):
    monkeypatch.setattr(project, "LEAST_FILES_FOR_INDEXER", 2)
    monkeypatch.setattr(project, "has_spare_core", lambda: True)
    monkeypatch.setattr(words, "_HEAD_START_BYTES", 0)
    return project_of(FILES, tmp_path)


def files_with(found, word):
    return "".join(source.path[0] for source, _ in found.containing(word))


def test_each_process_indexes_a_share(indexed, monkeypatch):
    shares, index = [], words._index
    monkeypatch.setattr(words, "_index", lambda code, at: shares.append(at) or index(code, at))
    with indexed.indexing_meanwhile():
        assert [files_with(indexed, word) for word in ("shared", "a", "f")] == ["abcdef", "a", "f"]
    assert shares == [range(3, 6)]


def test_its_share_is_indexed_here_if_the_other_process_fails(indexed, monkeypatch):
    monkeypatch.setattr(project, "first_index", lambda code: 1 / 0)
    with indexed.indexing_meanwhile():
        assert files_with(indexed, "shared") == "abcdef"


def test_a_file_that_changed_meanwhile_is_indexed_as_it_is_read_here(indexed, tmp_path):
    with indexed.indexing_meanwhile():
        assert indexed._indexer.line.poll(60)
        (tmp_path / "a.py").write_text("renamed = a\n")
        assert (files_with(indexed, "shared"), files_with(indexed, "renamed")) == ("bcdef", "a")
