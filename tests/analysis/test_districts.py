import pytest
from support.migrating import project_of

from torchmigrate.analysis.calls import callers
from torchmigrate.analysis.readers import readers
from torchmigrate.analysis.syntax import source_of
from torchmigrate.sources import districts
from torchmigrate.sources.words import Role

FILES = {
    "lib/core.py": "def scale(x): return x\ndef shift(x): return x\n",
    "lib/near.py": "from lib.core import scale, shift\nscale(1)\nshift(1)\n",
    "app/main.py": "from lib.core import (  # (all)\n    scale,\n)\nscale(2)\n",
    "other/own.py": "from elsewhere import shift\nshift(2)\n",
}


@pytest.fixture
def divided(tmp_path, monkeypatch):
    monkeypatch.setattr(districts, "MAX_DISTRICT_BYTES", 120)
    return project_of(FILES, tmp_path)


def test_a_district_is_the_highest_folder_that_is_small(monkeypatch):
    monkeypatch.setattr(districts, "MAX_DISTRICT_BYTES", 10)
    assert districts.districts({"": 1, "a/b": 4, "a/c": 5}) == {"": "", "a/b": "", "a/c": ""}
    sizes = {"": 1, "a/b": 4, "a/c": 5, "d": 11, "d/e": 1}
    assert districts.districts(sizes) == {"": "", "a/b": "a", "a/c": "a", "d": "d", "d/e": "d/e"}


def test_callers_in_other_districts_count_as_unseen_and_are_not_parsed(divided):
    scale, shift = divided.sources["lib/core.py"].tree.body
    assert [source_of(site.call).path for site in callers(scale).sites] == ["lib/near.py"]
    assert callers(scale).escapes
    assert not callers(shift).escapes
    assert "index" not in vars(divided.sources["app/main.py"])


def test_readers_are_found_in_every_district(divided):
    scale = divided.sources["lib/core.py"].tree.body[0]
    assert [source_of(read).path for read in readers(scale)] == ["lib/near.py", "app/main.py"]


@pytest.mark.parametrize("indexed", [False, True])
@pytest.mark.parametrize(
    ("role", "expected"),
    [(Role.ANY, "abcd"), (Role.ATTRIBUTE, "a"), (Role.OWN_ATTRIBUTE, "b"), (Role.FUNCTION, "c")],
)
def test_words_are_found_by_role(tmp_path, indexed, role, expected):
    code = {
        "a": "myself.size",
        "b": "(self.size)",
        "c": "def\tsize(): ...",
        "d": "size",
        "e": "sizes",
    }
    files = {f"{name}.py": text for name, text in code.items()} | {"f.py": "pass\n" * 99}
    project = project_of(files, tmp_path)
    if indexed:
        project.words.index()
    assert "".join(source.path[0] for source, _ in project.containing("size", role)) == expected


@pytest.mark.parametrize(
    ("top", "imports"),
    [("src/other.py", True), ("src/__init__.py", False)],
    ids=["path", "package"],
)
def test_a_folder_in_a_package_is_not_imported_by_its_own_name(tmp_path, monkeypatch, top, imports):
    monkeypatch.setattr(districts, "MAX_DISTRICT_BYTES", 20)
    files = {top: "", "src/models/net.py": "size = 100\n", "app/main.py": "import models\n"}
    project = project_of(files, tmp_path)
    assert project.may_import(project.sources["app/main.py"], "src/models") is imports
