"""Imports point one way."""

import ast
from importlib.util import resolve_name
from pathlib import Path

from torchmigrate.engine.catalogue import FAMILIES

ROOT = Path(__file__).parents[1]
# A part imports only from earlier rows, so the parts of one row know nothing of each other.
LAYERS = [
    ("__init__", "cores", "errands", "errors"),
    ("release", "typesetter", "user_command"),
    ("plan", "options"),
    ("config", "wording", "writing"),
    ("sources",),
    ("analysis", "git"),
    ("rewriting", "discovery", "era"),
    ("engine",),
    ("codemods._shared", "migration", "reports"),
    ("applying",),
    (*(f"codemods.{family}" for family in FAMILIES), "batch", "compare", "verify"),
    ("cli", "pytest_plugin"),
    ("__main__",),
]
ROW_OF = {part: row for row, parts in enumerate(LAYERS) for part in parts}


def part_of(dotted):
    names = dotted.split(".")[1:]
    if names[0] == "codemods":
        return ".".join(names[:2])
    return "__init__" if names[0] == "__version__" else names[0]


def imports():
    """Each module of the product, with each dotted name that it imports."""
    for file in (*ROOT.glob("torchmigrate/**/*.py"), *ROOT.glob("codemods/*/*.py")):
        path = ".".join(file.relative_to(ROOT).with_suffix("").parts)
        module = "torchmigrate." + path.removeprefix("torchmigrate.")
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((module, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                spelled = "." * node.level + (node.module or "")
                origin = resolve_name(spelled, module.rpartition(".")[0])
                yield from ((module, f"{origin}.{alias.name}") for alias in node.names)


IMPORTS = list(imports())
OWN = [(module, name) for module, name in IMPORTS if name.startswith("torchmigrate.")]


def test_each_part_imports_only_from_those_below_it():
    crossings = [(module, name) for module, name in OWN if part_of(module) != part_of(name)]
    assert crossings
    assert [
        (module, name)
        for module, name in crossings
        if ROW_OF[part_of(name)] >= ROW_OF[part_of(module)]
    ] == []


def test_the_general_analysis_does_not_import_its_topics():
    topics = ("torchmigrate.analysis.devices.", "torchmigrate.analysis.tensors.")
    users = {module for module, name in OWN if name.startswith(topics)}
    assert users
    assert [
        each for each in users if part_of(each) == "analysis" and not each.startswith(topics)
    ] == []


def test_questions_about_tensors_do_not_ask_about_devices():
    asked = [name for module, name in OWN if module.startswith("torchmigrate.analysis.tensors.")]
    assert asked
    assert [name for name in asked if name.startswith("torchmigrate.analysis.devices.")] == []


def test_only_the_parts_that_run_a_users_code_import_torch():
    users = {part_of(module) for module, name in IMPORTS if name.partition(".")[0] == "torch"}
    assert users == {"compare", "verify"}
