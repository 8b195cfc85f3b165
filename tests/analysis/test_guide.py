import pkgutil
import re
from pathlib import Path

GUIDE = Path(__file__).parents[2] / "docs" / "adding-a-codemod.md"


def test_the_guide_names_only_questions_that_exist():
    answers = " ".join(re.findall(r"^\|.*\? \|(.*)", GUIDE.read_text(encoding="utf-8"), re.M))
    names = re.findall(r"`([\w.]+)`", answers)
    assert names
    for name in names:
        assert callable(pkgutil.resolve_name(f"torchmigrate.analysis.{name}")), name
