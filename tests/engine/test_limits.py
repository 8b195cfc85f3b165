import pytest
from support.migrating import migrate

from torchmigrate.sources.source import MAX_NESTING, MAX_SOURCE_CHARACTERS

OLD = "import numpy as np\nx = np.float(1)"


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (OLD + " + 1" * MAX_NESTING, "nests more deeply than the limit of 500"),
        (OLD + " + 1" * 100_000, "nests more deeply than the limit of 500"),
        (OLD + "\n" * MAX_SOURCE_CHARACTERS, "more code than the limit of 5,000,000"),
        (OLD + "\0", "null bytes"),
        (OLD + "\nx = $", "line 3: invalid syntax. If the code is for a Python newer than"),
        (OLD.encode() + b"  # \xff", "cannot decode it"),
    ],
    ids=["deep", "very deep", "long", "binary", "syntax", "undecodable"],
)
def test_a_file_past_a_limit_is_named_and_the_rest_migrates(code, reason):
    content = code if isinstance(code, bytes) else code.encode()
    migrated = migrate({"bad.py": content, "main.py": OLD})
    (skipped,) = migrated.plan.skipped
    assert (skipped.path, skipped.needs_person) == ("bad.py", True)
    assert reason in skipped.reason
    assert list(migrated.plan.results) == ["main.py"]


def test_a_file_that_needs_an_unselected_repair_says_which():
    (skipped,) = migrate(OLD + "\nprint x", "numpy").plan.skipped
    assert skipped.reason.endswith("To mend it, select print-statement too")


def test_a_long_sum_within_the_limit_migrates():
    assert migrate(OLD + " + 1" * 400).code.startswith("x = float(1) + 1")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", "\r\n", 2).encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: f"# -*- coding: latin-1 -*-\n{text}".encode("latin-1"),
        lambda text: text.replace("    ", "\t").rstrip().encode(),
        lambda text: text.replace("\n\n", "\n\f\n").encode(),
    ],
    ids=["CRLF", "CR", "mixed", "BOM", "Latin-1", "tabs", "form feed"],
)
def test_a_file_keeps_the_way_it_was_saved(saved):
    code = "import numpy as np\n\nif np:\n    x = 'é', np.float(1)\n"
    result = migrate({"main.py": saved(code)}).files["main.py"]
    assert result == saved(code.replace("np.float", "float"))
