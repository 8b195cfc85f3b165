"""Finds the codemods, and picks those that a run asks for."""

import importlib
import pkgutil
from collections.abc import Iterable, Sequence
from functools import cache

from torchmigrate.engine.codemod import Codemod
from torchmigrate.errors import Refusal, did_you_mean
from torchmigrate.options import Options

_PACKAGE = "torchmigrate.codemods"
FAMILIES = ("python", "numpy", "thnn", "autograd", "removed", "dtypes", "defaults", "device",
            "deprecated", "project")  # fmt: skip
"""The folders of codemods, in the order of their commits."""


@cache
def all_codemods() -> Sequence[Codemod]:
    """In commit order. Syntax repairs lead, since other edits are made to the repaired text."""
    found: list[Codemod] = []
    for family in FAMILIES:
        package = importlib.import_module(f"{_PACKAGE}.{family}")
        for module in pkgutil.iter_modules(package.__path__):
            if not module.name.startswith("_"):
                found.append(importlib.import_module(f"{package.__name__}.{module.name}").codemod)
    return sorted(
        found, key=lambda each: (not each.repairer, FAMILIES.index(each.family), each.name)
    )


def codemod_named(name: str) -> Codemod:
    by_name = {codemod.name: codemod for codemod in all_codemods()}
    if name not in by_name:
        raise Refusal(f"there is no codemod {name!r}{did_you_mean(name, [*by_name, *FAMILIES])}")
    return by_name[name]


def expand(names: Iterable[str]) -> set[Codemod]:
    """The codemods that names mean. A family's name means all of its codemods."""
    found: set[Codemod] = set()
    for name in names:
        family = {codemod for codemod in all_codemods() if codemod.family == name}
        found |= family or {codemod_named(name)}
    return found


def selected(options: Options) -> list[Codemod]:
    wanted = (expand(options.select) or set(all_codemods())) - expand(options.ignore)
    return [codemod for codemod in all_codemods() if codemod in wanted]


def explanation(codemod: Codemod) -> str:
    """A codemod's page, in Markdown."""
    facts = [f"Family: `{codemod.family}`.", f"Kind of fault: {codemod.effect.description}."]
    if codemod.only_before:
        facts.append(f"Rewrites only code written for a PyTorch before {codemod.only_before}.")
    if codemod.needs:
        facts.append(f"The new code needs PyTorch {codemod.needs} or later.")
    return f"# {codemod.name}\n\n{codemod.title}.\n\n{codemod.description}\n\n{' '.join(facts)}\n"
