import pytest
from support.repositories import write_files

from torchmigrate.config import Settings, options_for
from torchmigrate.errors import Refusal
from torchmigrate.options import Options

TABLE = """\
[tool.torchmigrate]  # é
select = ["a", "b"]
ignore = ["c", "d"]
exclude = ["vendor"]
from-torch = "0.4.1"
to-torch = 1.10
"""


def options(folder, content, **given):
    write_files(folder, {"pyproject.toml": content})
    return options_for(folder, folder, Settings.parse(**given))


@pytest.mark.parametrize("saved", [TABLE, "\ufeff" + TABLE, TABLE.replace("\n", "\r\n")])
def test_every_key(tmp_path, saved):
    expected = Options(("a", "b"), ("c", "d"), ("vendor",), (0, 4, 1), (1, 10, 0))
    assert options(tmp_path, saved) == expected


def test_command_line_replaces_choices_and_adds_exceptions(tmp_path):
    given = {"select": ["c, x"], "ignore": ["y"], "exclude": ["docs"], "from_torch": "1.0"}
    expected = Options(("c", "x"), ("d", "y"), ("vendor", "docs"), (1, 0, 0), (1, 10, 0))
    assert options(tmp_path, TABLE, **given) == expected


def test_nearest_table_inside_the_project_counts(tmp_path):
    write_files(tmp_path, {"pyproject.toml": TABLE, "sub/pyproject.toml": "[project]\n"})
    assert options_for(tmp_path, tmp_path / "sub", Settings()).select == ("a", "b")
    assert options_for(tmp_path / "sub", tmp_path / "sub", Settings()) == Options()


@pytest.mark.parametrize("content", [b"not = toml = at all", b"# \xe9\n[project]\n"])
def test_broken_file_that_says_nothing_of_us_is_no_obstacle(tmp_path, content):
    assert options(tmp_path, content) == Options()


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("[tool.torchmigrate]\nexlude = []", "unknown key 'exlude'.*exclude"),
        ("[tool.torchmigrate]\nfrom_torch = '1.0'", "unknown key 'from_torch'.*from-torch"),
        ("[tool.torchmigrate]\nselect = [1]", "list of strings"),
        ("[tool.torchmigrate]\nto-torch = 'new'", "not a PyTorch release"),
        ("[tool.torchmigrate]\nselect = [", "not valid TOML"),
        ("[tool]\ntorchmigrate = 1", "must be a table"),
        (TABLE.encode("latin-1"), "save it as UTF-8"),
        (TABLE.encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_mistakes_name_the_file_and_the_cause(tmp_path, content, complaint):
    with pytest.raises(Refusal, match=f"pyproject.toml: .*{complaint}"):
        options(tmp_path, content)
