"""Writes docs/codemods from each codemod's docstring and fixtures: python docs/generate.py"""

import shutil
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from torchmigrate.engine.catalogue import FAMILIES, all_codemods, explanation
from torchmigrate.engine.codemod import Codemod

FOLDER = Path(__file__).parent / "codemods"
FIXTURES = Path(__file__).parents[1] / "fixtures" / "codemods"
INTRODUCTION = """\
# Codemods

`--select` and `--ignore` take these names, or the name of a family. `torchmigrate explain NAME`
prints a codemod's page. The pages are generated from the code by `docs/generate.py`.
"""


def pages() -> dict[str, str]:
    each = {f"{codemod.name}.md": page(codemod) for codemod in all_codemods()}
    return {"README.md": "\n".join(index()) + "\n", **each}


def index() -> Iterator[str]:
    yield INTRODUCTION.rstrip()
    ordered = sorted(all_codemods(), key=lambda each: (FAMILIES.index(each.family), each.name))
    for family, codemods in groupby(ordered, key=lambda each: each.family):
        yield f"\n## {family}\n\n| codemod | what it does | fault |\n| --- | --- | --- |"
        for each in codemods:
            yield f"| [{each.name}]({each.name}.md) | {each.title} | {each.effect} |"


def page(codemod: Codemod) -> str:
    rows = map(example, sorted((FIXTURES / codemod.name).glob("*.before*")))
    return f"{explanation(codemod)}\n## Tested examples\n\n{''.join(rows)}"


def example(before: Path) -> str:
    name = before.name.partition(".")[0]
    files = {
        "before": before,
        "after": before.with_name(before.name.replace(".before", ".after")),
        "output": before.with_name(f"{name}.out"),
    }
    base = f"../../fixtures/codemods/{before.parent.name}"
    links = [f"[{side}]({base}/{file.name})" for side, file in files.items() if file.exists()]
    return f"- {name}: {', '.join(links)}{'' if files['after'].exists() else ' (left unchanged)'}\n"


if __name__ == "__main__":
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    for file_name, text in pages().items():
        (FOLDER / file_name).write_text(text, encoding="utf-8")
